// Package memory is what a component keeps from one run to the next: who it is, what it has decided
// once, and a list of its parts. It is pure. Package record stores it.
package memory

import (
	"github.com/hetznercloud/hcloud-go/v2/hcloud"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// Memory is part of the state's format.
type Memory struct {
	// Owner is the value of [spec.OwnerLabel]. It is empty in the preview of a new component.
	Owner string `pulumi:"owner"`
	// Location is empty until it can be decided.
	Location string `pulumi:"location"`

	// Network is the input that SubnetID was picked for.
	Network  string `pulumi:"network"`
	SubnetID string `pulumi:"subnetId"`
	// Adopt is the input that Adopted answers. The name in it may be out of date by now.
	Adopt   string        `pulumi:"adopt"`
	Adopted *spec.Adopted `pulumi:"adopted"`

	// Parts are what has been declared. One that no longer is stays in the list for as long as it exists.
	Parts spec.Parts `pulumi:"parts"`

	// Earlier formats have these in place of Parts.
	Declared *declared1 `pulumi:"declared"`
	Attempts []attempt1 `pulumi:"attempts"`
	Ledger   []entry2   `pulumi:"ledger"`
}

// Proof is why a load balancer is taken for the component's own.
type Proof int

// The proofs, from none to the strongest.
const (
	Absent Proof = iota
	// Taken was the component's, and has another's owner label now.
	Taken
	// Unlabelled is the one in the stack's state, and has no owner label.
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

// Find returns the component's load balancer. recordedID is that of the one in the stack's state, if any.
func (m Memory) Find(all []*hcloud.LoadBalancer, recordedID int64) Own {
	var best Own
	for _, lb := range all {
		if proof := m.proofFor(lb, recordedID); proof > best.Proof {
			best = Own{lb, proof}
		}
	}
	return best
}

func (m Memory) proofFor(lb *hcloud.LoadBalancer, recordedID int64) Proof {
	switch remembered := lb.ID == recordedID || m.WasAdopted(lb); {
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
