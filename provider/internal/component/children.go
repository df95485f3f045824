package component

import (
	"errors"
	"slices"

	"github.com/pulumi/pulumi-hcloud/sdk/go/hcloud"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// parts are the children that other children refer to.
type parts struct {
	hooks        hooks
	certificates map[string]*hcloud.ManagedCertificate
	lb           *hcloud.LoadBalancer
	lbID         input.Field[string]
	address      *addressChild
}

// build registers the children. The engine makes them as soon as what they refer to exists.
func (b *builder) build() (outputs spec.Outputs, err error) {
	var made parts
	steps := []func(*parts) error{
		b.registerHooks,
		b.managedCertificates,
		b.requireSuccess,
		b.loadBalancer,
		b.requireSuccess,
		b.address,
		b.attachment,
		b.services,
		b.targets,
		b.reverseDNS,
		b.records,
		b.requireSuccess,
	}
	for _, step := range steps {
		if err := step(&made); err != nil {
			return outputs, err
		}
	}

	ipv4, ipv4Err := await[string](b.ctx, made.lb.Ipv4)
	ipv6, ipv6Err := await[string](b.ctx, made.lb.Ipv6)
	privateIP, privateErr := await[string](b.ctx, made.address.IP)
	if err := errors.Join(ipv4Err, ipv6Err, privateErr); err != nil {
		return outputs, err
	}
	privateIP.Secret = b.spec.SubnetID.Secret || b.spec.PrivateIP.Secret
	outputs = b.spec.Outputs(spec.Deployed{ID: made.lbID, Location: b.location(), IPv4: ipv4, IPv6: ipv6, PrivateIP: privateIP})
	return outputs, b.guard(&made, privateIP)
}

// requireSuccess ends a run with --continue-on-error in which a child has failed. The engine would
// skip the guard and still delete the old targets, which also leaves a state that it refuses to load.
func (b *builder) requireSuccess(*parts) error {
	var present []pulumi.Resource
	for _, child := range b.children {
		id, err := await[pulumi.ID](b.ctx, child.(pulumi.CustomResource).ID())
		if err != nil {
			return err
		}
		// A guard that depended on a new child that --exclude leaves out would spoil the state too.
		if id.Value != "" || b.ctx.DryRun() {
			present = append(present, child)
		}
	}
	b.children = present
	for range b.underway.Range {
		return errors.New("a part of the load balancer could not be made, so the run stops before it deletes anything old")
	}
	return nil
}

// add notes a child that has been registered.
func (b *builder) add(child pulumi.Resource, err error) error {
	b.children = append(b.children, child)
	return err
}

// owner is the label value that marks the component's cloud resources.
func (b *builder) owner() input.Field[string] {
	return input.Of(b.memory.Owner, input.Mark{Unknown: b.memory.Owner == ""})
}

func (b *builder) ownerLabel() pulumi.StringMap {
	return pulumi.StringMap{spec.OwnerLabel: text(b.owner())}
}

// remadeIfMissing replaces a child whose name a failed run removed without recording that.
func (b *builder) remadeIfMissing(name spec.Name) pulumi.ResourceOption {
	// A name that is not known yet has no attempts, and the engine refuses to replace what is protected.
	if !slices.Contains(b.spec.Names(b.findings.Zone), name) || isSet(b.request.Protect) {
		return pulumi.Composite()
	}
	return pulumi.ReplacementTrigger(pulumi.Int(b.memory.Attempts.RunOf(name)))
}

func after(resources ...pulumi.Resource) pulumi.ResourceOption { return pulumi.DependsOn(resources) }
