// Package record is the component's memory: who it is, and what it has decided once. It is the
// first child, so that preflight can tell the component's own load balancer from a stranger's
// while the load balancer, the component or the stack is being renamed.
package record

import (
	"slices"
	"strconv"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// Memory is stored once preflight has passed, and before anything is written to the cloud.
type Memory struct {
	// Owner is the value of [spec.OwnerLabel]. It is empty in the preview of a new component.
	Owner string `pulumi:"owner"`
	// Strangers are the load balancers that are older than the component.
	Strangers []int64 `pulumi:"strangers"`
	// Location is empty until it can be decided.
	Location string `pulumi:"location"`

	// Adopt is the input that Adopted answers. The name in it may be out of date by now.
	Adopt   string        `pulumi:"adopt"`
	Adopted *spec.Adopted `pulumi:"adopted"`

	// Declared is what the component has declared, now or earlier.
	Declared  spec.Inventory `pulumi:"declared"`
	Additions spec.Additions `pulumi:"additions"`
	Attempts  spec.Attempts  `pulumi:"attempts"`
	// EverPorts outlast Declared, since the state may hold a service long after a failed run removed it.
	EverPorts []int `pulumi:"everPorts"`
	// Rebuilds has the ports whose service has been replaced, and counts how often each went missing.
	Rebuilds map[string]int `pulumi:"rebuilds"`
}

// Proof is why a load balancer is taken for the component's own.
type Proof int

// The proofs, from none to the strongest.
const (
	Absent Proof = iota
	// Presumed has the declared name, is younger than the component and has no owner. Either its
	// labels were removed by hand or it is a stranger; only the engine's state knows which.
	Presumed
	// Adopting is the one that adopt names, before it has the owner label.
	Adopting
	// Labelled has the owner label.
	Labelled
)

// Own is the component's live load balancer, which is nil if the proof is [Absent].
type Own struct {
	*hcloud.LoadBalancer
	Proof Proof
}

// Find returns the component's load balancer, given its declared name.
func (m Memory) Find(all []*hcloud.LoadBalancer, name string) Own {
	var best Own
	for _, lb := range all {
		if proof := m.proofFor(lb, name); proof > best.Proof {
			best = Own{lb, proof}
		}
	}
	return best
}

func (m Memory) proofFor(lb *hcloud.LoadBalancer, name string) Proof {
	owner := lb.Labels[spec.OwnerLabel]
	switch {
	case cloud.Owns(m.Owner, lb.Labels):
		return Labelled
	case m.Adopted != nil && m.Adopted.ID == lb.ID && (m.Adopt != "" || owner == ""):
		return Adopting
	case owner == "" && lb.Name == name && !slices.Contains(m.Strangers, lb.ID):
		return Presumed
	default:
		return Absent
	}
}

// Rebuilt returns how often the service on port went missing, and whether it was ever replaced.
func (m Memory) Rebuilt(port int) (times int, ever bool) {
	times, ever = m.Rebuilds[strconv.Itoa(port)]
	return times, ever
}

// Retired returns what lb still has of the services and targets that s no longer declares.
func (m Memory) Retired(lb *hcloud.LoadBalancer, s *spec.Spec) spec.Inventory {
	return m.Declared.Without(s.Inventory().Value).Within(spec.InventoryOf(lb))
}
