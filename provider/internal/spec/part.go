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

// A Part is one thing that a component has in the cloud. Parts are stored in the state.
type Part struct {
	Kind PartKind `pulumi:"kind"`
	// Key is the port, the target's value, the name within Zone, the hostname or the [CertificateKey].
	Key  string `pulumi:"key"`
	Zone string `pulumi:"zone"`
}

// A PartKind is one of those below, or a [TargetKind].
type PartKind string

// The kinds of part. Those of record sets are their DNS types.
const (
	LoadBalancerPart PartKind = "load_balancer"
	ServicePart      PartKind = "service"
	ReverseIPv4Part  PartKind = "rdns-ipv4"
	ReverseIPv6Part  PartKind = "rdns-ipv6"
	ARecordPart      PartKind = "A"
	AAAARecordPart   PartKind = "AAAA"
	CertificatePart  PartKind = "certificate"
)

// TheLoadBalancer is the one part of its kind.
var TheLoadBalancer = Part{Kind: LoadBalancerPart}

// ServiceOn returns the part for the service on a port.
func ServiceOn(port int) Part { return Part{Kind: ServicePart, Key: strconv.Itoa(port)} }

// Part returns the part that t is, by whichever route.
func (t Target) Part() Part { return Part{Kind: PartKind(t.Kind), Key: t.Value} }

// Port returns a service's listen port.
func (p Part) Port() int { return int(ID(p.Key)) }

// Target returns the target that p is, without its route.
func (p Part) Target() Target { return Target{Kind: TargetKind(p.Kind), Value: p.Key} }

// IsService reports whether p is a service.
func (p Part) IsService() bool { return p.Kind == ServicePart }

// IsTarget reports whether p is a target.
func (p Part) IsTarget() bool {
	return slices.Contains([]TargetKind{SelectorTarget, ServerTarget, IPTarget}, TargetKind(p.Kind))
}

// IsRecordSet reports whether p is the DNS records of a name.
func (p Part) IsRecordSet() bool { return p.Kind == ARecordPart || p.Kind == AAAARecordPart }

// IsReverseDNS reports whether p is the name of a public address.
func (p Part) IsReverseDNS() bool { return p.Kind == ReverseIPv4Part || p.Kind == ReverseIPv6Part }

// Standalone reports whether p outlives the load balancer.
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

// ServicesAndTargetsOf lists those of a live load balancer, which may be nil. It leaves out trials.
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

// PartsOf lists a live load balancer, which may be nil, and all that goes with it.
func PartsOf(lb *hcloud.LoadBalancer) Parts {
	if lb == nil {
		return nil
	}
	return append(ServicesAndTargetsOf(lb), TheLoadBalancer,
		Part{Kind: ReverseIPv4Part, Key: lb.PublicNet.IPv4.DNSPtr}, Part{Kind: ReverseIPv6Part, Key: lb.PublicNet.IPv6.DNSPtr})
}

// Parts lists what is declared, apart from record sets. The list is marked as unknown if a preview lacks some of it.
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

// CertificateKey stands for a service's managed certificate. It is not set if there is none.
func CertificateKey(service Service) input.Field[string] {
	if !service.ManagedCertificateDomains.Set {
		return input.Field[string]{}
	}
	domains := input.Flatten(service.ManagedCertificateDomains)
	return input.Of(Digest(strings.Join(domains.Value, ",")), input.Mark{Unknown: domains.Unknown})
}

// CertificateName is a managed certificate's name at Hetzner.
func CertificateName(owner, key string) string { return "hcloudx-" + owner + "-" + key }

// Digest stands for text in a name.
func Digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:6])
}
