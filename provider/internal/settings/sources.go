package settings

import "slices"

// A source names the component's inputs that decide one setting.
type source struct {
	inputs []string
	copy   func(to, from *All)
}

var sources = []source{
	{[]string{"name", "clusterName", "role"}, func(to, from *All) { to.LoadBalancer.Name = from.LoadBalancer.Name }},
	{[]string{"labels", "clusterName", "role"}, func(to, from *All) { to.LoadBalancer.Labels = from.LoadBalancer.Labels }},
	{[]string{"type"}, func(to, from *All) { to.LoadBalancer.Type = from.LoadBalancer.Type }},
	{[]string{"algorithm"}, func(to, from *All) { to.LoadBalancer.Algorithm = from.LoadBalancer.Algorithm }},
	{[]string{"deleteProtection", "cloudControllerManaged"}, func(to, from *All) { to.LoadBalancer.Protected = from.LoadBalancer.Protected }},
	{[]string{"services", "role", "distribution", "defaultServices"}, func(to, from *All) { to.Services = from.Services }},
	{
		[]string{"subnetId", "privateIp", "publicInterface", "location", "primaryIpv4Id", "primaryIpv6Id"},
		func(to, from *All) { to.RecordSets = from.RecordSets },
	},
}

// DependOn reports whether any setting follows from the component's input with a name.
func DependOn(input string) bool {
	return slices.ContainsFunc(sources, func(s source) bool { return slices.Contains(s.inputs, input) })
}

// Following returns the settings that depend on any of these inputs.
func (a All) Following(inputs []string) (some All) {
	for _, source := range sources {
		if slices.ContainsFunc(source.inputs, func(name string) bool { return slices.Contains(inputs, name) }) {
			source.copy(&some, &a)
		}
	}
	return some
}
