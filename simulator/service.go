package simulator

import (
	"cmp"
	"slices"

	"github.com/hetznercloud/hcloud-go/v2/hcloud/schema"
)

const (
	protocolTCP   = "tcp"
	protocolHTTP  = "http"
	protocolHTTPS = "https"

	httpPort  = 80
	httpsPort = 443
)

// service is stored in its wire form. A change builds a new one, so that a refusal leaves the old one whole.
type service struct {
	Protocol        string                          `json:"protocol"`
	ListenPort      int                             `json:"listen_port"`
	DestinationPort int                             `json:"destination_port"`
	ProxyProtocol   bool                            `json:"proxyprotocol"`
	HTTP            *schema.LoadBalancerServiceHTTP `json:"http,omitempty"`
	HealthCheck     healthCheck                     `json:"health_check"`
}

// serviceRequest serves for adding as well: there, the fields that are left out keep their defaults.
type serviceRequest = schema.LoadBalancerActionUpdateServiceRequest

var defaultHTTP = schema.LoadBalancerServiceHTTP{
	CookieName: "HCLBSTICKY", CookieLifetime: 300, TimeoutIdle: 50, Certificates: []int64{},
}

func (s service) certificates() []int64 { return valueOf(s.HTTP).Certificates }

// ports are those that the service listens on. A redirect takes port 80.
func (s service) ports() []int {
	if valueOf(s.HTTP).RedirectHTTP {
		return []int{s.ListenPort, httpPort}
	}
	return []int{s.ListenPort}
}

func addService(c *call, lb *loadBalancer, in serviceRequest) (reply, error) {
	s, err := c.newService(lb, in)
	if err != nil {
		return reply{}, err
	}
	return c.act("add_service", func() { lb.Services = append(lb.Services, s) }, referTo(lb))
}

func (p *project) newService(lb *loadBalancer, in serviceRequest) (service, error) {
	s := service{Protocol: valueOf(in.Protocol)}
	switch s.Protocol {
	case protocolHTTP:
		s.ListenPort, s.DestinationPort = httpPort, httpPort
	case protocolHTTPS:
		s.ListenPort, s.DestinationPort = httpsPort, httpPort
	}
	s.ListenPort = cmp.Or(in.ListenPort, s.ListenPort)
	s.HealthCheck = defaultHealthCheck(s.Protocol, valueOr(in.DestinationPort, s.DestinationPort))
	s = s.updated(in)
	return s, cmp.Or(p.checkService(s), p.checkTogether(lb, append(slices.Clone(lb.Services), s)))
}

func updateService(c *call, lb *loadBalancer, in serviceRequest) (reply, error) {
	i, err := lb.findService(in.ListenPort)
	if err != nil {
		return reply{}, err
	}
	services := slices.Clone(lb.Services)
	services[i] = services[i].updated(in)
	if err := cmp.Or(c.checkService(services[i]), c.checkTogether(lb, services)); err != nil {
		return reply{}, err
	}
	return c.act("update_service", func() { lb.Services = services }, referTo(lb))
}

func deleteService(c *call, lb *loadBalancer, in schema.LoadBalancerDeleteServiceRequest) (reply, error) {
	i, err := lb.findService(in.ListenPort)
	if err != nil {
		return reply{}, err
	}
	return c.act("delete_service", func() { lb.Services = slices.Delete(lb.Services, i, i+1) }, referTo(lb))
}

func (lb *loadBalancer) findService(listenPort int) (int, error) {
	i := slices.IndexFunc(lb.Services, func(s service) bool { return s.ListenPort == listenPort })
	if i < 0 {
		return i, notFound("service on port", listenPort)
	}
	return i, nil
}

func (s service) updated(in serviceRequest) service {
	s.Protocol = valueOr(in.Protocol, s.Protocol)
	s.DestinationPort = valueOr(in.DestinationPort, s.DestinationPort)
	s.ProxyProtocol = valueOr(in.Proxyprotocol, s.ProxyProtocol)
	s.HealthCheck = s.HealthCheck.updated(valueOf(in.HealthCheck))
	if s.Protocol == protocolTCP {
		s.HTTP = nil
		return s
	}

	old, wanted := valueOr(s.HTTP, defaultHTTP), valueOf(in.HTTP)
	if s.Protocol != protocolHTTPS {
		old.Certificates, old.RedirectHTTP = defaultHTTP.Certificates, false
	}
	s.HTTP = &schema.LoadBalancerServiceHTTP{
		CookieName:     valueOr(wanted.CookieName, old.CookieName),
		CookieLifetime: valueOr(wanted.CookieLifetime, old.CookieLifetime),
		TimeoutIdle:    valueOr(wanted.TimeoutIdle, old.TimeoutIdle),
		StickySessions: valueOr(wanted.StickySessions, old.StickySessions),
		RedirectHTTP:   valueOr(wanted.RedirectHTTP, old.RedirectHTTP),
		Certificates:   valueOr(wanted.Certificates, old.Certificates),
	}
	return s
}

func (p *project) checkService(s service) error {
	err := cmp.Or(
		checkOneOf("protocol", s.Protocol, protocolTCP, protocolHTTP, protocolHTTPS),
		checkPort("listen_port", s.ListenPort),
		checkPort("destination_port", s.DestinationPort),
		s.HealthCheck.check(),
	)
	switch {
	case err != nil || s.HTTP == nil:
		return err
	case s.Protocol == protocolHTTP && s.HTTP.RedirectHTTP:
		return invalid("http.redirect_http", "is allowed only for https")
	case (s.Protocol == protocolHTTPS) != (len(s.HTTP.Certificates) > 0):
		return invalid("http.certificates", "are required for https and allowed for no other protocol")
	}
	for _, id := range s.HTTP.Certificates {
		if cert := p.Certificates.get(id); cert == nil || cert.Failure != "" {
			return invalid("http.certificates", "certificate %d does not exist or was not issued", id)
		}
	}
	return cmp.Or(
		checkLength("http.cookie_name", s.HTTP.CookieName, 1, 100),
		checkRange("http.cookie_lifetime", s.HTTP.CookieLifetime, 30, 86400),
		checkRange("http.timeout_idle", s.HTTP.TimeoutIdle, 30, 300),
	)
}

// checkTogether checks that the load balancer can run all of the services at once.
func (p *project) checkTogether(lb *loadBalancer, services []service) error {
	used := map[int]bool{}
	for _, s := range services {
		for _, port := range s.ports() {
			if used[port] {
				return refuse("source_port_already_used", "port %d is already used", port)
			}
			used[port] = true
		}
	}
	return checkServicesFit(services, p.typeOf(lb))
}

func checkServicesFit(services []service, lbType schema.LoadBalancerType) error {
	if len(services) > lbType.MaxServices {
		return overLimit("services_per_load_balancer", lbType.MaxServices)
	}
	if len(certificatesOf(services)) > lbType.MaxAssignedCertificates {
		return overLimit("certificates_per_load_balancer", lbType.MaxAssignedCertificates)
	}
	return nil
}

// certificatesOf lists each certificate once, however many services use it.
func certificatesOf(services []service) []int64 {
	ids := slices.Concat(mapped(services, service.certificates)...)
	slices.Sort(ids)
	return slices.Compact(ids)
}
