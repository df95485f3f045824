package dns

import (
	"cmp"
	"context"
	"fmt"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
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

// Delete removes the records unless they have passed to another owner. It fails if another component of the stack
// declares the name and has not taken it, which also keeps the load balancer that the name points to.
func (n Name) Delete(ctx context.Context, step custom.Step[Names, struct{}]) error {
	owner, sets := spec.Publisher(n.Owner(step)), step.Inputs.recordSets()
	if !Declare(step.Project, sets[0], n.Owner(step)) {
		step.Project.Forget()
		if kept, err := step.Project.Existing(ctx, owner, nil, sets); len(kept) > 0 || err != nil {
			return cmp.Or(err, fmt.Errorf("%s stays, since another component of this stack declares the name and has not taken it: "+
				"set overwriteDns on that one, and run `pulumi up` again", sets[0].Hostname()))
		}
	}
	defer step.Project.Forget() // Under --replace, the publisher looks next.
	return step.Project.Remove(ctx, owner, 0, sets...)
}

// Declare notes that a component wants the name of a record set, and reports whether no other in the run was first.
func Declare(project *cloud.Project, set spec.Part, owner string) bool {
	return project.Claims.Exclusive("declares "+set.Key+" "+set.Zone, owner)
}
