package spec

import (
	"reflect"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
)

const maxLocations = 10

var locationShape = matching(`^[a-z0-9-]{1,32}$`, "is not a Hetzner location. Use a name such as fsn1.")

// locationName is stricter than the rule for the location input, because a location becomes part of a member's name.
func locationName(text string) (string, error) { return locationShape(strings.ToLower(text)) }

// PoolArgs are the inputs that a ClusterLoadBalancerPool has beside those of a ClusterLoadBalancer.
type PoolArgs struct {
	// The Hetzner locations, such as `fsn1`, in any order. Each gets a load balancer called `<name>-<location>`. At
	// most 10.
	Locations input.List[string] `pulumi:"locations" required:"true"`
	// Entries of `locations` that keep their load balancer and its addresses, but are left out of DNS. No run waits for
	// them to be healthy.
	StandbyLocations input.List[string] `pulumi:"standbyLocations"`
}

// PoolOutputs are the outputs of a ClusterLoadBalancerPool.
type PoolOutputs struct {
	// The URL for clients. Without `hostname`, it is the URL of the alphabetically first location that is not on
	// standby.
	Endpoint input.Field[string] `pulumi:"endpoint"`
	// The URL for the cluster's own nodes. It is like `endpoint`, but its host is `privateHostname` or a private
	// address. Set `privateHostname` to keep it the same when `locations` changes. Empty without a subnet.
	PrivateEndpoint input.Field[string] `pulumi:"privateEndpoint"`
	// The URL at which new nodes join the cluster. Its port is 9345 for rke2, 9443 for k0s, and otherwise that of the
	// API. Its host is that of `privateEndpoint`, or that of `endpoint` if there is no subnet. Empty for the role
	// `ingress`.
	JoinEndpoint input.Field[string] `pulumi:"joinEndpoint"`
	// The network's ID, for the cloud controller's `HCLOUD_NETWORK`. Empty without a subnet.
	NetworkID input.Field[string] `pulumi:"networkId"`
	// Every name of the pool and every address of its load balancers. It changes with `locations`.
	CertSans input.Field[[]string] `pulumi:"certSans"`
	// The load balancers' IDs in Hetzner, by location.
	LoadBalancerIDs input.Field[map[string]string] `pulumi:"loadBalancerIds"`
	// The public IPv4 addresses, by location. They are empty while `publicInterface` is false.
	IPv4s input.Field[map[string]string] `pulumi:"ipv4s"`
	// The public IPv6 addresses, by location. They are empty while `publicInterface` is false.
	IPv6s input.Field[map[string]string] `pulumi:"ipv6s"`
	// The private addresses, by location. They are empty without a subnet.
	PrivateIPs input.Field[map[string]string] `pulumi:"privateIps"`
}

// A Pool is a parsed ClusterLoadBalancerPool. Its Spec holds the inputs that the members share, and the pool's DNS
// names.
type Pool struct {
	*Spec
	PoolArgs
	common property.Map
}

// ParsePool decodes and validates a pool's inputs. It sorts the locations alphabetically.
func ParsePool(inputs property.Map) (*Pool, *input.Report) {
	common, given := inputs, property.Map{}
	for _, key := range []string{"locations", "standbyLocations"} {
		common, given = common.Delete(key), given.Set(key, inputs.Get(key))
	}
	own, ownReport := input.Decode[PoolArgs](given)
	c := cleaner{ownReport}
	c.texts(&own.Locations, maxLocations, locationName)
	if sortSet(&own.Locations); len(own.Locations.Value) == 0 && !own.Locations.Unknown {
		c.Reject(&own.Locations.Meta, `is empty. Give at least one location, such as ["fsn1"].`)
	}
	own.cleanStandby(c)
	for field := range reflect.TypeFor[Args]().Fields() {
		if name := field.Tag.Get("pulumi"); field.Tag.Get("pool") == "no" && !common.Get(name).IsNull() {
			c.Reject(&input.Meta{Path: name}, "belongs to a single load balancer, so a pool does not have it. "+
				"Remove it, or use a ClusterLoadBalancer.")
			common = common.Delete(name)
		}
	}

	s, report := Parse(common, nil)
	// Drop the warning that dnsTtl has no effect without dnsZone. A pool always waits that long before it deletes a
	// member.
	aboutTTL := func(warning string) bool { return strings.HasPrefix(warning, "dnsTtl: ") }
	report.Warnings = slices.DeleteFunc(report.Warnings, aboutTTL)
	if locations := input.Flatten(own.Locations); locations.Secret {
		report.Conceal(strings.Join(locations.Value, " "))
	}
	report.Merge(ownReport)
	return &Pool{s, own, common}, report
}

