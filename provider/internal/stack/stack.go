// Package stack asks the engine which resources the stack's state holds.
package stack

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// A Resource is an hcloud or hcloudx resource in the stack's state, with the outputs that this plugin needs. Each type
// of resource sets only some of the fields.
type Resource struct {
	URN resource.URN
	ID  string `pulumi:"id"`
	// Name is read from certificates and servers, Type from load balancers, Protocol from services, and Zone from
	// record sets.
	Name     string        `pulumi:"name"`
	Type     string        `pulumi:"loadBalancerType"`
	Protocol spec.Protocol `pulumi:"protocol"`
	Zone     string        `pulumi:"zone"`
	// These three are read from services. See [Resource.Service].
	DestinationPort input.Field[int]  `pulumi:"destinationPort"`
	ProxyProtocol   input.Field[bool] `pulumi:"proxyprotocol"`
	HealthCheck     struct {
		Protocol input.Field[spec.Protocol] `pulumi:"protocol"`
		Port     input.Field[int]           `pulumi:"port"`
		HTTP     spec.HealthCheck           `pulumi:"http"`
	} `pulumi:"healthCheck"`
	// SubnetID is read from network attachments that were given a subnet.
	SubnetID string `pulumi:"subnetId"`
	// Owner is read from identity resources and a NodeGroup's own children, and Record from a component's record. See
	// [State.HasOwner].
	Owner  string `pulumi:"owner"`
	Record struct {
		Owner string `pulumi:"owner"`
	} `pulumi:"memory"`
	// Settings are read from a component's lock, which is one of its guard resources.
	Settings spec.Settings `pulumi:"settings"`
	// IP is read from private address resources, and from the targets of dedicated servers.
	IP input.Field[string] `pulumi:"ip"`
	// Places are read from the children of NodeTargets and NodeGroups.
	Places []spec.Place `pulumi:"places"`
	// Published and Addresses are read from DNS publishers.
	Published input.Field[spec.Parts] `pulumi:"published"`
	Addresses []string                `pulumi:"addresses"`
	// Outputs has all of the outputs, for a package that decodes them into a type of its own.
	Outputs property.Map
}

// A State is the backend's latest checkpoint, sorted by URN. It has no resource options, and may still contain
// resources that this run's refresh has dropped.
type State []Resource

// A Component lists the URNs that a component may have in the state: its own, and those of its aliases.
type Component []resource.URN

// Child returns the child of parent that has this kind, and whose name is the parent's followed by suffix. It returns
// the zero Resource if there is none.
func (s State) Child(parent Component, kind, suffix string) Resource {
	for _, urn := range parent {
		for _, r := range s {
			isChild := r.URN.QualifiedType() == urn.QualifiedType()+"$"+r.URN.Type()
			if isChild && r.Kind() == kind && r.URN.Name() == urn.Name()+suffix {
				return r
			}
		}
	}
	return Resource{}
}

// Service returns a component's child for the service on a port.
func (s State) Service(parent Component, port int) Resource {
	return s.Child(parent, "LoadBalancerService", "-service-"+spec.ServiceOn(port).Key)
}

// Where returns the resources that match.
func (s State) Where(matches func(Resource) bool) State {
	return slices.DeleteFunc(slices.Clone(s), func(r Resource) bool { return !matches(r) })
}

// Of returns the hcloud resources that manage a load balancer, its network attachment, services, targets and reverse
// DNS entries. It recognises them by the formats of the hcloud provider's IDs.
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

// HasOwner reports whether one of the stack's components has this owner label.
func (s State) HasOwner(label string) bool {
	return slices.ContainsFunc(s, func(r Resource) bool { return r.Owner == label || r.Record.Owner == label })
}

// Kind returns the last word of the resource's type, such as LoadBalancer.
func (r Resource) Kind() string { return r.URN.Type().Name().String() }

func (r Resource) String() string { return "hcloud." + r.Kind() + ` "` + r.URN.Name() + `"` }

// IsOurs reports whether r is a child of a ClusterLoadBalancer or of a pool.
func (r Resource) IsOurs() bool {
	return IsChildOf(r.URN, "ClusterLoadBalancer") || IsChildOf(r.URN, "ClusterLoadBalancerPool")
}

// IsUsers reports whether the user declared r directly, and not through an hcloudx component.
func (r Resource) IsUsers() bool {
	return !r.IsOurs() && !r.IsNodeTargets() && !IsChildOf(r.URN, "NodeGroup")
}

// IsNodeTargets reports whether r is a child of a NodeTarget.
func (r Resource) IsNodeTargets() bool { return IsChildOf(r.URN, "NodeTarget") }

// OfKind returns a filter for [State.Where].
func OfKind(kind string) func(Resource) bool {
	return func(r Resource) bool { return r.Kind() == kind }
}

// IsChildOf reports whether a resource's parent is the hcloudx component of this kind, such as "NodeTarget".
func IsChildOf(urn resource.URN, kind string) bool {
	return strings.HasSuffix(string(urn.QualifiedType()), "hcloudx:index:"+kind+"$"+string(urn.Type()))
}

// Is reports whether r manages part, which is a service, a target or a reverse DNS entry of the load balancer.
func (r Resource) Is(loadBalancerID int64, part spec.Part) bool {
	switch digest := sha256.Sum256([]byte(part.Key)); {
	case part.IsService():
		return r.ID == fmt.Sprintf("%d__%s", loadBalancerID, part.Key)
	case part.IsReverseDNS():
		isIPv6 := strings.Contains(r.ID, ":")
		return strings.HasPrefix(r.ID, fmt.Sprintf("l-%d-", loadBalancerID)) &&
			isIPv6 == (part.Kind == spec.ReverseIPv6Part)
	case part.Target().Kind == spec.ServerTarget:
		return r.ID == fmt.Sprintf("lb-srv-tgt-%s-%d", part.Key, loadBalancerID)
	default:
		return strings.HasSuffix(r.ID, fmt.Sprintf("-tgt-%x-%d", digest, loadBalancerID))
	}
}

// Service returns the destination port, PROXY protocol setting and health check of an hcloud.LoadBalancerService.
func (r Resource) Service() spec.Service {
	check := r.HealthCheck.HTTP
	check.Protocol, check.Port = r.HealthCheck.Protocol, r.HealthCheck.Port
	return spec.Service{
		DestinationPort: r.DestinationPort, ProxyProtocol: r.ProxyProtocol, HealthCheck: input.Of(check),
	}
}

// RecordSet returns the part that an hcloud.ZoneRrset manages. The part's Zone may be an ID instead of a name.
func (r Resource) RecordSet() spec.Part {
	name, kind, _ := strings.Cut(r.ID, "/")
	return spec.Part{Kind: spec.PartKind(kind), Key: name, Zone: r.Zone}
}
