// Package custom serves the component's internal resources. They update in place, so each needs to
// answer only two questions: what would change, and make it so.
package custom

import (
	"context"
	"errors"

	p "github.com/pulumi/pulumi-go-provider"
	"github.com/pulumi/pulumi-go-provider/middleware"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
)

// ConnectionKey is the input that holds a [cloud.Connection]. It is never compared and never
// copied to the outputs, so a new token is no change.
const ConnectionKey = "connection"

// A Resource has inputs I and state S, both structs that package input can decode.
type Resource[I, S any] interface {
	// Changes names the inputs that the state, or the cloud, does not match.
	Changes(context.Context, Step[I, S]) ([]string, error)
	// Apply creates or updates. The state it returns is stored even beside an error.
	Apply(context.Context, Step[I, S]) (S, error)
}

// An Observer is a Resource that wants to know as soon as the engine has its registration.
type Observer[I any] interface{ Registered(I) }

// A Stamper is a Resource that adds to its own inputs. The engine stores those even if it sees no
// change, so they can count what a preview should not show.
type Stamper[I any] interface {
	Stamp(urn resource.URN, old, next I) property.Map
}

// A Deleter is a Resource that has a say in its deletion.
type Deleter[I, S any] interface {
	Delete(context.Context, Step[I, S]) error
	// Owner returns the identity of the resource's component.
	Owner(Step[I, S]) string
}

// A Follower is a Resource that is replaced along with another.
type Follower[I, S any] interface {
	// GoesWith names an input if what that comes from is being replaced, and the resource must be
	// deleted first to have its say.
	GoesWith(context.Context, Step[I, S]) string
}

// A Step is one operation on a resource.
type Step[I, S any] struct {
	URN               resource.URN
	Inputs, OldInputs I
	// State is zero when the resource is being created.
	State   S
	Preview bool
	// Project is nil in a preview that does not know the connection.
	Project *cloud.Project
	// Report's warnings and notes are shown after Apply and Delete.
	Report *input.Report
}

// Serve adapts r to the provider's protocol.
func Serve[I, S any](projects *cloud.Projects, r Resource[I, S]) middleware.CustomResource {
	return server[I, S]{projects, r}
}

type server[I, S any] struct {
	projects *cloud.Projects
	resource Resource[I, S]
}

func (s server[I, S]) step(urn resource.URN, inputs, oldInputs, state property.Map) (step Step[I, S], err error) {
	step.URN = urn
	step.OldInputs, _ = input.Decode[I](oldInputs.Delete(ConnectionKey))
	step.State, _ = input.Decode[S](reveal(state))
	step.Inputs, step.Report = input.Decode[I](inputs.Delete(ConnectionKey))
	if err := step.Report.Err(); err != nil {
		return step, err
	}
	if !inputs.Get(ConnectionKey).IsMap() {
		return step, errors.New("this resource is internal to ClusterLoadBalancer: use that component instead")
	}
	if connection, _ := input.Decode[cloud.Connection](inputs.Get(ConnectionKey).AsMap()); !connection.Unknown() {
		step.Project, err = s.projects.Open(connection)
	}
	return step, err
}

func (s server[I, S]) Check(_ context.Context, req p.CheckRequest) (p.CheckResponse, error) {
	inputs, _ := input.Decode[I](req.Inputs)
	if observer, ok := s.resource.(Observer[I]); ok {
		observer.Registered(inputs)
	}
	if stamper, ok := s.resource.(Stamper[I]); ok {
		old, _ := input.Decode[I](req.State)
		for name, value := range stamper.Stamp(req.Urn, old, inputs).All {
			req.Inputs = req.Inputs.Set(name, value)
		}
	}
	return p.CheckResponse{Inputs: req.Inputs}, nil
}

