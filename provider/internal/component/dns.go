package component

import (
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/dns"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/plan"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// namesOf returns the DNS names that a component manages. It has none without dnsZone.
func namesOf(s *spec.Spec, owner input.Field[string], planned plan.DNS) dns.Names {
	if !s.DNSZone.Set {
		return dns.Names{Owner: owner}
	}
	// The zone goes by its name, so that giving the same one by ID instead is no change.
	zone := s.DNSZone.Value
	if planned.Zone != nil {
		zone = planned.Zone.Name
	}
	_, isID := spec.ParseID(zone)
	return dns.Names{
		Owner:     owner,
		Zone:      input.Of(zone, s.DNSZone.Mark, input.Mark{Unknown: isID}),
		Hostnames: input.Of(s.Hostnames()),
	}
}

func publisherInputs(s *spec.Spec, names dns.Names, planned plan.DNS, members []*builder) dns.PublisherInputs {
	in := dns.PublisherInputs{
		Names: names, TTL: s.DNSTTL, Overwrite: s.OverwriteDNS,
		Wait: s.WaitForHealthy.Value, EveryPort: s.WaitForHealthy.Set,
		FormerAddresses: input.Of(planned.Addresses), Lost: input.Of(planned.Lost),
	}
	for _, member := range members {
		in.FormerAddresses.Secret = in.FormerAddresses.Secret || member.secretRecord || member.deployed.PrivateIP.Secret
		if member.standby {
			continue
		}
		if s.PrivateHostname.Set {
			in.PrivateName = s.PrivateHostname
			in.PrivateAddresses = input.Of(append(in.PrivateAddresses.Value, member.outputs.PrivateIP))
		}
		in.LoadBalancerIDs = input.Of(append(in.LoadBalancerIDs.Value, member.lbID))
		in.Addresses = input.Of(append(in.Addresses.Value, member.spec.Addresses(member.outputs)...))
	}
	return in
}

// addWithdrawals gives a [dns.Withdrawal] to each member of a pool, and to a load balancer that has or had names.
// The engine deletes that just before the load balancer, so it must stay in the state as long as the load balancer.
func (c *component) addWithdrawals(publisher dns.PublisherInputs, members []*builder) error {
	for _, member := range members {
		suffix := strings.TrimPrefix(member.name, c.name) + "-drain"
		if member.component == c && !publisher.Names.Zone.Set && c.state.Child(c.urns(), "DnsDrain", suffix).URN == "" {
			continue
		}
		at := member.deployed
		inputs := c.withConnection(dns.WithdrawalInputs{
			Names: publisher.Names, TTL: publisher.TTL, LoadBalancerID: member.lbID,
			Addresses: input.Of([]input.Field[string]{at.IPv4, at.IPv6, at.PrivateIP}),
		})
		ch := c.newChild(suffix, &child{})
		if err := c.addInternal(dns.WithdrawalToken, ch, inputs, member.afterChildren()); err != nil {
			return err
		}
	}
	return nil
}

func (c *component) addNames(names dns.Names) error {
	// Under --replace, an old name must go before the publisher looks, or it would take the records with it for good.
	options := pulumi.Composite(c.afterChildren(), pulumi.DeleteBeforeReplace(true))
	for i, hostname := range names.Hostnames.Value {
		one := dns.Names{Owner: names.Owner, Zone: names.Zone, Hostnames: input.Of([]input.Field[string]{hostname})}
		key := childKey(spec.Digest(hostname.Value+" "+names.Zone.Value), input.Join(hostname.Mark, names.Zone.Mark), i)
		ch := c.newChild("-name-"+key, &child{})
		if err := c.addInternal(dns.NameToken, ch, c.withConnection(one), options); err != nil {
			return err
		}
	}
	return c.awaitChildren()
}

// addPublisher holds up the outputs until the records are written. If a name has records already, the publisher may
// wait for healthy targets before it changes them, so the outputs go ahead.
func (c *component) addPublisher(in dns.PublisherInputs) error {
	if !in.Names.Zone.Set {
		return nil
	}
	inUse := func() bool {
		sets := spec.RecordSets(in.Names.Hostnames.Value, in.Names.Zone.Value)
		return slices.ContainsFunc(sets, func(part spec.Part) bool {
			set, _ := c.project.RecordSet(c.ctx.Context(), part) // The publisher reports an error.
			return set != nil
		})
	}
	return c.registerLast(dns.PublisherToken, "-dns", c.withConnection(in), inUse)
}
