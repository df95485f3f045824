package component

import (
	"cmp"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/identity"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/plan"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/preflight"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/record"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/recorder"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/run"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// begin takes the report on the inputs alone, and connects. It fails if there is no use in looking at the cloud.
func (c *component) begin(report *input.Report) error {
	c.report = report
	c.run.Secrets.Include(report.Redactor)
	// A preview passes over malformed values as unknown, and goes on to find the other problems too.
	if report.Malformed && !c.ctx.DryRun() {
		return report.Err()
	}
	if err := c.connect(); err != nil {
		report.Refuse(input.Meta{}, "%s.", err)
		return c.show(report)
	}
	return nil
}

// planRequest describes the component to the packages plan and preflight.
func (c *component) planRequest() plan.Request {
	fromStack := func(name string) bool { return len(c.request.Inputs.Get(name).Dependencies()) > 0 }
	return plan.Request{
		Project: c.project, Inputs: c.request.Inputs, Options: c.resourceOptions(), URNs: c.urns(), State: c.state,
		Preview:             c.ctx.DryRun(),
		DependenciesPending: c.zoneFromStack || c.ctx.DryRun() && len(c.request.Dependencies) > 0,
		SubnetFromStack:     fromStack("subnetId") || fromStack("network"),
		ZoneFromStack:       c.zoneFromStack,
		NetworkFromStack:    c.ctx.DryRun() && fromStack("network"),
	}
}

// makePlan registers the record. It sets b.plan, and b.report with every reason why the plan would not work.
//
// The plan needs the record that the last run has stored, and only the record's own resource is given that. So the
// plan is made during that resource's step, through a [run.Planner], and stored before anything else is written.
func (b *builder) makePlan() error {
	if err := b.readState(false); err != nil {
		return err
	}
	ch, planner := b.newChild("-record", &child{}), b.newPlanner()
	b.run.Planners.Put(resource.CreateURN(ch.name, recorder.Token, b.urnOf(b.self), "", ""), planner)
	inputs := b.withConnection(recorder.Inputs{Declared: b.request.Inputs})
	stored, err := addStateful[recorder.State](b.component, recorder.Token, ch, inputs)
	if err != nil {
		return err
	}
	if b.state == nil && stored.Value.Record.Owner != "" && !ch.created.Load() {
		// The record has shown this preview that the stack has a state, which the first plan lacked.
		if err := b.readState(true); err != nil {
			return err
		}
		planner = b.newPlanner()
	}

	b.record, b.secretRecord = ch.resource, stored.Secret
	b.plan, b.report = planner.Plan(stored.Value.Record, stored.Secret)
	b.spec = b.plan.Spec
	if err := b.plan.Stored(b.ctx.Context(), b.project, stored.Value.Record); err != nil {
		return err
	}
	b.share(b.plan.Record.Owner)
	return b.checkProviderVersion()
}

func (b *builder) newPlanner() *run.Planner {
	request := b.planRequest()
	request.HadGuard = b.hadGuard()
	return &run.Planner{Make: func(stored record.Record, secret bool) (plan.Plan, *input.Report) {
		request.Record, request.SecretRecord = stored, secret
		if b.project == nil {
			planned, report := plan.WithoutAPI(request)
			report.Note(input.Meta{}, "the hcloud provider's token or endpoint is not known yet, "+
				"so the live checks wait for `pulumi up`.")
			return planned, report
		}
		planned, report, err := preflight.Run(b.ctx.Context(), b.run, request)
		if err != nil {
			report.Refuse(input.Meta{}, "%s.", err)
		}
		return planned, report
	}}
}

// addIdentity returns the owner label of a pool or a group. A stored label shows that the stack has a state to read.
func (c *component) addIdentity(token string) (input.Field[string], error) {
	ch := c.newChild("-identity", &child{})
	stored, err := addStateful[identity.State](c, token, ch, c.withConnection(struct{}{}))
	owner := stored.Value.Owner
	isStored := owner != "" && !ch.created.Load()
	c.share(owner)
	return input.Of(owner, input.Mark{Unknown: owner == ""}), cmp.Or(err, c.readState(isStored))
}

// share gives the rest of the run the component's secrets to hide, and its connection for the deletions.
func (c *component) share(owner string) {
	c.run.Secrets.Include(c.report.Redactor)
	if c.project != nil {
		c.run.Connections.Put(owner, c.project)
	}
}

// announce tells the waits and the NodeTargets what the run does to the load balancer, whose ID is known by now.
func (b *builder) announce() error {
	if !b.keepsLoadBalancer() && b.plan.SurvivingLoadBalancer() != nil {
		// The engine has replaced it for a reason of its own, such as --replace.
		b.plan.Replacing = append(b.plan.Replacing, spec.TheLoadBalancer)
	}
	if b.project != nil && b.lbID.Known() {
		announcement := run.Announcement{Plan: b.plan, Standby: b.standby, Parent: b.asParent()}
		b.run.Announcements.Put(spec.ID(b.lbID.Value), announcement)
	} else if b.project != nil {
		b.run.Unbuilt.Put(b.urnOf(b.self), run.Unbuilt{Plan: b.plan, Source: b.urnOf(cmp.Or(b.pool, b.self))})
	}
	return nil
}

func (b *builder) asParent() spec.ParentLoadBalancer {
	return spec.ParentLoadBalancer{
		Owner: b.owner(), Component: b.names.Owner, Zone: b.names.Zone, Hostnames: b.names.Hostnames,
		TTL: b.dnsTTL, Retained: b.resourceOptions().Retained,
	}
}
