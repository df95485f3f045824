// Package custom implements Pulumi's custom resource protocol for the components' internal resources. It handles
// decoding, secrets, tokens and partial state, so that each resource only implements [Resource].
package custom

import (
	"context"
	"errors"
	"fmt"

	p "github.com/pulumi/pulumi-go-provider"
	"github.com/pulumi/pulumi-go-provider/middleware"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/run"
)

// ConnectionKey is the input that holds a [cloud.Connection]. It is never compared and never
// copied to the outputs, so a new token is no change.
const ConnectionKey = "connection"

// unfinishedKey is an output that marks a failed create or update, and makes the next Diff report a change. The engine
// has its own marker for that, but a refresh clears it.
const unfinishedKey = "unfinished"

// A Resource has inputs I and state S, both structs that package input can decode.
type Resource[I, S any] interface {
	// Diff compares the inputs with the state, or the cloud.
	Diff(context.Context, Step[I, S]) (Diff, error)
	// Apply creates or updates the resource. The returned state is stored even if there is an error, unless the error
	// is a [Refusal].
	Apply(context.Context, Step[I, S]) (S, error)
	Delete(context.Context, Step[I, S]) error
	// Owner returns the owner label of the resource's component.
	Owner(Step[I, S]) string
}

// A Diff names the inputs that have changed.
type Diff struct {
	Inputs []string
	// Replace makes the engine delete the resource and then create it again.
	Replace bool
}

// A Refusal is an error after which the engine stores nothing.
type Refusal struct{ error }

// Refuse makes err a [Refusal].
func Refuse(err error) error { return Refusal{err} }

// A Step is one operation on a resource.
type Step[I, S any] struct {
	URN               resource.URN
	Inputs, OldInputs I
	// State is zero when the resource is being created.
	State S
	// SecretState is true if State was stored as a secret, and so may hold values from a secret input.
	SecretState bool
	Preview     bool
	// InProgram is true in a deletion if this run has constructed the resource's component.
	InProgram bool
	Run       *run.Run
	// Project is nil in a preview that does not know the connection.
	Project *cloud.Project
	// Report's warnings and notes are shown after Apply and Delete.
	Report *input.Report
}

// Serve adapts r to the provider's protocol.
func Serve[I, S any](shared *run.Run, r Resource[I, S]) middleware.CustomResource {
	return server[I, S]{shared, r}
}

type server[I, S any] struct {
	run      *run.Run
	resource Resource[I, S]
}

// step decodes a request. It ignores unexpected properties, which an earlier release may have stored.
func (s server[I, S]) step(urn resource.URN, inputs, oldInputs, state property.Map) (step Step[I, S], err error) {
	step.Run, step.URN, step.SecretState = s.run, urn, state.HasSecrets()
	step.Inputs, _ = input.Decode[I](inputs)
	step.OldInputs, _ = input.Decode[I](oldInputs)
	step.State, _ = input.Decode[S](reveal(state))
	redactor := input.NewRedactor(inputs.Delete(ConnectionKey), oldInputs.Delete(ConnectionKey))
	step.Report = &input.Report{Redactor: redactor}
	if !inputs.Get(ConnectionKey).IsMap() {
		return step, errors.New("this resource is internal to ClusterLoadBalancer and the other components: " +
			"use one of those instead")
	}
	if connection, _ := input.Decode[cloud.Connection](inputs.Get(ConnectionKey).AsMap()); !connection.Unknown() {
		step.Project, err = s.run.Projects.Open(connection)
	}
	return step, err
}

// withAnyToken runs call with the step's token, which may come from the state and be revoked by now. If Hetzner rejects
// it, withAnyToken tries again with the token that the program gave the component in this run.
func (s server[I, S]) withAnyToken(step Step[I, S], call func(Step[I, S]) error) error {
	err := call(step)
	if current, ok := s.run.Connections.Get(s.resource.Owner(step)); ok && errors.Is(err, cloud.ErrTokenRejected) {
		step.Project = current
		err = call(step)
	}
	if errors.Is(err, cloud.ErrTokenRejected) {
		return fmt.Errorf("%w. A deletion uses the token of the last `pulumi up`, unless that came from HCLOUD_TOKEN. "+
			"With a new token, destroy by `pulumi destroy --run-program`, "+
			"or run `pulumi up` with the last program before you remove anything from it", err)
	}
	return Redact(step.Report, err)
}

