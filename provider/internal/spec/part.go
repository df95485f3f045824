package spec

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strconv"
	"strings"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/pulumi/pulumi/sdk/v3/go/common/slice"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
)

// A Part identifies one thing that a component manages in the cloud, such as a service, a target or a DNS record set.
// Parts are stored in the state.
type Part struct {
	Kind PartKind `pulumi:"kind"`
	// Key depends on Kind: a service's port, a target's value, a record set's name within Zone, the hostname of a
	// reverse DNS entry, or a [CertificateKey].
	Key  string `pulumi:"key"`
	Zone string `pulumi:"zone"`
}

// A PartKind is one of the constants below, or a [TargetKind].
type PartKind string

// The kinds of part. A record set's kind is its DNS type.
const (
	LoadBalancerPart PartKind = "load_balancer"
	ServicePart      PartKind = "service"
	ReverseIPv4Part  PartKind = "rdns-ipv4"
	ReverseIPv6Part  PartKind = "rdns-ipv6"
	ARecordPart      PartKind = "A"
	AAAARecordPart   PartKind = "AAAA"
	CertificatePart  PartKind = "certificate"
)

// TheLoadBalancer is the part for the load balancer itself. It needs no key, since a component has only one.
var TheLoadBalancer = Part{Kind: LoadBalancerPart}

// ServiceOn returns the part for the service on a port.
func ServiceOn(port int) Part { return Part{Kind: ServicePart, Key: strconv.Itoa(port)} }

// Part returns the part for t. It is the same for the public and the private route.
func (t Target) Part() Part { return Part{Kind: PartKind(t.Kind), Key: t.Value} }

// Port returns a service's listen port.
func (p Part) Port() int { return int(ID(p.Key)) }

// Target returns the target that p identifies. A part has no route, so Private is always false.
func (p Part) Target() Target { return Target{Kind: TargetKind(p.Kind), Value: p.Key} }

// IsService reports whether p is a service.
func (p Part) IsService() bool { return p.Kind == ServicePart }

// IsTarget reports whether p is a target.
func (p Part) IsTarget() bool {
	return slices.Contains([]TargetKind{SelectorTarget, ServerTarget, IPTarget}, TargetKind(p.Kind))
}

// IsRecordSet reports whether p is an A or AAAA record set.
func (p Part) IsRecordSet() bool { return p.Kind == ARecordPart || p.Kind == AAAARecordPart }

// IsReverseDNS reports whether p is the reverse DNS entry of a public address.
func (p Part) IsReverseDNS() bool { return p.Kind == ReverseIPv4Part || p.Kind == ReverseIPv6Part }

// Standalone reports whether p exists apart from the load balancer, and so is not deleted with it.
func (p Part) Standalone() bool { return p.IsRecordSet() || p.Kind == CertificatePart }

func (p Part) String() string {
	switch {
	case p.IsService():
		return "the service on port " + p.Key
	case p.IsTarget():
		return p.Target().String()
	case p.IsRecordSet():
		return "the " + string(p.Kind) + " record of " + p.Hostname()
	case p.Kind == CertificatePart:
		return "the managed certificate " + p.Key
	case p == TheLoadBalancer:
		return "the load balancer"
	default:
		return "the reverse DNS name " + p.Key
	}
}

// Parts are a set, in a stable order.
type Parts []Part

// Has reports whether part is among ps.
func (ps Parts) Has(part Part) bool { return slices.Contains(ps, part) }

// Where returns the parts that match.
func (ps Parts) Where(matches func(Part) bool) Parts {
	return slices.DeleteFunc(slices.Clone(ps), func(p Part) bool { return !matches(p) })
}

// Without returns the parts that are not among others.
func (ps Parts) Without(others Parts) Parts { return slices.DeleteFunc(slices.Clone(ps), others.Has) }

// ServicesAndTargetsOf lists the services and targets of lb, which may be nil. It leaves out trial services.
func ServicesAndTargetsOf(lb *hcloud.LoadBalancer) (parts Parts) {
	if lb == nil {
		return nil
	}
	for _, service := range withoutTrials(lb) {
		parts = append(parts, ServiceOn(service.ListenPort))
	}
	return append(parts, slice.Map(TargetsOf(lb), Target.Part)...)
}

// Bare reports whether a load balancer has no network, service or target, as when it was created.
func Bare(lb *hcloud.LoadBalancer) bool {
	return len(lb.PrivateNet)+len(lb.Services)+len(lb.Targets) == 0
}

// PartsOf lists lb itself, its services, its targets and its reverse DNS entries. It returns nil if lb is nil.
func PartsOf(lb *hcloud.LoadBalancer) Parts {
	if lb == nil {
		return nil
	}
	return append(ServicesAndTargetsOf(lb), TheLoadBalancer,
		Part{Kind: ReverseIPv4Part, Key: lb.PublicNet.IPv4.DNSPtr},
		Part{Kind: ReverseIPv6Part, Key: lb.PublicNet.IPv6.DNSPtr})
}

// Parts lists the declared parts, except for record sets. If a preview does not know all of them, the list holds the
// known ones and is marked unknown.
func (s *Spec) Parts() input.Field[Parts] {
	declared := input.Of(Parts{TheLoadBalancer}, s.Distribution.Mark, s.DefaultServices.Mark)
	add := func(part Part, from input.Mark) {
		declared.Mark = input.Join(declared.Mark, from)
		if !from.Unknown && !declared.Value.Has(part) {
			declared.Value = append(declared.Value, part)
		}
	}
	for _, service := range s.Listeners {
		add(ServiceOn(service.ListenPort.Value), service.ListenPort.Mark)
		if key := CertificateKey(service); key.Set {
			add(Part{Kind: CertificatePart, Key: key.Value}, key.Mark)
		}
	}
	for _, target := range s.Targets {
		add(target.Value.Part(), target.Mark)
	}
	if s.HasReverseDNS() {
		add(Part{Kind: ReverseIPv4Part, Key: s.Hostname.Value}, s.Hostname.Mark)
		add(Part{Kind: ReverseIPv6Part, Key: s.Hostname.Value}, s.Hostname.Mark)
	}
	return declared
}

// CertificateKey identifies a service's managed certificate by a digest of its domains. It is unset if the service has
// no managed certificate.
func CertificateKey(service Service) input.Field[string] {
	if !service.ManagedCertificateDomains.Set {
		return input.Field[string]{}
	}
	domains := input.Flatten(service.ManagedCertificateDomains)
	return input.Of(Digest(strings.Join(domains.Value, ",")), input.Mark{Unknown: domains.Unknown})
}

// CertificateName is a managed certificate's name at Hetzner.
func CertificateName(owner, key string) string { return "hcloudx-" + owner + "-" + key }

// Digest returns a short hash of text, for use in resource names.
func Digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:6])
}
