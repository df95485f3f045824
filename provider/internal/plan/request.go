package plan

import (
	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/record"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/stack"
)

// A Request has everything that planning needs: a component's inputs and options, its project, and its stored state.
type Request struct {
	Project *cloud.Project
	Inputs  property.Map
	Options
	// URNs are the component's URN, followed by the others that it may have in the state.
	URNs stack.Component
	// SubnetFromStack is true if the subnet comes from another resource. The same run may then bring servers into it.
	SubnetFromStack bool
	// State is empty in a preview that cannot ask for it.
	State stack.State
	// HadGuard is true if an earlier run got as far as the guard, which is one of the last children.
	HadGuard bool
	// Record is as the last run has stored it.
	Record record.Record
	// SecretRecord is true if Record may hold values from an input that was secret.
	SecretRecord bool
	// DependenciesPending is true in a preview if the component depends on resources that may still change. They may
	// create a missing DNS zone or attach a server, so some checks warn where they would otherwise refuse.
	DependenciesPending bool
	// Preview is true in a preview, where Hetzner does not show what earlier steps of the run would have changed.
	Preview bool
	// ZoneFromStack is true in a preview if dnsZone is another resource's output, and so may be yet to be made.
	ZoneFromStack bool
	// NetworkFromStack is the same for network.
	NetworkFromStack bool
}

// Options are the component's resource options.
type Options struct {
	Protected     bool
	Retained      bool
	IgnoreChanges []string
}

// BlockingOption names the option that forbids removing the component's parts, if there is one.
func (o Options) BlockingOption() string {
	switch {
	case o.Protected:
		return "protect"
	case o.Retained:
		return "retainOnDelete"
	default:
		return ""
	}
}
