package record

import (
	"context"
	"crypto/rand"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/custom"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// Token is the resource's type.
const Token = "hcloudx:index:Record"

// Inputs are the component's own.
type Inputs struct {
	Declared property.Map `pulumi:"declared"`
	// Edits come from [Resource.Stamp].
	Edits Edits `pulumi:"edits"`
}

// State is the resource's one output.
type State struct {
	Memory Memory `pulumi:"memory"`
}

// Resource keeps a [Memory]. Until it is deleted, it only reads the cloud.
type Resource struct{ judges, edits, handovers sync.Map }

type step = custom.Step[Inputs, State]

// Consult makes the record with a URN store a new memory only if accept agrees, so that a refused
// run leaves no trace. accept is not called if there is nothing new.
func (r *Resource) Consult(urn resource.URN, accept func(Memory) bool) { r.judges.Store(urn, accept) }

// Changes reports a change only if there is something new to remember.
func (*Resource) Changes(ctx context.Context, step step) ([]string, error) {
	old := step.State.Memory
	next, err := remember(ctx, step)
	if err != nil {
		return nil, err
	}
	declaresMore := !next.Declared.Without(old.Declared).Empty()
	// Forgetting what is gone can wait, or the run after each removal would show a change.
	next.Declared, next.EverPorts = old.Declared, old.EverPorts
	if old.Owner == "" || declaresMore || !property.New(input.Encode(next)).Equals(property.New(input.Encode(old))) {
		return []string{"declared"}, nil
	}
	return nil, nil
}

// Apply remembers.
func (r *Resource) Apply(ctx context.Context, step step) (State, error) {
	memory, err := remember(ctx, step)
	if err != nil {
		return step.State, err
	}
	if memory.Owner == "" && !step.Preview {
		memory.Owner = strings.ToLower(rand.Text())
	}
	if accept, ok := r.judges.Load(step.URN); !ok || !accept.(func(Memory) bool)(memory) {
		return step.State, nil
	}
	return State{memory}, nil
}

func remember(ctx context.Context, step step) (Memory, error) {
	m := step.State.Memory
	if step.Project == nil {
		return m, nil
	}
	all, err := step.Project.LoadBalancers(ctx)
	if err != nil {
		return m, err
	}
	if m.Owner == "" {
		m.Strangers = nil
		for _, lb := range all {
			m.Strangers = append(m.Strangers, lb.ID)
		}
	}

	declared, _ := spec.Parse(step.Inputs.Declared, nil)
	if err := m.rememberAdoption(ctx, step.Project, all, declared.Adopt); err != nil {
		return m, err
	}

	s, _ := spec.Parse(step.Inputs.Declared, m.Adopted)
	lb := m.Find(all, s.Name.Value).LoadBalancer
	if m.Adopted != nil && (step.State.Memory.Adopted == nil || step.State.Memory.Adopted.ID != m.Adopted.ID) {
		// What was declared for another load balancer says nothing of this one's services and targets.
		m.Declared, m.EverPorts, m.Rebuilds = spec.Inventory{}, nil, nil
	}
	m.rememberDeclared(lb, s)
	if err := m.rememberAttempts(ctx, step.Project, lb, s); err != nil {
		return m, err
	}
	switch {
	case s.Location.Set:
		m.Location = s.Location.Value
	case lb != nil:
		m.Location = lb.Location.Name
	default:
		m.Location, err = decideLocation(ctx, step.Project, s, m.Location)
	}
	return m, err
}

func (m *Memory) rememberDeclared(lb *hcloud.LoadBalancer, s *spec.Spec) {
	m.Rebuilds = maps.Collect(maps.All(m.Rebuilds))
	m.EverPorts = slices.Compact(slices.Sorted(slices.Values(slices.Concat(m.EverPorts, m.Declared.Ports))))
	for _, service := range s.Listeners {
		if lb == nil || !service.ListenPort.Known() {
			continue
		}
		port := service.ListenPort.Value
		times, _ := m.Rebuilt(port)
		switch live := cloud.ServiceOn(lb, port); {
		case live == nil && slices.Contains(m.EverPorts, port):
			m.Rebuilds[strconv.Itoa(port)] = times + 1
		case len(s.Replacing(lb)) > 0, service.ChangesProtocol(live):
			m.Rebuilds[strconv.Itoa(port)] = times
		}
	}

	declared := s.Inventory().Value
	m.Declared = m.Retired(lb, s).With(declared)
	m.Additions = m.Additions.Then(declared.Without(spec.InventoryOf(lb)), m.Declared)
}
