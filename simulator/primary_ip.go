package simulator

import (
	"cmp"

	"github.com/hetznercloud/hcloud-go/v2/hcloud/schema"
)

var primaryIPRoutes = []route{
	{"GET /primary_ips", listPrimaryIPs},
	{"POST /primary_ips", with(createPrimaryIP)},
	{"GET /primary_ips/*", on(pathPrimaryIP, getPrimaryIP)},
	{"PUT /primary_ips/*", onWith(pathPrimaryIP, updatePrimaryIP)},
	{"DELETE /primary_ips/*", on(pathPrimaryIP, deletePrimaryIP)},
	{"POST /primary_ips/*/actions/assign", onWith(pathPrimaryIP, assignPrimaryIP)},
	{"POST /primary_ips/*/actions/unassign", on(pathPrimaryIP, unassignPrimaryIP)},
	{"POST /primary_ips/*/actions/change_protection", onWith(pathPrimaryIP, protectPrimaryIP)},
	{"POST /primary_ips/*/actions/change_dns_ptr", onWith(pathPrimaryIP, changePrimaryIPPointer)},
}

// primaryIP is a public address. Every public address of a server or load balancer is one.
type primaryIP struct {
	identity
	publicAddress
	Location   string `json:"location"`
	Assignee   int64  `json:"assignee,omitempty"`
	AutoDelete bool   `json:"auto_delete,omitempty"`
	Protected  bool   `json:"protected,omitempty"`
}

func (*primaryIP) kind() string { return "primary_ip" }

func pathPrimaryIP(c *call) (*primaryIP, error) { return c.PrimaryIPs.findInPath(c.args[0]) }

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
	wanted := filter(c.PrimaryIPs, func(ip *primaryIP) bool {
		return c.wants("ip", ip.String()) || c.wants("ip", ip.Range.Addr().String())
	})
	return list(c, wanted, c.renderPrimaryIP)
}

func getPrimaryIP(c *call, ip *primaryIP) (reply, error) {
	return ok(object{"primary_ip": c.renderPrimaryIP(ip)})
}

// primaryIPRequest is the body of POST /primary_ips.
type primaryIPRequest struct {
	Name         string            `json:"name"`
	Labels       map[string]string `json:"labels"`
	Type         string            `json:"type"`
	Location     schema.IDOrName   `json:"location"`
	AssigneeType string            `json:"assignee_type"`
	AssigneeID   int64             `json:"assignee_id"`
	AutoDelete   bool              `json:"auto_delete"`
}

func createPrimaryIP(c *call, in primaryIPRequest) (reply, error) {
	location, s, placeErr := c.locationOrServer("location", in.Location, in.AssigneeID)
	err := cmp.Or(c.PrimaryIPs.checkNew(in.Name, in.Labels), checkOneOf("type", in.Type, ipv4, ipv6), placeErr)
	if err == nil && s != nil {
		err = cmp.Or(checkOneOf("assignee_type", in.AssigneeType, "server"), s.checkCanTake(in.Type, location))
	}
	if err != nil {
		return reply{}, err
	}
	ip := c.addPrimaryIP(in.Type, location)
	ip.Name, ip.Labels, ip.AutoDelete = in.Name, in.Labels, in.AutoDelete
	if s == nil {
		return created(object{"primary_ip": c.renderPrimaryIP(ip)})
	}
	r, err := c.giveTo(s, ip)
	r.body["primary_ip"] = c.renderPrimaryIP(ip)
	return r, err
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
	if in.Delete && ip.AutoDelete {
		return reply{}, invalid("delete", "can be enabled only while auto_delete is false")
	}
	return c.act("change_protection", func() { ip.Protected = in.Delete }, referTo(ip))
}

func changePrimaryIPPointer(c *call, ip *primaryIP, in pointerRequest) (reply, error) {
	return c.changePointer(referTo(ip), in, &ip.publicAddress)
}
