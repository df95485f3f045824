package component

import (
	"errors"

	"github.com/pulumi/pulumi-hcloud/sdk/go/hcloud"
	"github.com/pulumi/pulumi/sdk/v3/go/property"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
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
	// standby is true of a pool's member that is left out of DNS.
	standby bool
	trials  trials

	// What later children need of earlier ones.
	record       pulumi.Resource
	certificates map[string]*hcloud.ManagedCertificate
	lb           *hcloud.LoadBalancer
	lbID         input.Field[string]
	address      addressResource
	// These are known once the load balancer is built.
	deployed spec.Deployed
	outputs  spec.Outputs
	change   cloud.Change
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
	return input.Encode(b.outputs), f.finish(b.spec, b.owner(), b.plan.DNS, b)
}

// build registers the load balancer and its parts.
func (b *builder) build() error {
	// The engine makes the children of one stage side by side, each as soon as what it refers to exists.
	for _, stage := range [][]func() error{
		{b.addCertificates},
		{b.addLoadBalancer},
		{b.addLock},
		{b.addAddress, b.addServices, b.addReverseDNS, b.addTargets, b.addAttachment},
	} {
		if err := inOrder(append(stage, b.awaitChildren)...); err != nil {
			return err
		}
	}
	if b.trials.failed { // Under --continue-on-error, a pool would go on to its next member.
		return errPartFailed
	}
	b.warnOfMissingParts()

	ipv4, ipv4Err := await[string](b.ctx, b.lb.Ipv4)
	ipv6, ipv6Err := await[string](b.ctx, b.lb.Ipv6)
	privateIP, privateErr := await[string](b.ctx, b.address.IP)
	privateIP.Secret = b.spec.SubnetID.Secret || b.spec.PrivateIP.Secret
	b.deployed = spec.Deployed{ID: b.lbID, Location: b.location(), IPv4: ipv4, IPv6: ipv6, PrivateIP: privateIP}
	b.outputs, b.change = b.spec.Outputs(b.deployed), b.describeChange()
	b.announce()
	return errors.Join(ipv4Err, ipv6Err, privateErr)
}

func inOrder(steps ...func() error) error {
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

// warnOfMissingParts names what the state holds and Hetzner lacks. The address child puts targets back by itself.
func (b *builder) warnOfMissingParts() {
	missing := b.plan.Declared.Value.Without(b.plan.Live).Without(b.writtenParts())
	if missing = missing.Without(missing.Where(spec.Part.IsTarget)); len(missing) > 0 && b.plan.SurvivingLoadBalancer() != nil {
		b.warn("declared, and missing in Hetzner: %s. Run `pulumi up --refresh` to make what is missing.", input.Enumerate(missing))
	}
}

// finish registers the last children of one load balancer, or of a pool's. A destroy takes them in reverse: the guards
// may refuse, the names go, and the drains keep each load balancer until no name leads to it.
func (f *frame) finish(s *spec.Spec, owner input.Field[string], zone preflight.DNSPlan, members ...*builder) error {
	publisher := publisherInputs(s, owner, zone, members)
	if err := f.retainOldRecordSets(publisher); err != nil {
		return err
	}
	if err := f.addDrains(publisher, members); err != nil {
		return err
	}
	names := publisher.Names
	if err := f.addNames(names); err != nil {
		return err
	}
	for _, member := range members {
		member.change.Front = spec.Front{
			Owner: member.owner(), Component: owner, Zone: names.Zone, Hostnames: names.Hostnames, TTL: s.DNSTTL, Retained: f.resourceOptions().Retained,
		}
		member.announce()
		if err := member.addGuard(f.afterChildren()); err != nil {
			return err
		}
	}
	return f.addPublisher(publisher)
}

// owner is the label value that marks the component's cloud resources.
func (b *builder) owner() input.Field[string] {
	return input.Of(b.plan.Memory.Owner, input.Mark{Unknown: b.plan.Memory.Owner == ""})
}

// deletedWithLoadBalancer has a destroy skip a child, so that one which is refused leaves the load balancer whole.
//
// The option names the record, which a replacement leaves. For the load balancer itself, newer engines
// would mark the child as deleted before they know that the load balancer can be.
func (b *builder) deletedWithLoadBalancer() pulumi.ResourceOption {
	return pulumi.DeletedWith(b.record)
}

// remadeIfFailed replaces a child that Hetzner accepted and then failed to make. The hcloud provider keeps it in the state.
func (b *builder) remadeIfFailed(part spec.Part) pulumi.ResourceOption {
	if b.plan.Live.Has(part) {
		return pulumi.Composite()
	}
	return pulumi.ReplaceOnChanges([]string{"#initerror"})
}
