package main

import (
	"fmt"
	"strings"
)

// An item is the most that the check may make of one kind of thing. It counts the requests that the simulator
// refuses too, since Hetzner may accept them.
type item struct {
	count int
	// kind is an API collection, followed by the type if the price depends on it.
	kind  string
	words string
}

func (s site) billedItems() []item {
	return []item{
		{5, "servers " + s.serverType, s.serverType + " servers: two, their successors, and one that Hetzner will probably refuse"},
		{3, "load_balancers lb11", "lb11 load balancers, of which Hetzner will probably refuse the third"},
		{1, "load_balancers lb21", "lb21 load balancer, which is one of those after a change of its type"},
		{7, "primary_ips ipv4", "Primary IPv4 addresses, which come with the load balancers and four of the servers"},
		{2, "volumes 10", "volumes of 10 GB, one of them in " + s.otherLocation},
		{1, "floating_ips ipv6", "Floating IPv6 address"},
	}
}

var freeItems = []item{
	{7, "primary_ips ipv6", "Primary IPv6 addresses"},
	{3, "networks", "networks"},
	{7, "firewalls", "firewalls"},
	{1, "certificates", "uploaded certificate"},
	{1, "zones", "DNS zone"},
}

// bill is what the user reads before anything is made.
func (s site) bill() string {
	lines := func(items []item) string {
		var text strings.Builder
		for _, i := range items {
			fmt.Fprintf(&text, "  %d %s\n", i.count, i.words)
		}
		return text.String()
	}
	return fmt.Sprintf(`This makes at most these things in your Hetzner project, in %s, and removes them again.
Hetzner bills each of these for at least an hour:
%sThese are free:
%sAllow about half an hour. Ctrl-C stops the check, and removes whatever has the label %s.
`, s.location, lines(s.billedItems()), lines(freeItems), label)
}
