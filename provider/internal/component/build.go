package component

import (
	"errors"

	"github.com/pulumi/pulumi-hcloud/sdk/go/hcloud"
	"github.com/pulumi/pulumi/sdk/v3/go/property"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/dns"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/plan"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// A builder is one ClusterLoadBalancer under construction.
type builder struct {
	*component
	plan plan.Plan
	spec *spec.Spec
	// secretRecord is true if the record may hold what is left of a secret input.
	secretRecord bool
	// pool is nil unless the load balancer is a member of one.
	pool *pulumi.ResourceState
	// standby is true of a pool's member that is left out of DNS.
	standby bool
	trials  trials
	// names and dnsTTL are the component's own, or those of its pool.
	names  dns.Names
	dnsTTL input.Field[int]

	// What later children need of earlier ones.
	record       pulumi.Resource
	certificates map[string]*hcloud.ManagedCertificate
	lb           *hcloud.LoadBalancer
	lbID         input.Field[string]
	address      addressResource
	// These are known once the load balancer is built.
	deployed spec.Deployed
	outputs  spec.Outputs
}

// constructOne constructs a ClusterLoadBalancer.
func constructOne(c *component) (property.Map, error) {
	b := &builder{component: c}
	_, report := spec.Parse(c.request.Inputs, nil)
	if err := c.begin(report); err != nil {
		return property.Map{}, err
	}
	if err := b.makePlan(); err != nil {
		return property.Map{}, err
	}
	if err := b.show(b.report); err != nil {
		return property.Map{}, err
	}
	b.names, b.dnsTTL = namesOf(b.spec, b.owner(), b.plan.DNS), b.spec.DNSTTL
	if err := b.build(); err != nil {
		return property.Map{}, err
	}
	return input.Encode(b.outputs), c.finish(b.spec, b.names, b.plan.DNS, b)
}

// build registers the load balancer and its parts.
func (b *builder) build() error {
	// The engine makes the children of one stage side by side, each as soon as what it refers to exists.
	for _, stage := range [][]func() error{
		{b.tryBeforeReplacement, b.addCertificates},
		{b.addLoadBalancer},
		{b.announce, b.addLock},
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
	b.outputs = b.spec.Outputs(b.deployed)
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
	missing := b.plan.Declared.Value.Without(b.plan.Existing).Without(b.writtenParts())
	missing = missing.Without(missing.Where(spec.Part.IsTarget))
	if len(missing) > 0 && b.plan.SurvivingLoadBalancer() != nil {
		b.warn("declared, and missing in Hetzner: %s. Run `pulumi up --refresh` to make what is missing.",
			input.Enumerate(missing))
	}
}

// finish registers the last children of one load balancer, or of a pool. A destroy deletes them in reverse order: the
// guards may refuse, the DNS names go, and the withdrawals keep each load balancer until no name leads to it.
func (c *component) finish(s *spec.Spec, names dns.Names, planned plan.DNS, members ...*builder) error {
	for _, hostname := range input.Flatten(names.Hostnames).Value {
		c.run.NameOwners.Put(hostname, names.Owner.Value)
	}
	publisher := publisherInputs(s, names, planned, members)
	if err := c.retainOldRecordSets(publisher); err != nil {
		return err
	}
	if err := c.addWithdrawals(publisher, members); err != nil {
		return err
	}
	if err := c.addNames(names); err != nil {
		return err
	}
	for _, member := range members {
		if err := member.addGuard(c.afterChildren()); err != nil {
			return err
		}
	}
	return c.addPublisher(publisher)
}

// owner is the label value that marks the component's cloud resources.
func (b *builder) owner() input.Field[string] {
	return input.Of(b.plan.Record.Owner, input.Mark{Unknown: b.plan.Record.Owner == ""})
}

// deletedWithLoadBalancer has a destroy skip a child, so that one which is refused leaves the load balancer whole.
//
// The option names the record, which only a destroy deletes. If it named the load balancer, then in a replacement the
// engine would drop the child from the state before it knows whether the load balancer can be deleted.
func (b *builder) deletedWithLoadBalancer() pulumi.ResourceOption {
	return pulumi.DeletedWith(b.record)
}

// remadeIfFailed replaces a child that Hetzner accepted and then failed to make. The hcloud provider keeps such a
// resource in the state, and would otherwise try to update it.
func (b *builder) remadeIfFailed(part spec.Part) pulumi.ResourceOption {
	if b.plan.Existing.Has(part) {
		return pulumi.Composite()
	}
	return pulumi.ReplaceOnChanges([]string{"#initerror"})
}
