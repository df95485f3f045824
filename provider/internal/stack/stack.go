// Package stack asks the engine which resources the stack's state holds.
package stack

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// A Resource is one entry of the state. Its outputs, which may be secret, are not kept.
type Resource struct {
	URN resource.URN
	ID  string
}

// A State is the backend's latest checkpoint, in the order of its URNs. It shows no options.
type State []Resource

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

// Kind returns the type of one of hcloud's resources, such as LoadBalancer. It is empty for any other.
func (r Resource) Kind() string {
	if r.URN.Type().Package() != "hcloud" {
		return ""
	}
	return r.URN.Type().Name().String()
}

// IsOurs reports whether one of this package's components has registered r.
func (r Resource) IsOurs() bool {
	return strings.HasSuffix(string(r.URN.QualifiedType()), "hcloudx:index:ClusterLoadBalancer$"+string(r.URN.Type()))
}

// Is reports whether r stands for a service or target of the load balancer.
func (r Resource) Is(loadBalancerID int64, part spec.Part) bool {
	switch digest := sha256.Sum256([]byte(part.Key)); part.Kind {
	case spec.ServicePart:
		return r.ID == fmt.Sprintf("%d__%s", loadBalancerID, part.Key)
	case spec.PartKind(spec.ServerTarget):
		return r.ID == fmt.Sprintf("lb-srv-tgt-%s-%d", part.Key, loadBalancerID)
	default:
		return strings.HasSuffix(r.ID, fmt.Sprintf("-tgt-%x-%d", digest, loadBalancerID))
	}
}
