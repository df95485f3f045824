package simulator

import (
	"cmp"

	"github.com/hetznercloud/hcloud-go/v2/hcloud/schema"
)

var floatingIPRoutes = []route{
	{"GET /floating_ips", listFloatingIPs},
	{"POST /floating_ips", with(createFloatingIP)},
	{"GET /floating_ips/*", on(pathFloatingIP, getFloatingIP)},
	{"PUT /floating_ips/*", onWith(pathFloatingIP, updateFloatingIP)},
	{"DELETE /floating_ips/*", on(pathFloatingIP, deleteFloatingIP)},
	{"POST /floating_ips/*/actions/assign", onWith(pathFloatingIP, assignFloatingIP)},
	{"POST /floating_ips/*/actions/unassign", on(pathFloatingIP, unassignFloatingIP)},
	{"POST /floating_ips/*/actions/change_protection", onWith(pathFloatingIP, protectFloatingIP)},
	{"POST /floating_ips/*/actions/change_dns_ptr", onWith(pathFloatingIP, changeFloatingIPPointer)},
}

type floatingIP struct {
	identity
	publicAddress
	Description  string `json:"description,omitempty"`
	HomeLocation string `json:"home_location"`
	Server       int64  `json:"server,omitempty"`
	Protected    bool   `json:"protected,omitempty"`
}

func (*floatingIP) kind() string { return "floating_ip" }

func pathFloatingIP(c *call) (*floatingIP, error) { return c.FloatingIPs.findInPath(c.args[0]) }

func (p *project) floatingIPsOf(s *server) []*floatingIP {
	return filter(p.FloatingIPs, func(ip *floatingIP) bool { return ip.Server == s.ID })
}

func (ip *floatingIP) render() schema.FloatingIP {
	return schema.FloatingIP{
		ID: ip.ID, Name: ip.Name, Labels: wireLabels(ip.Labels), Created: ip.Created,
		IP: ip.String(), Type: ip.version(), Description: nullIfZero(ip.Description),
		HomeLocation: locations.named(ip.HomeLocation), Server: nullIfZero(ip.Server),
		Protection: schema.FloatingIPProtection{Delete: ip.Protected},
		DNSPtr: mapped(ip.renderPointers(), func(ptr schema.PrimaryIPDNSPTR) schema.FloatingIPDNSPtr {
			return schema.FloatingIPDNSPtr{IP: ptr.IP, DNSPtr: ptr.DNSPtr}
		}),
	}
}

func listFloatingIPs(c *call) (reply, error) { return list(c, c.FloatingIPs, (*floatingIP).render) }

func getFloatingIP(_ *call, ip *floatingIP) (reply, error) {
	return ok(object{"floating_ip": ip.render()})
}

// floatingIPRequest is the body of POST /floating_ips.
type floatingIPRequest struct {
	Name         string            `json:"name"`
	Labels       map[string]string `json:"labels"`
	Type         string            `json:"type"`
	Description  string            `json:"description"`
	HomeLocation schema.IDOrName   `json:"home_location"`
	Server       int64             `json:"server"`
}

func createFloatingIP(c *call, in floatingIPRequest) (reply, error) {
	location, s, placeErr := c.locationOrServer("home_location", in.HomeLocation, in.Server)
	err := cmp.Or(checkOneOf("type", in.Type, ipv4, ipv6), checkLabels(in.Labels), placeErr)
	if err == nil && in.Name != "" {
		err = c.FloatingIPs.checkNew(in.Name, nil)
	}
	if err != nil {
		return reply{}, err
	}
	ip := &floatingIP{identity: c.newIdentity(in.Name, in.Labels), Description: in.Description, HomeLocation: location}
	ip.Range = publicRange(in.Type, ip.ID)
	ip.Name = cmp.Or(ip.Name, ip.String())
	c.FloatingIPs.add(ip)
	if s == nil {
		return created(object{"floating_ip": ip.render()})
	}
	r, err := c.act("assign_floating_ip", func() { ip.Server = s.ID }, referTo(ip), referTo(s))
	r.body["floating_ip"] = ip.render()
	return r, err
}

type floatingIPUpdate struct {
	identityUpdate
	Description *string `json:"description"`
}

func updateFloatingIP(c *call, ip *floatingIP, in floatingIPUpdate) (reply, error) {
	if err := c.FloatingIPs.update(ip, in.identityUpdate); err != nil {
		return reply{}, err
	}
	ip.Description = valueOr(in.Description, ip.Description)
	return getFloatingIP(c, ip)
}

func deleteFloatingIP(c *call, ip *floatingIP) (reply, error) {
	switch {
	case ip.Protected:
		return reply{}, protected("Floating IP")
	case ip.Server != 0:
		return reply{}, refuse("must_be_unassigned", "Floating IP %d is assigned to server %d", ip.ID, ip.Server)
	}
	c.FloatingIPs.remove(ip)
	return noContent()
}

// assignFloatingIP takes the address from the server that has it, as Hetzner's provider expects.
func assignFloatingIP(c *call, ip *floatingIP, in schema.FloatingIPActionAssignRequest) (reply, error) {
	s, err := c.Servers.find(in.Server)
	if err != nil {
		return reply{}, err
	}
	return c.act("assign_floating_ip", func() { ip.Server = s.ID }, referTo(ip), referTo(s))
}

func unassignFloatingIP(c *call, ip *floatingIP) (reply, error) {
	return c.act("unassign_floating_ip", func() { ip.Server = 0 }, c.withServer(referTo(ip), ip.Server)...)
}

func protectFloatingIP(c *call, ip *floatingIP, in schema.FloatingIPActionChangeProtectionRequest) (reply, error) {
	return c.act("change_protection", func() { ip.Protected = valueOr(in.Delete, ip.Protected) }, referTo(ip))
}

func changeFloatingIPPointer(c *call, ip *floatingIP, in pointerRequest) (reply, error) {
	return c.changePointer(referTo(ip), in, &ip.publicAddress)
}
