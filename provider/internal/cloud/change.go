package cloud

import (
	"github.com/hetznercloud/hcloud-go/v2/hcloud"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// A Change is what this run does to one load balancer. Its component announces it, so that every wait for
// that load balancer's health judges it as the run will leave it. The zero value changes nothing.
type Change struct {
	// Declared is marked as unknown in a preview that lacks some of it.
	Declared input.Field[spec.Parts]
	// Reshaped is true if the load balancer gets another type or network.
	Reshaped bool
	// Leaving are the services and targets that are removed when the run ends.
	Leaving spec.Parts
	// MustServe are the ports that served before the run, and that it may have broken.
	MustServe []int
	// Before is the load balancer as the run found it, and nil if it is new.
	Before *hcloud.LoadBalancer
	// KeepsBaseline is that of [spec.Spec].
	KeepsBaseline bool
	// Redactor knows the component's secrets, which a target's description may show.
	Redactor input.Redactor
	// Wait is waitForHealthy, or its defaults.
	Wait spec.WaitForHealthy
	// Standby is true of a pool's member that is left out of DNS.
	Standby bool
	Front   spec.Front
}

// Announce tells the waits that follow what the run does to a load balancer.
func (p *Project) Announce(id int64, change Change) { p.changes.Store(id, change) }

// ChangeTo returns what has been announced of a load balancer.
func (p *Project) ChangeTo(id int64) Change {
	stored, _ := p.changes.Load(id)
	change, _ := stored.(Change)
	return change
}

// InProgram reports whether this run has constructed a load balancer's component, as `destroy --run-program` does too.
func (p *Project) InProgram(id int64) bool { return p.ChangeTo(id).Declared.Set }
