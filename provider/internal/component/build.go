package component

import (
	"errors"

	api "github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/pulumi/pulumi-hcloud/sdk/go/hcloud"
	"github.com/pulumi/pulumi/sdk/v3/go/property"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/dns"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/preflight"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// A builder is one ClusterLoadBalancer under construction.
type builder struct {
	*frame
	plan preflight.Plan
	spec *spec.Spec
	// secretMemory is true if the record may hold what is left of a secret input.
	secretMemory bool

	// What later children need of earlier ones.
	certificates                          map[string]*hcloud.ManagedCertificate
	lb                                    *hcloud.LoadBalancer
	lbID                                  input.Field[string]
	addressed                             addressOutputs
	record, lbChild, lock, address, guard child
	deployed                              spec.Deployed
	outputs                               spec.Outputs
	// earlierParts were the component's before this run. They are set only if the run updates the record.
	earlierParts spec.Parts
	// swept are the leftovers that have been dealt with.
	swept spec.Parts
	// change is what the run does to the load balancer's traffic.
	change cloud.Change
	// siblings are the load balancers that come later in the component's pool, as they were before the run.
	siblings []*api.LoadBalancer
}

func constructOne(f *frame) (property.Map, error) {
	b := &builder{frame: f}
	_, report := spec.Parse(f.request.Inputs, nil)
	if err := f.begin(report); err != nil {
		return property.Map{}, err
	}
	if err := b.makePlan(); err != nil {
		return property.Map{}, err
	}
	if err := b.show(b.report); err != nil {
		return property.Map{}, err
	}
	if err := b.build(); err != nil {
		return property.Map{}, err
	}
	names := dns.Names{Owner: b.owner(), Zone: zoneByName(b.spec, b.plan.Zone), Hostnames: input.Of(b.plan.Published)}
	return input.Encode(b.outputs), f.finish(b.spec, names, b)
}

// build registers the children that come before the guard. The engine makes them as soon as what they refer to exists.
func (b *builder) build() error {
	for _, stage := range [][]func() error{
		{b.managedCertificates},
		{b.loadBalancer},
		{b.addLock},
		{b.privateAddress, func() error { return b.services(false) }, b.reverseDNS, b.targets, b.attachment},
		// A name points only at a load balancer that is whole, and no other failure leaves a record set unrecorded.
		{b.recordSets, func() error { return b.services(true) }},
	} {
		for _, register := range stage {
			if err := register(); err != nil {
				return err
			}
		}
		if err := b.requireSuccess(); err != nil {
			return err
		}
	}

	ipv4, ipv4Err := await[string](b.ctx, b.lb.Ipv4)
	ipv6, ipv6Err := await[string](b.ctx, b.lb.Ipv6)
	privateIP, privateErr := await[string](b.ctx, b.addressed.IP)
	if err := errors.Join(ipv4Err, ipv6Err, privateErr); err != nil {
		return err
	}
	privateIP.Secret = b.spec.SubnetID.Secret || b.spec.PrivateIP.Secret
	b.deployed = spec.Deployed{ID: b.lbID, Location: b.location(), IPv4: ipv4, IPv6: ipv6, PrivateIP: privateIP}
	b.outputs = b.spec.Outputs(b.deployed)
	return b.announceChange()
}

// owner is the label value that marks the component's cloud resources.
func (b *builder) owner() input.Field[string] {
	return input.Of(b.plan.Memory.Owner, input.Mark{Unknown: b.plan.Memory.Owner == ""})
}

func (b *builder) ownerLabel() pulumi.StringMap {
	return pulumi.StringMap{spec.OwnerLabel: text(b.owner())}
}

// skippedInDestroy leaves a child's deletion to the load balancer's, if that is enough for it. So it does for any
// child of a protected one in a run that makes something: that run may end before the guard covers the child.
//
// The option names the record, which a replacement leaves. For the load balancer itself, newer engines
// would mark the child as deleted before they know that the load balancer can be.
func (b *builder) skippedInDestroy(enough bool) pulumi.ResourceOption {
	if enough || spec.Is(b.spec.DeleteProtection, true) && b.plan.Memory.Ledger.Unfinished(b.plan.Declared.Value) {
		return pulumi.DeletedWith(b.record.resource)
	}
	return pulumi.Composite()
}

// remadeIfFailed replaces a child that Hetzner accepted and then failed to make. The hcloud provider keeps it in the state.
func (b *builder) remadeIfFailed(part spec.Part) pulumi.ResourceOption {
	if b.plan.Live.Has(part) {
		return pulumi.Composite()
	}
	return pulumi.ReplaceOnChanges([]string{"#initerror"})
}
