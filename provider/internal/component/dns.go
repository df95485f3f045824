package component

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/dns"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/preflight"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

func publisherInputs(s *spec.Spec, owner input.Field[string], plan preflight.DNSPlan, members []*builder) dns.PublisherInputs {
	in := dns.PublisherInputs{
		Names: dns.Names{Owner: owner}, TTL: s.DNSTTL, Overwrite: s.OverwriteDNS, Wait: s.WaitForHealthy.Value, EveryPort: s.WaitForHealthy.Set,
		FormerAddresses: input.Of(plan.Addresses), Lost: input.Of(plan.Lost),
	}
	if s.DNSZone.Set {
		// The zone goes by its name, so that giving the same one by ID instead is no change.
		zone := cmp.Or(plan.Zone, s.DNSZone.Value)
		_, isID := spec.ParseID(zone)
		in.Names.Zone, in.Names.Hostnames = input.Of(zone, s.DNSZone.Mark, input.Mark{Unknown: isID}), input.Of(s.Hostnames())
	}
	for _, member := range members {
		in.FormerAddresses.Secret = in.FormerAddresses.Secret || member.secretMemory || member.deployed.PrivateIP.Secret
		if member.standby {
			continue
		}
		if s.PrivateHostname.Set {
			in.PrivateName, in.PrivateAddresses = s.PrivateHostname, input.Of(append(in.PrivateAddresses.Value, member.outputs.PrivateIP))
		}
		in.LoadBalancerIDs = input.Of(append(in.LoadBalancerIDs.Value, member.lbID))
		in.Addresses = input.Of(append(in.Addresses.Value, member.spec.Addresses(member.outputs)...))
	}
	return in
}

// addDrains gives one to each member of a pool, and to a load balancer that has or had names. Its deletion means that the load balancer goes.
func (f *frame) addDrains(publisher dns.PublisherInputs, members []*builder) error {
	for _, member := range members {
		suffix := strings.TrimPrefix(member.name, f.name) + "-drain"
		if member.frame == f && !publisher.Names.Zone.Set && f.state.Child(f.urns(), "DnsDrain", suffix).URN == "" {
			continue
		}
		drain := dns.DrainInputs{Names: publisher.Names, TTL: publisher.TTL, LoadBalancerID: member.lbID}
		drain.Addresses = input.Of([]input.Field[string]{member.deployed.IPv4, member.deployed.IPv6, member.deployed.PrivateIP})
		if err := f.addInternal(dns.DrainToken, f.newChild(suffix, &child{}), f.withConnection(drain), member.afterChildren()); err != nil {
			return err
		}
	}
	return nil
}

func (f *frame) addNames(names dns.Names) error {
	// Under --replace, an old name must go before the publisher looks, or it would take the records with it for good.
	options := pulumi.Composite(f.afterChildren(), pulumi.DeleteBeforeReplace(true))
	for i, hostname := range names.Hostnames.Value {
		one := dns.Names{Owner: names.Owner, Zone: names.Zone, Hostnames: input.Of([]input.Field[string]{hostname})}
		key := childKey(spec.Digest(hostname.Value+" "+names.Zone.Value), input.Join(hostname.Mark, names.Zone.Mark), i)
		if err := f.addInternal(dns.NameToken, f.newChild("-name-"+key, &child{}), f.withConnection(one), options); err != nil {
			return err
		}
	}
	return f.awaitChildren()
}

// addPublisher holds up the outputs until the records are written, unless a name has records already: the publisher may then wait for health.
func (f *frame) addPublisher(in dns.PublisherInputs) error {
	if !in.Names.Zone.Set {
		return nil
	}
	inUse := func() bool {
		return slices.ContainsFunc(spec.RecordSets(in.Names.Hostnames.Value, in.Names.Zone.Value), func(part spec.Part) bool {
			set, _ := f.project.RecordSet(f.ctx.Context(), part) // The publisher reports an error.
			return set != nil
		})
	}
	return f.registerLast(dns.PublisherToken, "-dns", f.withConnection(in), inUse)
}