func (a *PoolArgs) cleanStandby(c cleaner) {
	c.texts(&a.StandbyLocations, maxLocations, locationName)
	locations := input.Flatten(a.Locations)
	if locations.Unknown {
		return
	}
	for _, standby := range a.StandbyLocations.Value {
		if standby.Known() && !slices.Contains(locations.Value, standby.Value) {
			c.Refuse(standby.Meta, "%s is not among locations (%s). Add it there, or remove it here.",
				standby.Value, input.Enumerate(locations.Value))
		}
	}
	if !slices.ContainsFunc(locations.Value, func(location string) bool { return !a.OnStandby(location) }) {
		c.Reject(&a.StandbyLocations.Meta, "has every one of locations (%s), which leaves none to serve. "+
			"Add a location, or take one off standby.", input.Enumerate(locations.Value))
		a.StandbyLocations.Value = nil
	}
}

// OnStandby reports whether a location is known to be left out of DNS.
func (a *PoolArgs) OnStandby(location string) bool {
	matches := func(standby input.Field[string]) bool { return Is(standby, location) }
	return slices.ContainsFunc(a.StandbyLocations.Value, matches)
}

// Member returns the inputs of the pool's load balancer in one location. They leave out the inputs for DNS records,
// which the pool manages itself.
func (p *Pool) Member(location input.Field[string]) property.Map {
	memberName := input.Of(p.Name.Value+"-"+location.Value, p.Name.Mark, location.Mark)
	member := input.Encode(Args{Location: location, Name: memberName})
	for name, value := range p.common.Delete("name", "dnsZone", "dnsTtl", "overwriteDns", "adoptFrom").All {
		member = member.Set(name, value)
	}
	if p.OnStandby(location.Value) {
		return member.Set("waitForHealthy", property.New(input.Encode(WaitForHealthy{MinTargets: input.Of(0)})))
	}
	return member
}

// Outputs returns the pool's outputs from those of its members, which are in the order of its locations.
func (p *Pool) Outputs(members []Outputs) PoolOutputs {
	byLocation := func(pick func(Outputs) input.Field[string]) input.Field[map[string]string] {
		values := input.Of(map[string]string{})
		for i, location := range p.Locations.Value {
			value := pick(members[i])
			values.Value[location.Value] = value.Value
			values.Mark = input.Join(values.Mark, location.Mark, value.Mark)
		}
		return values
	}
	var addresses []input.Field[string]
	for _, member := range members {
		addresses = append(addresses, nonEmpty(member.IPv4, member.IPv6, member.PrivateIP)...)
	}
	active := func(location input.Field[string]) bool { return !p.OnStandby(location.Value) }
	first := members[slices.IndexFunc(p.Locations.Value, active)]
	certSans := p.certSans(addresses)
	certSans.Unknown = certSans.Unknown || input.Flatten(p.Locations).Unknown
	return PoolOutputs{
		Endpoint:        first.Endpoint,
		PrivateEndpoint: first.PrivateEndpoint,
		JoinEndpoint:    first.JoinEndpoint,
		NetworkID:       first.NetworkID,
		CertSans:        certSans,
		LoadBalancerIDs: byLocation(func(o Outputs) input.Field[string] { return o.LoadBalancerID }),
		IPv4s:           byLocation(func(o Outputs) input.Field[string] { return o.IPv4 }),
		IPv6s:           byLocation(func(o Outputs) input.Field[string] { return o.IPv6 }),
		PrivateIPs:      byLocation(func(o Outputs) input.Field[string] { return o.PrivateIP }),
	}
}
