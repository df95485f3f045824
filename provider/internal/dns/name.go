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

func (n Names) recordSets() spec.Parts { return spec.RecordSets(n.Hostnames.Value, n.Zone.Value) }

// Name is the resource that stands for the records of one name.
type Name struct {
	custom.Marker[Names]
}

// Owner returns the component's owner label.
func (Name) Owner(step custom.Step[Names, struct{}]) string { return step.Inputs.Owner.Value }

// Delete removes the records that the component has made. It fails if another component of the stack
// declares the name and has not taken it, which also keeps the load balancer that the name points to.
func (n Name) Delete(ctx context.Context, step custom.Step[Names, struct{}]) error {
	owner, sets := n.Owner(step), step.Inputs.recordSets()
	step.Project.ClearCache()
	defer step.Project.ClearCache() // Under --replace, the publisher looks next.
	if successor := declarerOf(step.Project, sets[0]); successor != "" && successor != owner {
		if kept, err := step.Project.Existing(ctx, spec.Publisher(owner), nil, sets); len(kept) > 0 || err != nil {
			return cmp.Or(err, fmt.Errorf("%s stays, since another component of this stack declares the name and has not taken it: "+
				"set overwriteDns on that one, and run `pulumi up` again", sets[0].Hostname()))
		}
	}
	return step.Project.Remove(ctx, owner, 0, sets...)
}

// Declare tells the deletions at the end of the run that a component wants a name.
func Declare(project *cloud.Project, hostname, owner string) {
	if owner != "" {
		project.Claims.Exclusive("declares "+hostname, owner)
	}
}

func declarerOf(project *cloud.Project, set spec.Part) string {
	return project.Claims.Holder("declares " + set.Hostname())
}
