package simulator

import (
	"cmp"
	"net/http"

	"github.com/hetznercloud/hcloud-go/v2/hcloud/schema"
)

var firewallRoutes = []route{
	{"GET /firewalls", listFirewalls},
	{"POST /firewalls", with(createFirewall)},
	{"GET /firewalls/*", on(pathFirewall, getFirewall)},
	{"PUT /firewalls/*", onWith(pathFirewall, updateFirewall)},
	{"DELETE /firewalls/*", on(pathFirewall, deleteFirewall)},
	{"POST /firewalls/*/actions/set_rules", onWith(pathFirewall, setFirewallRules)},
	{"POST /firewalls/*/actions/apply_to_resources", onWith(pathFirewall, applyFirewall)},
	{"POST /firewalls/*/actions/remove_from_resources", onWith(pathFirewall, removeFirewall)},
}

type firewall struct {
	identity
	Rules  []firewallRule  `json:"rules,omitempty"`
	Scopes []firewallScope `json:"applied_to,omitempty"`
}

func (*firewall) kind() string { return "firewall" }

func pathFirewall(c *call) (*firewall, error) { return c.Firewalls.findInPath(c.args[0]) }

func (p *project) renderFirewall(f *firewall) object {
	return object{
		"id": f.ID, "name": f.Name, "labels": wireLabels(f.Labels), "created": f.Created,
		"rules": wireList(f.Rules), "applied_to": mapped(f.Scopes, p.renderScope),
	}
}

func listFirewalls(c *call) (reply, error) { return list(c, c.Firewalls, c.renderFirewall) }

func getFirewall(c *call, f *firewall) (reply, error) {
	return ok(object{"firewall": c.renderFirewall(f)})
}

func createFirewall(c *call, in schema.FirewallCreateRequest) (reply, error) {
	rules, rulesErr := parseFirewallRules(in.Rules)
	f := &firewall{Rules: rules}
	scopes, scopesErr := c.newScopes(f, in.ApplyTo)
	if err := cmp.Or(c.Firewalls.checkNew(in.Name, valueOf(in.Labels)), rulesErr, scopesErr); err != nil {
		return reply{}, asFirewallCreationError(err)
	}
	f.identity, f.Scopes = c.newIdentity(in.Name, valueOf(in.Labels)), scopes
	actions := append([]*action{c.start("set_firewall_rules", referTo(f))}, c.startForScopes("apply_firewall", f, scopes)...)
	r, err := c.actAll(actions, func() { c.Firewalls.add(f) })
	r.body["firewall"] = c.renderFirewall(f)
	return r, err
}

// asFirewallCreationError follows Hetzner, which reports two mistakes differently here than in apply_to_resources.
func asFirewallCreationError(err error) error {
	r := *asRefusal(err)
	switch r.Code {
	case "firewall_already_applied":
		r.Code = "server_already_added"
	case "firewall_resource_not_found":
		r.ownStatus = http.StatusUnprocessableEntity
	}
	return &r
}

func updateFirewall(c *call, f *firewall, in identityUpdate) (reply, error) {
	if err := c.Firewalls.update(f, in); err != nil {
		return reply{}, err
	}
	return getFirewall(c, f)
}

func deleteFirewall(c *call, f *firewall) (reply, error) {
	if len(f.Scopes) > 0 {
		return reply{}, refuse("resource_in_use", "firewall with ID %d is still in use", f.ID)
	}
	c.Firewalls.remove(f)
	return noContent()
}

func setFirewallRules(c *call, f *firewall, in schema.FirewallActionSetRulesRequest) (reply, error) {
	rules, err := parseFirewallRules(in.Rules)
	if err != nil {
		return reply{}, err
	}
	actions := append([]*action{c.start("set_firewall_rules", referTo(f))}, c.startForScopes("apply_firewall", f, f.Scopes)...)
	return c.actAll(actions, func() { f.Rules = rules })
}
