package simulator

import (
	"slices"

	"github.com/hetznercloud/hcloud-go/v2/hcloud/schema"
)

const maxNetworksPerServer = 3

// attachmentTo returns the server's place in a network, or nil.
func (s *server) attachmentTo(networkID int64) *attachment {
	a, _ := first(s.Attachments, func(a *attachment) bool { return a.Network == networkID })
	return a
}

func attachServer(c *call, s *server, in attachRequest) (reply, error) {
	a, err := c.newServerAttachment(s, in)
	if err != nil {
		return reply{}, err
	}
	return c.act("attach_to_network", func() { s.Attachments = append(s.Attachments, a) },
		referTo(s), referTo(c.Networks.get(a.Network)))
}

func (p *project) newServerAttachment(s *server, in attachRequest) (*attachment, error) {
	if s.attachmentTo(in.Network) != nil {
		return nil, refuse("server_already_attached", "the server is already attached to network %d", in.Network)
	}
	if len(s.Attachments) >= maxNetworksPerServer {
		return nil, overLimit("networks_per_server", maxNetworksPerServer)
	}
	a, err := p.newAttachment(s.Location, in)
	if err != nil {
		return nil, err
	}
	for _, other := range s.Attachments {
		if p.Networks.get(other.Network).IPRange.Overlaps(p.Networks.get(a.Network).IPRange) {
			return nil, refuse("networks_overlap", "network %d overlaps the server's network %d", a.Network, other.Network)
		}
	}
	return a, nil
}

// networkOf returns a network that the server must be in.
func (p *project) networkOf(s *server, networkID int64) (*network, error) {
	n, err := p.Networks.find(networkID)
	if err == nil && s.attachmentTo(n.ID) == nil {
		err = refuse("server_not_attached_to_network", "the server is not attached to network %d", n.ID)
	}
	return n, err
}

func detachServer(c *call, s *server, in schema.ServerActionDetachFromNetworkRequest) (reply, error) {
	n, err := c.networkOf(s, in.Network)
	if err != nil {
		return reply{}, err
	}
	return c.act("detach_from_network", func() { c.disconnectServer(s, n) }, referTo(s), referTo(n))
}

// disconnectServer also drops the targets that reached the server through the network.
func (p *project) disconnectServer(s *server, n *network) {
	s.Attachments = slices.DeleteFunc(s.Attachments, func(a *attachment) bool { return a.Network == n.ID })
	for _, lb := range p.loadBalancersIn(n) {
		lb.dropTargets(func(t target) bool { return t.Server == s.ID && t.Private })
	}
}

func changeAliasIPs(c *call, s *server, in schema.ServerActionChangeAliasIPsRequest) (reply, error) {
	n, err := c.networkOf(s, in.Network)
	if err != nil {
		return reply{}, err
	}
	a, pool := s.attachmentTo(n.ID), c.addressPool(n)
	for _, old := range a.AliasIPs {
		delete(pool.held, old)
	}
	aliases, err := pool.takeAliases(in.AliasIPs)
	if err != nil {
		return reply{}, err
	}
	return c.act("change_alias_ips", func() { a.AliasIPs = aliases }, referTo(s), referTo(n))
}
