// Package run holds everything that passes between the engine's calls to the plugin. The engine starts a plugin process
// for each preview and each update, so nothing here outlives a run.
//
// The engine may make its calls in any order, so a missing entry may only mean that its component has not been
// constructed yet. The deletions at the end of a run are the exception: by then every component is constructed.
package run

import (
	"sync/atomic"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/record"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/stack"
)

// A Run is what the components and internal resources of one preview or update share.
type Run struct {
	// Projects has one client for each connection, so that all components share its cache and its rate limit.
	Projects *cloud.Projects
	// IsPreview is set by every component, because a resource cannot tell by itself: Diff is not told, and during an
	// update the engine calls the steps that it skips as previews.
	IsPreview atomic.Bool
	// State reads the stack's state once for all. Only a component can ask the engine for it, and each answer holds the
	// whole stack.
	State stack.Reader
	// Secrets hides the secret inputs of all components, because one component's message may name another's target.
	Secrets input.Redactor

	// Planners is keyed by the URN of a component's record. The engine gives the stored record only to that resource,
	// so the plan is made during its step, and the component then gets the plan from here.
	Planners Table[resource.URN, *Planner]
	// Announcements is keyed by load balancer ID. A wait or a NodeTarget knows only that ID, and must judge the load
	// balancer as the run will leave it.
	Announcements Table[int64, Announcement]
	// Unbuilt is keyed by the URN of a load balancer's component, in a preview that does not know its ID yet. It lets
	// a NodeGroup refuse in the first preview what that load balancer will have no room for, or could not reach.
	Unbuilt Table[resource.URN, Unbuilt]
	// Connections is keyed by owner label. The engine calls Delete with the stored API token, so this is how a deletion
	// finds the program's current one.
	Connections Table[string, *cloud.Project]
	// DetachedForSubnetReplacement has, by owner label, the state of each private address whose subnet is being
	// replaced. The engine deletes the address first without saying why, and creates the next one without the old
	// state, so the steps pass that state on here.
	DetachedForSubnetReplacement Table[string, record.Address]
	// NameOwners has the owner label of the component that declares each DNS name. The deletions at the end of a run
	// must not take away a name that another component wants.
	NameOwners Table[string, string]
	// Nodes has what this run has done to NodeTargets, which Hetzner does not show yet.
	Nodes Nodes
	// Rolls is keyed by a NodeGroup's owner label. The engine gives a deletion only the stored inputs, so this is how
	// the group's internal resources follow the inputs of this run.
	Rolls Table[string, Roll]

	// The claims keep two components of a stack from declaring the same thing. Asking Hetzner would not show that: in a
	// preview neither has created it yet, and in an update one of them would fail halfway.
	LoadBalancerNames, ServerNames, Hostnames Claims[Name]
	// Adoptions is keyed by the ID of the load balancer to adopt.
	Adoptions Claims[int64]
	// OldRecordSets are the DNS record sets that state formats 1 and 2 hold as hcloud resources. Only one component may
	// keep each in the state.
	OldRecordSets Claims[spec.Part]
	Addresses     AddressClaims
}

// New returns a run in which nothing has happened.
func New(projects *cloud.Projects) *Run {
	return &Run{Projects: projects, Secrets: input.NewRedactor()}
}

// A Name is a name together with its Hetzner project, since equal names in different projects do not conflict.
type Name struct {
	project *cloud.Project
	name    string
}

// NameIn returns a name within a project.
func NameIn(project *cloud.Project, name string) Name { return Name{project, name} }
