package simulator

import "cmp"

// publicNet holds the IDs of the Primary IPs of a server or load balancer. Only a server can lack one.
type publicNet struct {
	IPv4 int64 `json:"ipv4,omitempty"`
	IPv6 int64 `json:"ipv6,omitempty"`
}

// publicNetRequest asks for public addresses. The zero value asks for a new one of each version.
type publicNetRequest struct {
	EnableIPv4 *bool `json:"enable_ipv4"`
	EnableIPv6 *bool `json:"enable_ipv6"`
	IPv4       int64 `json:"ipv4"`
	IPv6       int64 `json:"ipv6"`
}

func (in publicNetRequest) wantsIPv4() bool { return valueOr(in.EnableIPv4, true) }
func (in publicNetRequest) wantsIPv6() bool { return valueOr(in.EnableIPv6, true) }
func (in publicNetRequest) wantsAny() bool  { return in.wantsIPv4() || in.wantsIPv6() }

func (p *project) primaryIPsOf(public publicNet) []*primaryIP {
	both := []*primaryIP{p.PrimaryIPs.get(public.IPv4), p.PrimaryIPs.get(public.IPv6)}
	return filter(both, func(ip *primaryIP) bool { return ip != nil })
}

func (p *project) addressesOf(public publicNet) []*publicAddress {
	return mapped(p.primaryIPsOf(public), func(ip *primaryIP) *publicAddress { return &ip.publicAddress })
}

func (public publicNet) isPublic() bool { return public != publicNet{} }

// slot is where the ID of the Primary IP of a version is kept.
func (public *publicNet) slot(version string) *int64 {
	if version == ipv4 {
		return &public.IPv4
	}
	return &public.IPv6
}

func (p *project) checkPublicNet(in publicNetRequest, location string) error {
	return cmp.Or(p.checkAssignable(in.IPv4, ipv4, location), p.checkAssignable(in.IPv6, ipv6, location))
}

func (p *project) checkAssignable(id int64, version, location string) error {
	if id == 0 {
		return nil
	}
	ip, err := p.PrimaryIPs.find(id)
	switch {
	case err != nil:
		return err
	case ip.version() != version:
		return refuse("primary_ip_version_mismatch", "Primary IP %d is not %s", id, version)
	case ip.Assignee != 0:
		return refuse("primary_ip_assigned", "Primary IP %d is already assigned", id)
	case ip.Location != location:
		return refuse("primary_ip_location_mismatch", "Primary IP %d is in %s, not %s", id, ip.Location, location)
	}
	return nil
}

// assignPublicNet carries out a checked request. The addresses that it has to make die with their owner.
func (p *project) assignPublicNet(in publicNetRequest, owner int64, location string) publicNet {
	assign := func(id int64, version string) int64 {
		ip := p.PrimaryIPs.get(id)
		if ip == nil {
			ip = p.addPrimaryIP(version, location)
			ip.AutoDelete = true
		}
		ip.Assignee = owner
		return ip.ID
	}
	var public publicNet
	if in.wantsIPv4() {
		public.IPv4 = assign(in.IPv4, ipv4)
	}
	if in.wantsIPv6() {
		public.IPv6 = assign(in.IPv6, ipv6)
	}
	return public
}

func (p *project) releasePublicNet(public publicNet) {
	for _, ip := range p.primaryIPsOf(public) {
		ip.Assignee = 0
		if ip.AutoDelete && !ip.Protected {
			p.PrimaryIPs.remove(ip)
		}
	}
}
