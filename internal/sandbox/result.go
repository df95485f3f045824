package sandbox

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/urn"
)

// Unknown stands in a preview's steps for a value that only `up` will know.
const Unknown = "04da6b54-80e4-46f7-96ec-b56ff0331ba9"

// Result is what a command did.
type Result struct {
	Output string // Standard output and error, without colour.
	Err    error  // It includes Output.

	// These come from the engine's event log, in its order.
	Steps       []Step
	Diagnostics []Diagnostic
}

// Step is what the engine did, or plans to do, to one resource.
type Step struct {
	Op         string // Such as same, create, update, replace or delete.
	URN        string
	Type, Name string
	Old, New   map[string]any // The inputs before and after; nil where the resource is absent.
	Outputs    map[string]any // Nil unless the step finished.
}

func (s Step) String() string { return s.Op + " " + s.Type + " " + s.Name }

// Diagnostic is a message from the engine or a plugin. Debug messages are left out.
type Diagnostic struct {
	Severity string // info, info#err, warning or error.
	URN      string // Empty if it concerns no resource.
	Message  string
}

// Changes returns the steps that create, alter or remove something.
func (r Result) Changes() []Step {
	return slices.DeleteFunc(slices.Clone(r.Steps), func(s Step) bool {
		// The engine's own provider comes and goes with the questions that a run asks it. Pulumi neither shows nor counts that.
		return s.Op == "same" || s.Op == "read" || s.Op == "refresh" || s.Type == "pulumi:providers:pulumi"
	})
}

// StepsOf returns the steps of one resource type.
func (r Result) StepsOf(resourceType string) []Step {
	return slices.DeleteFunc(slices.Clone(r.Steps), func(s Step) bool { return s.Type != resourceType })
}

// Messages returns the diagnostics of one severity.
func (r Result) Messages(severity string) []string {
	var messages []string
	for _, d := range r.Diagnostics {
		if d.Severity == severity {
			messages = append(messages, d.Message)
		}
	}
	return messages
}

func (r *Result) readEvents(path string) error {
	log, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) && r.Err != nil {
		return nil // The command failed before the engine started.
	}
	if err != nil {
		return err
	}
	for line := range bytes.Lines(log) {
		if !bytes.HasSuffix(line, []byte("\n")) {
			break // The command was killed in mid-line.
		}
		var event apitype.EngineEvent
		if err := json.Unmarshal(line, &event); err != nil {
			return fmt.Errorf("reading the event log: %w", err)
		}
		r.record(event)
	}
	return nil
}

func (r *Result) record(event apitype.EngineEvent) {
	switch {
	case event.ResourcePreEvent != nil:
		r.Steps = append(r.Steps, newStep(event.ResourcePreEvent.Metadata))
	case event.ResOutputsEvent != nil:
		r.finishStep(event.ResOutputsEvent.Metadata)
	case event.DiagnosticEvent != nil && event.DiagnosticEvent.Severity != "debug":
		d := event.DiagnosticEvent
		r.Diagnostics = append(r.Diagnostics, Diagnostic{Severity: d.Severity, URN: d.URN, Message: strings.TrimSpace(d.Message)})
	}
}

func newStep(m apitype.StepEventMetadata) Step {
	step := Step{Op: string(m.Op), URN: m.URN, Type: m.Type, Name: urn.URN(m.URN).Name()}
	if m.Old != nil {
		step.Old = m.Old.Inputs
	}
	if m.New != nil {
		step.New = m.New.Inputs
	}
	return step
}

// finishStep gives a resource's latest step its outputs.
func (r *Result) finishStep(m apitype.StepEventMetadata) {
	for i, step := range slices.Backward(r.Steps) {
		if step.URN == m.URN && m.New != nil {
			r.Steps[i].Outputs = m.New.Outputs
			return
		}
	}
}
