package dns

import (
	"context"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/custom"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// Names are some of a component's names.
type Names struct {
	Owner     input.Field[string] `pulumi:"owner"`
	Zone      input.Field[string] `pulumi:"zone"`
	Hostnames input.List[string]  `pulumi:"hostnames"`
}

func (n Names) recordSets() (parts spec.Parts) {
	for _, hostname := range n.Hostnames.Value {
		name, _ := spec.RecordName(hostname.Value, n.Zone.Value)
		parts = append(parts, spec.RecordSetsOf(name, n.Zone.Value)...)
	}
	return parts
}

// Name is the resource that stands for the records of one name.
type Name struct {
	custom.Marker[Names]
}

// Owner returns the component's owner label.
func (Name) Owner(step custom.Step[Names, struct{}]) string { return step.Inputs.Owner.Value }

// Delete removes the records unless they have passed to another owner.
func (Name) Delete(ctx context.Context, step custom.Step[Names, struct{}]) error {
	return step.Project.Remove(ctx, spec.Publisher(step.Inputs.Owner.Value), 0, step.Inputs.recordSets()...)
}