func (s server[I, S]) Diff(ctx context.Context, req p.DiffRequest) (p.DiffResponse, error) {
	step, err := s.step(req.Urn, req.Inputs, req.OldInputs, req.State)
	if err != nil {
		return p.DiffResponse{}, err
	}
	changes, err := s.resource.Changes(ctx, step)
	diff := map[string]p.PropertyDiff{}
	for _, name := range changes {
		diff[name] = p.PropertyDiff{Kind: p.Update, InputDiff: true}
	}
	if follower, ok := s.resource.(Follower[I, S]); ok {
		if name := follower.GoesWith(ctx, step); name != "" {
			diff[name] = p.PropertyDiff{Kind: p.UpdateReplace, InputDiff: true}
		}
	}
	exposed := holdsSecrets(req.Inputs) && !req.State.HasSecrets()
	return p.DiffResponse{HasChanges: len(diff) > 0 || exposed, DetailedDiff: diff, DeleteBeforeReplace: true}, redact(step.Report, err)
}

func (s server[I, S]) Create(ctx context.Context, req p.CreateRequest) (p.CreateResponse, error) {
	updated, err := s.Update(ctx, p.UpdateRequest{Urn: req.Urn, Inputs: req.Properties, DryRun: req.DryRun})
	return p.CreateResponse{ID: req.Urn.Name(), Properties: updated.Properties, PartialState: updated.PartialState}, err
}

func (s server[I, S]) Update(ctx context.Context, req p.UpdateRequest) (p.UpdateResponse, error) {
	step, err := s.step(req.Urn, req.Inputs, req.OldInputs, req.State)
	if err != nil {
		return p.UpdateResponse{}, err
	}
	step.Preview = req.DryRun
	state, err := s.resource.Apply(ctx, step)
	show(ctx, step.Report)

	response := p.UpdateResponse{Properties: input.Encode(state)}
	// State outlives the inputs that it came from, so what was secret stays so.
	if holdsSecrets(req.Inputs) || req.State.HasSecrets() {
		for name, value := range response.Properties.All {
			response.Properties = response.Properties.Set(name, value.WithSecret(true))
		}
	}
	if err = redact(step.Report, err); err != nil && !req.DryRun {
		response.PartialState = &p.InitializationFailed{Reasons: []string{err.Error()}}
	}
	return response, err
}

// Read changes nothing: state here is memory, which must outlast whatever happens in the cloud.
// Changes looks at the cloud on every run instead.
func (server[I, S]) Read(_ context.Context, req p.ReadRequest) (p.ReadResponse, error) {
	return p.ReadResponse{ID: req.ID, Properties: req.Properties, Inputs: req.Inputs}, nil
}

func (s server[I, S]) Delete(ctx context.Context, req p.DeleteRequest) error {
	deleter, ok := s.resource.(Deleter[I, S])
	if !ok {
		return nil
	}
	step, err := s.step(req.Urn, req.OldInputs, req.OldInputs, req.Properties)
	if err != nil {
		return err
	}
	err = deleter.Delete(ctx, step)
	// A deletion gets the stored token, while the program may have a newer one.
	if current := s.projects.AssignedTo(deleter.Owner(step)); current != nil && errors.Is(err, cloud.ErrTokenRejected) {
		step.Project = current
		err = deleter.Delete(ctx, step)
	}
	show(ctx, step.Report)
	// Failing would leave no way out: nothing updates the token of a component that is no longer declared.
	if errors.Is(err, cloud.ErrTokenRejected) {
		p.GetLogger(ctx).Warning("Hetzner rejects the token in the state, so protection, ownership and leftovers were not checked. " +
			"After changing the token, run `pulumi up` before you remove a component.")
		return nil
	}
	return redact(step.Report, err)
}

func show(ctx context.Context, report *input.Report) {
	for _, warning := range report.Warnings {
		p.GetLogger(ctx).Warning(warning)
	}
	for _, note := range report.Notes {
		p.GetLogger(ctx).Info(note)
	}
}

func holdsSecrets(inputs property.Map) bool { return inputs.Delete(ConnectionKey).HasSecrets() }

func reveal(state property.Map) property.Map {
	for name, value := range state.All {
		state = state.Set(name, value.WithSecret(false))
	}
	return state
}

func redact(report *input.Report, err error) error {
	if err == nil {
		return nil
	}
	return errors.New(report.Redact(err.Error()))
}
