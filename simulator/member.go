package simulator

import (
	"cmp"
	"net/netip"
	"slices"

	"github.com/hetznercloud/hcloud-go/v2/hcloud/schema"
)

// maxMembers counts servers and load balancers together.
const maxMembers = 100

// member is a server or a load balancer, seen from a network.
type member struct {
	reference
	*attachment
}

func (p *project) serversIn(n *network) []*server {
	return filter(p.Servers, func(s *server) bool { return s.attachmentTo(n.ID) != nil })
}

func (p *project) loadBalancersIn(n *network) []*loadBalancer {
	return filter(p.LoadBalancers, func(lb *loadBalancer) bool { return lb.networkID() == n.ID })
}

func (p *project) members(n *network) []member {
	members := slices.Concat(
		mapped(p.serversIn(n), func(s *server) member { return member{referTo(s), s.attachmentTo(n.ID)} }),
		mapped(p.loadBalancersIn(n), func(lb *loadBalancer) member { return member{referTo(lb), lb.Attachment} }),
	)
	slices.SortFunc(members, func(a, b member) int { return cmp.Compare(a.ID, b.ID) })
	return members
}

// heldAddresses returns the primary and alias addresses of all members.
func (p *project) heldAddresses(n *network) map[netip.Addr]bool {
	held := map[netip.Addr]bool{}
	for _, m := range p.members(n) {
		held[m.IP] = true
		for _, alias := range m.AliasIPs {
			held[alias] = true
		}
	}
	return held
}

func listMembers(c *call, n *network) (reply, error) {
	members := mapped(c.members(n), func(m member) schema.NetworkMember { return c.renderMember(n, m) })
	members = filter(members, func(m schema.NetworkMember) bool {
		return c.wants("type", m.Type) && c.wants("subnet", m.Subnet) && c.wants("status", m.Status)
	})
	err := sortByQuery(c, members, map[string]func(a, b schema.NetworkMember) int{
		"id":     func(a, b schema.NetworkMember) int { return cmp.Compare(a.ID, b.ID) },
		"type":   func(a, b schema.NetworkMember) int { return cmp.Compare(a.Type, b.Type) },
		"status": func(a, b schema.NetworkMember) int { return cmp.Compare(a.Status, b.Status) },
		"ip": func(a, b schema.NetworkMember) int {
			return netip.MustParseAddr(a.IP).Compare(netip.MustParseAddr(b.IP))
		},
	})
	if err != nil {
		return reply{}, err
	}
	return ok(page(c, "members", maxPerPage, members, asIs))
}

// memberStatusDuring is a member's status while an action with the command runs.
var memberStatusDuring = map[string]string{"attach_to_network": "attaching", "change_alias_ips": "updating"}

func (c *call) renderMember(n *network, m member) schema.NetworkMember {
	status := "ok"
	for _, a := range c.cloud.actions.running(m.reference, referTo(n)) {
		status = cmp.Or(memberStatusDuring[a.command], status)
	}
	home, _ := n.subnetAt(m.IP)
	return schema.NetworkMember{
		Type: m.Type, ID: m.ID, Status: status,
		IP: m.IP.String(), AliasIPs: mapped(m.AliasIPs, netip.Addr.String), Subnet: home.IPRange.String(),
	}
}
