// Package stack asks the engine which resources the stack's state holds.
package stack

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/slice"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// A Resource is one of hcloud's or of this package's. Of its outputs, only these are kept.
type Resource struct {
	URN resource.URN
	ID  string `pulumi:"id"`
	// Of a certificate, a load balancer, a service and a record set, in that order.
	Name     string        `pulumi:"name"`
	Type     string        `pulumi:"loadBalancerType"`
	Protocol spec.Protocol `pulumi:"protocol"`
	Zone     string        `pulumi:"zone"`
	// These are a service's too. See [Resource.Service].
	DestinationPort input.Field[int]  `pulumi:"destinationPort"`
	ProxyProtocol   input.Field[bool] `pulumi:"proxyprotocol"`
	HealthCheck     struct {
		Protocol input.Field[spec.Protocol] `pulumi:"protocol"`
		Port     input.Field[int]           `pulumi:"port"`
		HTTP     spec.HealthCheck           `pulumi:"http"`
	} `pulumi:"healthCheck"`
	// SubnetID is an attachment's, if it was given one.
	SubnetID string `pulumi:"subnetId"`
	// Owner is a pool identity's, and Memory a record's. See [State.HasOwner].
	Owner  string `pulumi:"owner"`
	Memory struct {
		Owner string `pulumi:"owner"`
	} `pulumi:"memory"`
	// Settings are a lock's.
	Settings spec.Settings `pulumi:"settings"`
	// Node is a NodeTarget's claim's, and Places are its member's.
	Node   spec.Claim   `pulumi:"node"`
	Places []spec.Place `pulumi:"places"`
	// Published and Addresses are a publisher's.
	Published input.Field[spec.Parts] `pulumi:"published"`
	Addresses []string                `pulumi:"addresses"`
}

// A State is the backend's latest checkpoint, in the order of its URNs. It shows no options, and may
// still have what this run's refresh has dropped.
type State []Resource

// A Component has the URN of one, and those of its aliases.
type Component []resource.URN

// Child returns a component's child by its kind and the end of its name. It is empty if the state has none.
func (s State) Child(parent Component, kind, suffix string) Resource {
	for _, urn := range parent {
		for _, r := range s {
			if r.Kind() == kind && r.URN.Name() == urn.Name()+suffix && r.URN.QualifiedType() == urn.QualifiedType()+"$"+r.URN.Type() {
				return r
			}
		}
	}
	return Resource{}
}

// Where returns the resources that match.
func (s State) Where(matches func(Resource) bool) State {
	return slices.DeleteFunc(slices.Clone(s), func(r Resource) bool { return !matches(r) })
}

// Of returns hcloud's resources for a load balancer, its attachment, services, targets and reverse DNS names.
func (s State) Of(loadBalancerID int64) State {
	id := spec.FormatID(loadBalancerID)
	return s.Where(func(r Resource) bool {
		switch r.Kind() {
		case "LoadBalancer":
			return r.ID == id
		case "LoadBalancerNetwork":
			return strings.HasPrefix(r.ID, id+"-")
		case "LoadBalancerService":
			return strings.HasPrefix(r.ID, id+"__")
		case "LoadBalancerTarget":
			return strings.HasSuffix(r.ID, "-"+id)
		default:
			return r.Kind() == "Rdns" && strings.HasPrefix(r.ID, "l-"+id+"-")
		}
	})
}

// HasOwner reports whether an owner label is that of one of the stack's components.
func (s State) HasOwner(label string) bool {
	return slices.ContainsFunc(s, func(r Resource) bool { return r.Owner == label || r.Memory.Owner == label })
}

// NodesOn returns the claims of a load balancer's NodeTargets.
func (s State) NodesOn(loadBalancerID int64) []spec.Claim {
	claims := s.Where(func(r Resource) bool { return spec.ID(r.Node.LoadBalancerID.Value) == loadBalancerID })
	return slice.Map(claims, func(r Resource) spec.Claim { return r.Node })
}

// Kind returns the last word of the resource's type, such as LoadBalancer.
func (r Resource) Kind() string { return r.URN.Type().Name().String() }

func (r Resource) String() string { return "hcloud." + r.Kind() + ` "` + r.URN.Name() + `"` }

// IsOurs reports whether r is a child of a ClusterLoadBalancer or of a pool.
func (r Resource) IsOurs() bool {
	return IsChildOf(r.URN, "ClusterLoadBalancer") || IsChildOf(r.URN, "ClusterLoadBalancerPool")
}

// IsUsers reports whether r is a child of none of this package's components.
func (r Resource) IsUsers() bool { return !r.IsOurs() && !IsChildOf(r.URN, "NodeTarget") }

// OfKind returns a filter for [State.Where].
func OfKind(kind string) func(Resource) bool {
	return func(r Resource) bool { return r.Kind() == kind }
}

// IsChildOf reports whether a resource's parent is one of this package's components, given the last word of its type.
func IsChildOf(urn resource.URN, kind string) bool {
	return strings.HasSuffix(string(urn.QualifiedType()), "hcloudx:index:"+kind+"$"+string(urn.Type()))
}

// Is reports whether r stands for a service, a target or a reverse DNS name of the load balancer.
func (r Resource) Is(loadBalancerID int64, part spec.Part) bool {
	switch digest := sha256.Sum256([]byte(part.Key)); {
	case part.IsService():
		return r.ID == fmt.Sprintf("%d__%s", loadBalancerID, part.Key)
	case part.IsReverseDNS():
		return strings.HasPrefix(r.ID, fmt.Sprintf("l-%d-", loadBalancerID)) && strings.Contains(r.ID, ":") == (part.Kind == spec.ReverseIPv6Part)
	case part.Target().Kind == spec.ServerTarget:
		return r.ID == fmt.Sprintf("lb-srv-tgt-%s-%d", part.Key, loadBalancerID)
	default:
		return strings.HasSuffix(r.ID, fmt.Sprintf("-tgt-%x-%d", digest, loadBalancerID))
	}
}

// Service returns where one of hcloud's service resources forwards to, and what it probes.
func (r Resource) Service() spec.Service {
	check := r.HealthCheck.HTTP
	check.Protocol, check.Port = r.HealthCheck.Protocol, r.HealthCheck.Port
	return spec.Service{DestinationPort: r.DestinationPort, ProxyProtocol: r.ProxyProtocol, HealthCheck: input.Of(check)}
}

// RecordSet returns what one of hcloud's ZoneRrset resources stands for. Its zone may be an ID.
func (r Resource) RecordSet() spec.Part {
	name, kind, _ := strings.Cut(r.ID, "/")
	return spec.Part{Kind: spec.PartKind(kind), Key: name, Zone: r.Zone}
}
