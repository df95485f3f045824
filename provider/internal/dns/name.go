package dns

import (
	"cmp"
	"context"
	"fmt"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/custom"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// Names are host names in one zone, with the owner label of the component that declares them.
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

// Delete removes the record sets that the component has created. It fails if another component of the stack declares
// the name and has not taken it over yet. That failure also keeps the load balancer that the name points to.
func (n Name) Delete(ctx context.Context, step custom.Step[Names, struct{}]) error {
	owner, sets := n.Owner(step), step.Inputs.recordSets()
	step.Project.ClearCache()
	defer step.Project.ClearCache() // Under --replace, the Publisher reads these record sets next.
	if successor, declared := step.Run.NameOwners.Get(sets[0].Hostname()); declared && successor != owner {
		if kept, err := step.Project.Existing(ctx, spec.Publisher(owner), nil, sets); len(kept) > 0 || err != nil {
			return cmp.Or(err, fmt.Errorf("%s stays, since another component of this stack declares the name and has "+
				"not taken it: set overwriteDns on that one, and run `pulumi up` again", sets[0].Hostname()))
		}
	}
	return step.Project.Remove(ctx, owner, 0, sets...)
}
