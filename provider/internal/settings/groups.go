package settings

import "slices"

// A Group holds settings that the same inputs of the component decide.
type Group struct {
	// Inputs start with the one that names the group in the state and in messages.
	Inputs []string
	copy   func(to, from *All)
}

// Groups cover [All].
var Groups = []Group{
	{[]string{"name", "clusterName", "role"}, func(to, from *All) { to.LoadBalancer.Name = from.LoadBalancer.Name }},
	{[]string{"labels", "clusterName", "role"}, func(to, from *All) { to.LoadBalancer.Labels = from.LoadBalancer.Labels }},
	{[]string{"type"}, func(to, from *All) { to.LoadBalancer.Type = from.LoadBalancer.Type }},
	{[]string{"algorithm"}, func(to, from *All) { to.LoadBalancer.Algorithm = from.LoadBalancer.Algorithm }},
	{[]string{"deleteProtection", "cloudControllerManaged"}, func(to, from *All) { to.LoadBalancer.Protected = from.LoadBalancer.Protected }},
	{[]string{"services", "role", "distribution", "defaultServices"}, func(to, from *All) { to.Services = from.Services }},
	{
		[]string{"dnsZone", "subnetId", "privateIp", "publicInterface", "location", "primaryIpv4Id", "primaryIpv6Id"},
		func(to, from *All) { to.RecordSets = from.RecordSets },
	},
}

// Name is part of the state's format.
func (g Group) Name() string { return g.Inputs[0] }

// Only returns the settings of the groups with these names.
func (a All) Only(names []string) (some All) {
	for _, group := range Groups {
		if slices.Contains(names, group.Name()) {
			group.copy(&some, &a)
		}
	}
	return some
}
