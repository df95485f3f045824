package simulator

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/hetznercloud/hcloud-go/v2/hcloud/schema"
)

const (
	uploaded = "uploaded"
	managed  = "managed"
)

var certificateRoutes = []route{
	{"GET /certificates", listCertificates},
	{"POST /certificates", with(createCertificate)},
	{"GET /certificates/*", on(pathCertificate, getCertificate)},
	{"PUT /certificates/*", onWith(pathCertificate, updateCertificate)},
	{"DELETE /certificates/*", on(pathCertificate, deleteCertificate)},
	{"POST /certificates/*/actions/retry", on(pathCertificate, retryCertificate)},
}

type certificate struct {
	identity
	keyMaterial
	Type    string   `json:"type"`
	Domains []string `json:"domain_names,omitempty"`
	Failure string   `json:"failure,omitempty"` // The error code of a managed one that was not issued.
}

func (*certificate) kind() string { return "certificate" }

func pathCertificate(c *call) (*certificate, error) { return c.Certificates.findInPath(c.args[0]) }

func (p *project) usersOf(cert *certificate) []*loadBalancer {
	return filter(p.LoadBalancers, func(lb *loadBalancer) bool {
		return slices.Contains(certificatesOf(lb.Services), cert.ID)
	})
}

// wireCertificate overrides the fields of the client's type that cannot express null.
type wireCertificate struct {
	schema.Certificate
	PEM         *string    `json:"certificate"`
	Fingerprint *string    `json:"fingerprint"`
	NotBefore   *time.Time `json:"not_valid_before"`
	NotAfter    *time.Time `json:"not_valid_after"`
	Status      object     `json:"status"`
}

func (c *call) renderCertificate(cert *certificate) wireCertificate {
	material := cert.keyMaterial
	var status object
	switch {
	case cert.Type == uploaded:
	case len(c.cloud.actions.running(referTo(cert))) > 0:
		material, status = keyMaterial{}, object{"issuance": "pending", "renewal": "unavailable"}
	case cert.Failure != "":
		status = object{"issuance": "failed", "renewal": "unavailable", "error": issuanceError(cert.Failure)}
	default:
		status = object{"issuance": "completed", "renewal": "scheduled"}
	}
	return wireCertificate{
		Certificate: schema.Certificate{
			ID: cert.ID, Name: cert.Name, Labels: wireLabels(cert.Labels), Created: cert.Created,
			Type: cert.Type, DomainNames: wireList(cert.Domains),
			UsedBy: mapped(c.usersOf(cert), func(lb *loadBalancer) schema.CertificateUsedByRef {
				return schema.CertificateUsedByRef(referTo(lb))
			}),
		},
		PEM: nullIfZero(material.PEM), Fingerprint: nullIfZero(material.Fingerprint),
		NotBefore: nullIfZero(material.NotBefore), NotAfter: nullIfZero(material.NotAfter),
		Status: status,
	}
}

func listCertificates(c *call) (reply, error) {
	wanted := filter(c.Certificates, func(cert *certificate) bool { return c.wants("type", cert.Type) })
	return list(c, wanted, c.renderCertificate)
}

func getCertificate(c *call, cert *certificate) (reply, error) {
	return ok(object{"certificate": c.renderCertificate(cert)})
}

func createCertificate(c *call, in schema.CertificateCreateRequest) (reply, error) {
	cert := &certificate{Type: cmp.Or(in.Type, uploaded), Domains: in.DomainNames}
	err := cmp.Or(c.Certificates.checkNew(in.Name, valueOf(in.Labels)), checkOneOf("type", cert.Type, uploaded, managed))
	switch {
	case err != nil:
	case cert.Type == managed:
		err = checkCertificateDomains(cert.Domains)
	default:
		cert.keyMaterial, cert.Domains, err = parseKeyPair(in.Certificate, in.PrivateKey)
	}
	if err != nil {
		return reply{}, err
	}
	cert.identity = c.newIdentity(in.Name, valueOf(in.Labels))
	c.Certificates.add(cert)

	body := object{"action": nil}
	if cert.Type == managed {
		body["action"] = c.issue("create_certificate", cert).render()
	}
	body["certificate"] = c.renderCertificate(cert)
	if c.fault.FailAction && cert.Type == managed {
		c.Certificates.remove(cert)
	}
	return created(body)
}

func checkCertificateDomains(domains []string) error {
	if len(domains) == 0 {
		return invalid("domain_names", "at least one is required")
	}
	for _, domain := range domains {
		if !isCertificateDomain(domain) {
			return invalid("domain_names", "%q is not a domain name", domain)
		}
	}
	return nil
}

func isCertificateDomain(domain string) bool { return isDomainName(strings.TrimPrefix(domain, "*.")) }

// issue starts the action that issues a managed certificate. If that fails, the certificate stays, marked as failed.
func (c *call) issue(command string, cert *certificate) *action {
	a := c.start(command, referTo(cert))
	if a.failure != nil {
		return a
	}
	if cert.Failure = c.obstacleToIssuing(cert.Domains); cert.Failure != "" {
		a.failure = issuanceError(cert.Failure)
	} else {
		cert.keyMaterial = selfSigned(cert.Domains)
	}
	return a
}

// obstacleToIssuing returns an error code unless Hetzner could answer a DNS challenge for each domain.
func (p *project) obstacleToIssuing(domains []string) string {
	for _, domain := range domains {
		z, found := first(p.Zones, func(z *zone) bool { return strings.HasSuffix("."+strings.ToLower(domain), "."+z.Name) })
		if !found {
			return "dns_zone_not_found"
		}
		if z.Mode != primaryMode {
			return "dns_zone_is_secondary_zone"
		}
	}
	return ""
}

func issuanceError(code string) *schema.ActionError {
	return &schema.ActionError{Code: code, Message: "each domain needs a primary DNS zone in the project"}
}

func retryCertificate(c *call, cert *certificate) (reply, error) {
	if cert.Failure == "" {
		return reply{}, refuse("unsupported_error", "only a managed certificate that failed can be retried")
	}
	return created(object{"action": c.issue("issue_certificate", cert).render()})
}

func updateCertificate(c *call, cert *certificate, in identityUpdate) (reply, error) {
	if err := c.Certificates.update(cert, in); err != nil {
		return reply{}, err
	}
	return getCertificate(c, cert)
}

func deleteCertificate(c *call, cert *certificate) (reply, error) {
	if users := c.usersOf(cert); len(users) > 0 {
		return reply{}, refuse("resource_in_use", "the certificate is used by load balancer %d", users[0].ID)
	}
	c.Certificates.remove(cert)
	return noContent()
}
