package simulator

import (
	"cmp"
	"net/netip"

	"github.com/hetznercloud/hcloud-go/v2/hcloud/schema"
)

const (
	ipv4 = "ipv4"
	ipv6 = "ipv6"
)

var primaryIPRoutes = []route{
	{"GET /primary_ips", listPrimaryIPs},
	{"POST /primary_ips", with(createPrimaryIP)},
	{"GET /primary_ips/*", on(pathPrimaryIP, getPrimaryIP)},
	{"PUT /primary_ips/*", onWith(pathPrimaryIP, updatePrimaryIP)},
	{"DELETE /primary_ips/*", on(pathPrimaryIP, deletePrimaryIP)},
	{"POST /primary_ips/*/actions/change_protection", onWith(pathPrimaryIP, protectPrimaryIP)},
	{"POST /primary_ips/*/actions/change_dns_ptr", onWith(pathPrimaryIP, changePrimaryIPPointer)},
}

// primaryIP is a public address. Every public address of a server or load balancer is one.
type primaryIP struct {
	identity
	Range      netip.Prefix          `json:"ip"` // A /32 or a /64.
	Location   string                `json:"location"`
	Assignee   int64                 `json:"assignee,omitempty"`
	AutoDelete bool                  `json:"auto_delete,omitempty"`
	Protected  bool                  `json:"protected,omitempty"`
	Pointers   map[netip.Addr]string `json:"dns_ptr,omitempty"`
}

func (*primaryIP) kind() string { return "primary_ip" }

func pathPrimaryIP(c *call) (*primaryIP, error) { return c.PrimaryIPs.findInPath(c.args[0]) }

func (ip *primaryIP) version() string {
	if ip.Range.Addr().Is4() {
		return ipv4
	}
	return ipv6
}

// host is the address that a load balancer answers on.
func (ip *primaryIP) host() netip.Addr {
	if ip.version() == ipv4 {
		return ip.Range.Addr()
	}
	return ip.Range.Addr().Next()
}

// String is the API's form: an IPv4 address or an IPv6 range.
func (ip *primaryIP) String() string {
	if ip.version() == ipv4 {
		return ip.Range.Addr().String()
	}
	return ip.Range.String()
}

func (p *project) renderPrimaryIP(ip *primaryIP) schema.PrimaryIP {
	wire := schema.PrimaryIP{
		ID: ip.ID, Name: ip.Name, Labels: wireLabels(ip.Labels), Created: ip.Created,
		IP: ip.String(), Type: ip.version(), DNSPtr: ip.renderPointers(),
		Location:   locations.named(ip.Location),
		AssigneeID: nullIfZero(ip.Assignee), AssigneeType: "server",
		AutoDelete: ip.AutoDelete,
		Protection: schema.PrimaryIPProtection{Delete: ip.Protected},
	}
	if lb := p.LoadBalancers.get(ip.Assignee); lb != nil {
		wire.AssigneeType = lb.kind()
	}
	return wire
}

func listPrimaryIPs(c *call) (reply, error) {
	wanted := filter(c.PrimaryIPs, func(ip *primaryIP) bool { return c.wants("ip", ip.String()) })
	return list(c, wanted, c.renderPrimaryIP)
}

func getPrimaryIP(c *call, ip *primaryIP) (reply, error) {
	return ok(object{"primary_ip": c.renderPrimaryIP(ip)})
}

func createPrimaryIP(c *call, in schema.PrimaryIPCreateRequest) (reply, error) {
	if in.AssigneeID != nil {
		return reply{}, notSimulated("assigning a Primary IP to an existing server")
	}
	location, locationErr := locations.choose(idOrName(in.Location))
	err := cmp.Or(c.PrimaryIPs.checkNew(in.Name, valueOf(in.Labels)), checkOneOf("type", in.Type, ipv4, ipv6), locationErr)
	if err != nil {
		return reply{}, err
	}
	ip := c.addPrimaryIP(in.Type, location.Name)
	ip.Name, ip.Labels, ip.AutoDelete = in.Name, valueOf(in.Labels), valueOf(in.AutoDelete)
	return created(object{"primary_ip": c.renderPrimaryIP(ip)})
}

// addPrimaryIP adds an unassigned one, named after its address.
func (p *project) addPrimaryIP(version, location string) *primaryIP {
	ip := &primaryIP{identity: p.newIdentity("", nil), Location: location}
	ip.Range = publicRange(version, ip.ID)
	ip.Name = "primary_ip-" + ip.host().String()
	p.PrimaryIPs.add(ip)
	return ip
}

type primaryIPUpdate struct {
	identityUpdate
	AutoDelete *bool `json:"auto_delete"`
}

func updatePrimaryIP(c *call, ip *primaryIP, in primaryIPUpdate) (reply, error) {
	if err := c.PrimaryIPs.update(ip, in.identityUpdate); err != nil {
		return reply{}, err
	}
	ip.AutoDelete = valueOr(in.AutoDelete, ip.AutoDelete)
	return getPrimaryIP(c, ip)
}

func deletePrimaryIP(c *call, ip *primaryIP) (reply, error) {
	if ip.Protected {
		return reply{}, protected("Primary IP")
	}
	if ip.Assignee != 0 {
		return reply{}, refuse("must_be_unassigned", "Primary IP %d is assigned to %d", ip.ID, ip.Assignee)
	}
	c.PrimaryIPs.remove(ip)
	return noContent()
}

func protectPrimaryIP(c *call, ip *primaryIP, in schema.PrimaryIPActionChangeProtectionRequest) (reply, error) {
	return c.act("change_protection", func() { ip.Protected = in.Delete }, referTo(ip))
}

func changePrimaryIPPointer(c *call, ip *primaryIP, in pointerRequest) (reply, error) {
	return c.changePointer(referTo(ip), in, ip)
}