func (server[I, S]) Check(_ context.Context, req p.CheckRequest) (p.CheckResponse, error) {
	return p.CheckResponse{Inputs: req.Inputs}, nil
}

func (s server[I, S]) Diff(ctx context.Context, req p.DiffRequest) (p.DiffResponse, error) {
	step, err := s.step(req.Urn, req.Inputs, req.OldInputs, req.State)
	if err != nil {
		return p.DiffResponse{}, err
	}
	var diff Diff
	err = s.withAnyToken(step, func(step Step[I, S]) (err error) {
		diff, err = s.resource.Diff(ctx, step)
		return err
	})

	kind, detailed := p.Update, map[string]p.PropertyDiff{}
	if diff.Replace {
		kind = p.UpdateReplace
	}
	for _, name := range diff.Inputs {
		detailed[name] = p.PropertyDiff{Kind: kind, InputDiff: true}
	}
	// If an input has become secret, an update is needed to store the state as a secret too.
	becameSecret := holdsSecrets(req.Inputs) && req.State.Len() > 0 && !req.State.HasSecrets()
	_, unfinished := req.State.GetOk(unfinishedKey)
	hasChanges := len(detailed) > 0 || becameSecret || unfinished
	return p.DiffResponse{HasChanges: hasChanges, DetailedDiff: detailed, DeleteBeforeReplace: true}, err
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
	if _, refused := errors.AsType[Refusal](err); refused {
		return p.UpdateResponse{}, err
	}

	// The state may keep values from earlier secret inputs, so once it is secret it stays secret.
	response := p.UpdateResponse{Properties: outputs(state, holdsSecrets(req.Inputs) || step.SecretState)}
	if err = Redact(step.Report, err); err != nil && !req.DryRun {
		response.Properties = response.Properties.Set(unfinishedKey, property.New(true))
		response.PartialState = &p.InitializationFailed{Reasons: []string{err.Error()}}
	}
	return response, err
}

func outputs[S any](state S, secret bool) property.Map {
	encoded := input.Encode(state)
	for name, value := range encoded.All {
		encoded = encoded.Set(name, value.WithSecret(secret || value.Secret()))
	}
	return encoded
}

// Read returns the state unchanged. These resources store earlier decisions, which a refresh must not erase whatever
// has happened in the cloud. Diff detects drift instead, on every run.
func (server[I, S]) Read(_ context.Context, req p.ReadRequest) (p.ReadResponse, error) {
	return p.ReadResponse{ID: req.ID, Properties: req.Properties, Inputs: req.Inputs}, nil
}

func (s server[I, S]) Delete(ctx context.Context, req p.DeleteRequest) error {
	step, err := s.step(req.Urn, req.OldInputs, req.OldInputs, req.Properties)
	if err != nil {
		return err
	}
	defer show(ctx, step.Report)
	_, step.InProgram = s.run.Connections.Get(s.resource.Owner(step))
	return s.withAnyToken(step, func(step Step[I, S]) error { return s.resource.Delete(ctx, step) })
}

func show(ctx context.Context, report *input.Report) {
	for _, warning := range report.Warnings {
		p.GetLogger(ctx).Warning(warning)
	}
	for _, note := range report.Notes {
		p.GetLogger(ctx).Info(note)
	}
}

func holdsSecrets(inputs property.Map) bool {
	return inputs.Delete(ConnectionKey).HasSecrets()
}

func reveal(state property.Map) property.Map {
	for name, value := range state.All {
		state = state.Set(name, value.WithSecret(false))
	}
	return state
}

// Redact hides the report's secrets in err, which may be nil.
func Redact(report *input.Report, err error) error {
	if err == nil {
		return nil
	}
	return errors.New(report.Redact(err.Error()))
}
