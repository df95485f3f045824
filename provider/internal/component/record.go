package component

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/property"
	"github.com/pulumi/pulumi/sdk/v3/go/propertyrpc"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/custom"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/memory"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/record"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// A recordChild is the record, and what it held once the engine had dealt with it.
type recordChild struct {
	*child
	record.State
	secret bool
	// rewritten keeps to the engine's limit: a resource's outputs can be registered once in a run.
	rewritten sync.Once
}

// openRecord registers the record. If the run has something to make, the record's update opens the ledger.
func (b *builder) openRecord() error {
	var registered anyOutputs
	b.record.child = b.newChild("-record", &child{})
	inputs := b.withConnection(input.Encode(record.Inputs{Declared: b.request.Inputs, Options: b.resourceOptions()}))
	if err := b.add(b.record.child, &registered, b.ctx.RegisterResource(record.Token, b.record.name, inputs, &registered, b.options(b.record.child))); err != nil {
		return err
	}
	stored, err := await[map[string]any](b.ctx, registered.Outputs)
	if err != nil {
		return err
	}
	b.record.State, _ = input.Decode[record.State](toProperties(stored.Value))
	b.record.secret = stored.Secret
	return b.requireSuccess()
}

// closeRecord writes down what the state now holds, so that only the engine deletes it from here on.
func (b *builder) closeRecord(made *parts) error {
	m, declared := b.plan.Memory, b.plan.Declared.Value
	var recorded, missing spec.Parts
	for _, c := range b.children {
		switch {
		case !declared.Has(c.part):
		case c.written.Load() || b.plan.Live.Has(c.part) && !b.plan.Replacing.Has(c.part):
			recorded = append(recorded, c.part)
		case b.plan.Kept() != nil && !b.plan.Live.Has(c.part) && !c.part.IsTarget():
			missing = append(missing, c.part)
		case c.part.IsTarget() && made.address.written.Load():
			recorded = append(recorded, c.part)
		}
	}
	if len(missing) > 0 {
		err := b.warn("declared, and missing in Hetzner: %s. Run `pulumi up --refresh` to make what is missing.", input.Enumerate(missing))
		if err != nil {
			return err
		}
	}

	forgotten := made.swept
	if b.resourceOptions().Retained {
		forgotten = b.plan.Retired().Parts()
	}
	m.Ledger, m.Lost = m.Ledger.Close(declared, recorded, forgotten), nil
	if recorded.Has(spec.TheLoadBalancer) {
		m.LoadBalancerID, m.Strangers = spec.ID(made.lbID.Value), nil
	}
	if made.sent != nil {
		m.Sent = made.sent
	}
	// A run in which the engine wrote nothing may be a refresh, which takes no outputs for a custom resource.
	if !made.guard.begun.Load() && !slices.ContainsFunc(b.children, func(c *child) bool { return c.begun.Load() }) {
		return nil
	}
	return b.rewriteRecord(m)
}

// keepForImport stops a run that would make again what exists, and has the next run import it.
func (b *builder) keepForImport(parts ...spec.Part) error {
	const message = "%s exists, but is missing from the stack's state or was named in --replace"
	if b.ctx.DryRun() {
		return b.warn(message+". `pulumi up` stops there once, and takes it back when it is run again without --replace.", parts[0])
	}
	m := b.record.Memory
	m.Lost = parts
	if err := b.rewriteRecord(m); err != nil {
		return err
	}
	return fmt.Errorf(message+": it is left as it is, so run `pulumi up` again, without --replace, to take it back", parts[0])
}

// importing reports whether an earlier run has found the state to lack part.
func (b *builder) importing(part spec.Part) bool {
	return b.plan.Memory.Lost.Has(part) || !b.ctx.DryRun() && b.record.written.Load() && b.record.Importing.Has(part)
}

// rewriteRecord replaces the record's outputs, which is the one way to tell the first child what the last has done.
func (b *builder) rewriteRecord(m memory.Memory) (err error) {
	b.record.rewritten.Do(func() {
		outputs := custom.Outputs(record.State{Memory: m}, b.record.secret)
		if b.ctx.DryRun() {
			// A saved plan must allow whatever the run comes to.
			outputs = outputs.Set("memory", property.New(property.Computed)).Set("importing", property.New(property.Computed))
		}
		// The SDK's call would not wait, and a hook that is about to end the run has to.
		var connection *grpc.ClientConn
		if connection, err = grpc.NewClient(b.request.MonitorEndpoint, grpc.WithTransportCredentials(insecure.NewCredentials())); err != nil {
			return
		}
		_, err = pulumirpc.NewResourceMonitorClient(connection).RegisterResourceOutputs(b.ctx.Context(),
			&pulumirpc.RegisterResourceOutputsRequest{Urn: b.recordURN(), Outputs: propertyrpc.Marshal(outputs)})
		err = errors.Join(err, connection.Close())
	})
	return err
}

func (b *builder) recordURN() string {
	return string(resource.CreateURN(b.record.name, record.Token, b.urn, b.ctx.Project(), b.ctx.Stack()))
}
