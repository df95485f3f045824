// Package memory is what a component keeps from one run to the next: who it is, what it has decided
// once, and the ledger of its parts. It is pure. Package record stores it.
package memory

import (
	"github.com/hetznercloud/hcloud-go/v2/hcloud"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// Memory is part of the state's format.
type Memory struct {
	// Owner is the value of [spec.OwnerLabel]. It is empty in the preview of a new component.
	Owner string `pulumi:"owner"`
	// LoadBalancerID is that of the last finished run, or of the adoption.
	LoadBalancerID int64 `pulumi:"loadBalancerId"`
	// Location is empty until it can be decided.
	Location string `pulumi:"location"`

	// Network is the input that SubnetID was picked for.
	Network  string `pulumi:"network"`
	SubnetID string `pulumi:"subnetId"`
	// Adopt is the input that Adopted answers. The name in it may be out of date by now.
	Adopt   string        `pulumi:"adopt"`
	Adopted *spec.Adopted `pulumi:"adopted"`

	Ledger Ledger `pulumi:"ledger"`
	// Sent are the settings that hcloud's resource is known to have sent. Another live value was set by hand.
	Sent spec.Settings `pulumi:"sent"`
	// HasLock is false for a load balancer made in format 1, whose preview must not show a new child.
	HasLock bool `pulumi:"hasLock"`

	// Format 1 has these in place of the ledger.
	Declared  *declared1  `pulumi:"declared"`
	Additions *additions1 `pulumi:"additions"`
	Attempts  []attempt1  `pulumi:"attempts"`
	// LastRecords completes those from the inputs of the last run, until preflight has put it in the ledger.
	LastRecords *LastRecords `pulumi:"lastRecords"`
}

// Proof is why a load balancer is taken for the component's own.
type Proof int

// The proofs, from none to the strongest.
const (
	Absent Proof = iota
	// Taken was the component's, and has another's owner label now.
	Taken
	// Unlabelled has the remembered ID, and no owner label.
	Unlabelled
	// Adopting is the one that this run is to take over.
	Adopting
	// Labelled has the owner label.
	Labelled
)

// Own is the component's live load balancer, which is nil if the proof is [Absent].
type Own struct {
	*hcloud.LoadBalancer
	Proof Proof
}

// Find returns the component's load balancer.
func (m Memory) Find(all []*hcloud.LoadBalancer) Own {
	var best Own
	for _, lb := range all {
		if proof := m.proofFor(lb); proof > best.Proof {
			best = Own{lb, proof}
		}
	}
	return best
}

func (m Memory) proofFor(lb *hcloud.LoadBalancer) Proof {
	switch remembered := lb.ID == m.LoadBalancerID || m.WasAdopted(lb); {
	case spec.Owns(m.Owner, lb.Labels):
		return Labelled
	case remembered && lb.Labels[spec.OwnerLabel] == "":
		return Unlabelled
	case remembered:
		return Taken
	default:
		return Absent
	}
}

// WasAdopted reports whether the component took lb over, and did not make it.
func (m Memory) WasAdopted(lb *hcloud.LoadBalancer) bool {
	return lb != nil && m.Adopted != nil && m.Adopted.ID == lb.ID
}

// IsSuccessor reports whether lb was made in place of the remembered load balancer, by a run that did not finish.
func (m Memory) IsSuccessor(lb *hcloud.LoadBalancer) bool {
	return lb != nil && m.LoadBalancerID != 0 && lb.ID != m.LoadBalancerID
}

// IsUnfinished reports whether lb is a creation of ours that came no further, and so may be deleted.
func (m Memory) IsUnfinished(lb *hcloud.LoadBalancer) bool {
	unfinished := m.IsSuccessor(lb) || m.LoadBalancerID == 0 && m.Ledger.Entry(spec.TheLoadBalancer).Stage.Pending()
	return unfinished && !m.WasAdopted(lb) && spec.Owns(m.Owner, lb.Labels) && spec.Bare(lb) && !lb.Protection.Delete
}
