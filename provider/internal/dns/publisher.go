package dns

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"golang.org/x/sync/errgroup"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/custom"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/health"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// PublisherInputs say which names point to which load balancers.
type PublisherInputs struct {
	Names           Names              `pulumi:"records"`
	LoadBalancerIDs input.List[string] `pulumi:"loadBalancerIds"`
	Addresses       input.List[string] `pulumi:"addresses"`
	// PrivateName is the one of Names that gets PrivateAddresses in place of Addresses.
	PrivateName      input.Field[string] `pulumi:"privateHostname"`
	PrivateAddresses input.List[string]  `pulumi:"privateAddresses"`
	TTL              input.Field[int]    `pulumi:"dnsTtl"`
	Overwrite        input.Field[bool]   `pulumi:"overwriteDns"`
	// FormerAddresses are the addresses that the load balancers had before this run. A record set that still points to
	// them counts as the component's, and is updated.
	FormerAddresses input.Field[[]string] `pulumi:"formerAddresses"`
	// Lost are the names that have passed to someone else, and are left alone.
	Lost input.List[string] `pulumi:"lost"`
	// Wait says how healthy a load balancer must be before a name that is in use is pointed at it.
	Wait spec.WaitForHealthy `pulumi:"waitForHealthy"`
	// EveryPort is true if the user has set waitForHealthy. Otherwise the wait covers only the ports that are served
	// under the name now.
	EveryPort bool `pulumi:"everyPort"`
}

// PublisherState is what the last update finished.
type PublisherState struct {
	Published spec.Parts `pulumi:"published"`
	// Addresses are all that the records may point to. They become the next run's FormerAddresses.
	Addresses []string `pulumi:"addresses"`
}

// Publisher is the resource that writes the records.
type Publisher struct{}

type publisherStep = custom.Step[PublisherInputs, PublisherState]

// Owner returns the component's owner label.
func (Publisher) Owner(step publisherStep) string { return step.Inputs.Names.Owner.Value }

// Diff compares the inputs with the cloud, so that drift is repaired even without a refresh.
func (Publisher) Diff(ctx context.Context, step publisherStep) (custom.Diff, error) {
	in, changed := step.Inputs, custom.Diff{Inputs: []string{"addresses"}}
	if in.TTL.Value != step.OldInputs.TTL.Value {
		changed.Inputs = []string{"dnsTtl"}
	}
	if !slices.Equal(in.Names.recordSets(), step.State.Published) {
		return custom.Diff{Inputs: []string{"records"}}, nil
	}
	if input.Encode(in).Delete("waitForHealthy").HasComputed() {
		return changed, nil
	}
	if step.Project == nil {
		return custom.Diff{}, nil
	}
	live, err := liveSets(ctx, step)
	if err != nil || len(in.changes(live)) == 0 {
		return custom.Diff{}, err
	}
	return changed, nil
}

func liveSets(ctx context.Context, step publisherStep) (live map[spec.Part]*hcloud.ZoneRRSet, err error) {
	live = map[spec.Part]*hcloud.ZoneRRSet{}
	for _, part := range step.Inputs.Names.recordSets() {
		if live[part], err = step.Project.RecordSet(ctx, part); err != nil {
			return nil, err
		}
	}
	return live, nil
}

// Apply first writes the names that are not in use, since servers may need them to boot. It writes the names in use
// only once every load balancer that is new to one of them is healthy.
func (Publisher) Apply(ctx context.Context, step publisherStep) (PublisherState, error) {
	if step.Preview {
		return step.State, nil
	}
	in := step.Inputs
	step.State.Addresses = slices.Compact(slices.Sorted(slices.Values(in.mayPointTo())))
	step.Project.ClearCache()
	own, all, err := loadBalancers(ctx, step)
	if err != nil {
		return step.State, err
	}
	live, err := liveSets(ctx, step)
	if err != nil {
		return step.State, err
	}

	var atOnce, later []change
	condition := health.Condition{MinTargets: in.Wait.MinTargets.Value, Timeout: in.Wait.Timeout}
	awaited := map[int64]*hcloud.LoadBalancer{}
	var awaitedPorts [][]int
	for _, c := range in.changes(live) {
		if in.foreign(c.live) && !in.Overwrite.Value {
			return step.State, fmt.Errorf(
				"%s has another owner, and lacks the right addresses: set overwriteDns to take it, or remove the name",
				c.part)
		}
		lbs, ports := in.awaited(c.part, live, own, all)
		if len(lbs) == 0 {
			atOnce = append(atOnce, c)
			continue
		}
		later, awaitedPorts = append(later, c), append(awaitedPorts, ports)
		for _, lb := range lbs {
			awaited[lb.ID] = lb
		}
	}

	if err := write(ctx, step.Project, atOnce); err != nil {
		return step.State, err
	}
	needsEveryPort := func(ports []int) bool { return len(ports) == 0 }
	if !slices.ContainsFunc(awaitedPorts, needsEveryPort) {
		condition.Ports = slices.Compact(slices.Sorted(slices.Values(slices.Concat(awaitedPorts...))))
	}
	for _, id := range slices.Sorted(maps.Keys(awaited)) {
		if err := condition.Await(ctx, step.Run.Watch(step.Project, id)); err != nil {
			return step.State, fmt.Errorf("%s keeps its old addresses until load balancer %d in %s is healthy, "+
				"and the next `pulumi up` waits again: %w",
				later[0].part.Hostname(), id, awaited[id].Location.Name, err)
		}
	}
	if err := write(ctx, step.Project, later); err != nil {
		return step.State, err
	}
	return PublisherState{in.Names.recordSets(), in.allAddresses()}, nil
}

// loadBalancers returns the load balancers that the names are to point to, and all of the project's.
func loadBalancers(ctx context.Context, step publisherStep) (own, all []*hcloud.LoadBalancer, err error) {
	if all, err = step.Project.LoadBalancers(ctx); err != nil {
		return nil, nil, err
	}
	for _, id := range step.Inputs.LoadBalancerIDs.Value {
		lb := cloud.Find(all, func(lb *hcloud.LoadBalancer) bool { return lb.ID == spec.ID(id.Value) })
		if lb == nil {
			return nil, nil, cloud.ErrGone
		}
		own = append(own, lb)
	}
	return own, all, nil
}

func write(ctx context.Context, project *cloud.Project, changes []change) error {
	const maxConcurrent = 8
	var writes errgroup.Group
	writes.SetLimit(maxConcurrent)
	for _, c := range changes {
		writes.Go(func() error { return project.Publish(ctx, c.part, c.live, c.want) })
	}
	return writes.Wait()
}

// Delete removes nothing, since each [Name] deletes its own records. It comes first in a destroy, so it makes one
// request: a rejected token then stops the destroy before anything is deleted.
func (Publisher) Delete(ctx context.Context, step publisherStep) error {
	_, err := step.Project.LoadBalancers(ctx)
	return err
}
