// Package record defines what a ClusterLoadBalancer keeps in the stack's state between runs: its owner label, the
// choices that it makes only once, and the list of its parts. It does no I/O. Packages recorder and privateaddress
// store these values.
package record

import (
	"github.com/hetznercloud/hcloud-go/v2/hcloud"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// A Record is the stored data of one component. Existing stacks hold its tags, so they must not change.
type Record struct {
	// Owner is the value of [spec.OwnerLabel]. It is empty in the preview of a new component.
	Owner string `pulumi:"owner"`
	// Location is empty until it can be decided.
	Location string `pulumi:"location"`

	// Network is the value of the network input when SubnetID was picked.
	Network  string `pulumi:"network"`
	SubnetID string `pulumi:"subnetId"`
	// Adopt is the value of the adopt input when Adopted was taken. If it is a name, the load balancer may have been
	// renamed since.
	Adopt   string        `pulumi:"adopt"`
	Adopted *spec.Adopted `pulumi:"adopted"`

	// Parts lists the declared parts, and the parts that are no longer declared but still exist.
	Parts spec.Parts `pulumi:"parts"`

	// State formats 1 and 2 have these fields in place of Parts. See [Record.Upgraded].
	Declared *format1Declared `pulumi:"declared"`
	Attempts []format1Attempt `pulumi:"attempts"`
	Ledger   []format2Entry   `pulumi:"ledger"`
}

// Proof is the evidence that a load balancer belongs to the component.
type Proof int

// The proofs, from none to the strongest.
const (
	Absent Proof = iota
	// Taken means that the load balancer was the component's, but now has another owner label.
	Taken
	// Unlabelled means that the load balancer is in the stack's state or was adopted, but has no owner label.
	Unlabelled
	// Adopting means that this run is going to adopt the load balancer.
	Adopting
	// Labelled means that the load balancer has the component's owner label.
	Labelled
)

// Own is the component's existing load balancer. LoadBalancer is nil if Proof is [Absent].
type Own struct {
	*hcloud.LoadBalancer
	Proof Proof
}

// Find returns the load balancer with the strongest proof. recordedID is the ID of the load balancer in the stack's
// state, or zero.
func (r Record) Find(all []*hcloud.LoadBalancer, recordedID int64) Own {
	var best Own
	for _, lb := range all {
		if proof := r.proofFor(lb, recordedID); proof > best.Proof {
			best = Own{lb, proof}
		}
	}
	return best
}

func (r Record) proofFor(lb *hcloud.LoadBalancer, recordedID int64) Proof {
	switch recorded := lb.ID == recordedID || r.WasAdopted(lb); {
	case spec.Owns(r.Owner, lb.Labels):
		return Labelled
	case recorded && lb.Labels[spec.OwnerLabel] == "":
		return Unlabelled
	case recorded:
		return Taken
	default:
		return Absent
	}
}

// WasAdopted reports whether the component adopted lb instead of creating it.
func (r Record) WasAdopted(lb *hcloud.LoadBalancer) bool {
	return lb != nil && r.Adopted != nil && r.Adopted.ID == lb.ID
}
