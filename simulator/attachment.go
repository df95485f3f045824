package simulator

import (
	"net/netip"
	"slices"
)

const maxAliasIPs = 5

// attachment is the place of a server or load balancer in a network.
type attachment struct {
	Network  int64        `json:"network"`
	IP       netip.Addr   `json:"ip"`
	AliasIPs []netip.Addr `json:"alias_ips,omitempty"`
}

// attachRequest is the body of attach_to_network.
type attachRequest struct {
	Network  int64    `json:"network"`
	IP       string   `json:"ip"`
	IPRange  string   `json:"ip_range"`
	AliasIPs []string `json:"alias_ips"`

	// anySubnet takes the lowest free address of the whole network, as scenes do.
	anySubnet bool
}

// newAttachment finds a place in a network for a new member at the location. It reserves nothing.
func (p *project) newAttachment(location string, in attachRequest) (*attachment, error) {
	n, err := p.Networks.find(in.Network)
	if err != nil {
		return nil, err
	}
	if len(p.members(n)) >= maxMembers {
		return nil, overLimit("members_per_network", maxMembers)
	}
	subnets, err := n.subnetsFor(locations.named(location).NetworkZone, in.IPRange)
	if err != nil {
		return nil, err
	}

	a, pool := &attachment{Network: n.ID}, p.addressPool(n)
	if a.AliasIPs, err = pool.takeAliases(in.AliasIPs); err != nil {
		return nil, err
	}
	switch {
	case in.IP != "":
		a.IP, err = pool.take("ip", in.IP, subnets)
	case in.anySubnet:
		a.IP, err = pool.lowestFree(subnets)
	default:
		a.IP, err = pool.lowestFree(subnets[len(subnets)-1:])
	}
	if err != nil {
		return nil, err
	}
	return a, nil
}

// subnetsFor returns the subnets that a member in the zone may join, at least one, ordered by range.
func (n *network) subnetsFor(networkZone, ipRange string) ([]subnet, error) {
	subnets := filter(n.Subnets, func(s subnet) bool { return !s.isVSwitch() && s.Zone == networkZone })
	if len(subnets) == 0 {
		return nil, refuse("no_subnet_available", "network %d has no cloud subnet in %s", n.ID, networkZone)
	}
	if ipRange != "" {
		subnets = filter(subnets, func(s subnet) bool { return s.IPRange.String() == ipRange })
	}
	if len(subnets) == 0 {
		return nil, invalid("ip_range", "%s is not a cloud subnet of network %d", ipRange, n.ID)
	}
	slices.SortFunc(subnets, func(a, b subnet) int { return a.IPRange.Compare(b.IPRange) })
	return subnets, nil
}

// addressPool hands out a network's addresses within one request.
type addressPool struct {
	network *network
	held    map[netip.Addr]bool
}

func (p *project) addressPool(n *network) addressPool { return addressPool{n, p.heldAddresses(n)} }

func (p addressPool) isFree(s subnet, ip netip.Addr) bool {
	return !p.held[ip] && !p.network.isReserved(s, ip)
}

func (p addressPool) take(field, text string, subnets []subnet) (netip.Addr, error) {
	ip, err := parseIPv4(field, text)
	if err != nil {
		return ip, err
	}
	home, found := first(subnets, func(s subnet) bool { return s.IPRange.Contains(ip) })
	if !found || home.isVSwitch() {
		return ip, invalid(field, "%s is in no cloud subnet that this request may use", ip)
	}
	if !p.isFree(home, ip) {
		return ip, refuse("ip_not_available", "%s is not available", ip)
	}
	p.held[ip] = true
	return ip, nil
}

func (p addressPool) takeAliases(texts []string) ([]netip.Addr, error) {
	if len(texts) > maxAliasIPs {
		return nil, overLimit("alias_ips_per_server", maxAliasIPs)
	}
	var aliases []netip.Addr
	for _, text := range texts {
		ip, err := p.take("alias_ips", text, p.network.Subnets)
		if err != nil {
			return nil, err
		}
		aliases = append(aliases, ip)
	}
	return aliases, nil
}

func (p addressPool) lowestFree(subnets []subnet) (netip.Addr, error) {
	for _, s := range subnets {
		for ip := s.IPRange.Addr(); s.IPRange.Contains(ip); ip = ip.Next() {
			if p.isFree(s, ip) {
				return ip, nil
			}
		}
	}
	return netip.Addr{}, refuse("no_subnet_available", "no free address in %s", subnets[len(subnets)-1].IPRange)
}
