// Package intent covers the moment between making a name in the cloud and recording it in the state.
//
// A run that dies in that moment leaves a DNS record or certificate that the engine will never delete.
// An intent is stored before its name is made and deleted after that is deleted, so whatever it
// still finds then is such a leftover.
package intent

import (
	"context"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/custom"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
)

// Token is the resource's type.
const Token = "hcloudx:index:Intent"

// A Kind is a DNS record type, or one of the constants.
type Kind string

// The kinds that are not records in a zone.
const (
	ReverseDNS  Kind = "rdns"
	Certificate Kind = "certificate"
)

// Inputs say what is about to be made. Another name is another intent, so they never change.
type Inputs struct {
	Owner input.Field[string] `pulumi:"owner"`
	Kind  Kind                `pulumi:"kind"`
	// Name is a record's within Zone, a certificate's, or the hostname in reverse DNS.
	Name input.Field[string] `pulumi:"name"`
	Zone input.Field[string] `pulumi:"zone"`
}

// State is the resource's one output.
type State struct {
	Kind Kind `pulumi:"kind"`
}

// Resource acts only when it is deleted.
type Resource struct{}

type step = custom.Step[Inputs, State]

// Changes finds none.
func (Resource) Changes(context.Context, step) ([]string, error) { return nil, nil }

// Apply only has the intent stored.
func (Resource) Apply(_ context.Context, step step) (State, error) {
	return State{step.Inputs.Kind}, nil
}

// Owner returns the component's identity.
func (Resource) Owner(step step) string { return step.Inputs.Owner.Value }

// Delete removes the name if it is still there, and still the component's.
func (Resource) Delete(ctx context.Context, step step) error {
	owner, name := step.Inputs.Owner.Value, step.Inputs.Name.Value
	switch kind := step.Inputs.Kind; kind {
	case ReverseDNS:
		return step.Project.ResetReverseDNS(ctx, owner, name)
	case Certificate:
		return step.Project.DeleteCertificate(ctx, owner, name)
	default:
		return step.Project.DeleteRecords(ctx, owner, step.Inputs.Zone.Value, name, hcloud.ZoneRRSetType(kind))
	}
}
