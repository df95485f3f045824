package simulator

import (
	"cmp"
	"slices"

	"github.com/hetznercloud/hcloud-go/v2/hcloud/schema"
)

const maxFirewallsPerServer = 5

// firewallScope is an entry of applied_to. It has exactly one of Server and Selector.
type firewallScope struct {
	Server   int64           `json:"server,omitempty"`
	Selector *storedSelector `json:"label_selector,omitempty"`
}

func (scope firewallScope) is(other firewallScope) bool {
	return scope.Server == other.Server && valueOf(scope.Selector).text == valueOf(other.Selector).text
}

// covers passes over a server that a selector matches but that has no public interface to guard.
func (scope firewallScope) covers(s *server) bool {
	if scope.Selector != nil {
		return scope.Selector.matches(s.Labels) && s.isPublic()
	}
	return scope.Server == s.ID
}

func (f *firewall) covers(s *server) bool {
	return slices.ContainsFunc(f.Scopes, func(scope firewallScope) bool { return scope.covers(s) })
}

func (p *project) firewallsOf(s *server) []*firewall {
	return filter(p.Firewalls, func(f *firewall) bool { return f.covers(s) })
}

func (p *project) renderScope(scope firewallScope) object {
	named := func(id int64) object { return object{"type": "server", "server": object{"id": id}} }
	if scope.Selector == nil {
		return named(scope.Server)
	}
	return object{
		"type": "label_selector", "label_selector": object{"selector": scope.Selector},
		"applied_to_resources": mapped(idsOf(filter(p.Servers, scope.covers)), named),
	}
}

// startForScopes starts an action for each scope, which involves the servers in it.
func (c *call) startForScopes(command string, f *firewall, scopes []firewallScope) []*action {
	return mapped(scopes, func(scope firewallScope) *action {
		return c.start(command, append([]reference{referTo(f)}, mapped(filter(c.Servers, scope.covers), referTo)...)...)
	})
}

func applyFirewall(c *call, f *firewall, in schema.FirewallActionApplyToResourcesRequest) (reply, error) {
	scopes, err := c.newScopes(f, in.ApplyTo)
	if err != nil {
		return reply{}, err
	}
	return c.actAll(c.startForScopes("apply_firewall", f, scopes), func() { f.Scopes = append(f.Scopes, scopes...) })
}

func (p *project) newScopes(f *firewall, wanted []schema.FirewallResource) ([]firewallScope, error) {
	var scopes []firewallScope
	for _, in := range wanted {
		scope, err := p.parseScope(in)
		switch {
		case err != nil:
			return nil, err
		case slices.ContainsFunc(slices.Concat(f.Scopes, scopes), scope.is):
			return nil, refuse("firewall_already_applied", "the firewall is already applied to the resource")
		}
		for _, s := range filter(p.Servers, scope.covers) {
			others := filter(p.firewallsOf(s), func(other *firewall) bool { return other != f })
			if err := checkFirewallsFit(s.isPublic(), len(others)+1); err != nil {
				return nil, err
			}
		}
		scopes = append(scopes, scope)
	}
	return scopes, nil
}

func checkFirewallsFit(public bool, count int) error {
	switch {
	case count > 0 && !public:
		return refuse("private_net_only_server", "a firewall cannot be applied to a server without a public interface")
	case count > maxFirewallsPerServer:
		return overLimit("firewalls_per_server", maxFirewallsPerServer)
	}
	return nil
}

func (p *project) parseScope(in schema.FirewallResource) (firewallScope, error) {
	switch in.Type {
	case "server":
		id := valueOf(in.Server).ID
		if p.Servers.get(id) == nil {
			return firewallScope{}, refuse("firewall_resource_not_found", "server with ID %d not found", id)
		}
		return firewallScope{Server: id}, nil
	case "label_selector":
		text, stored := valueOf(in.LabelSelector).Selector, &storedSelector{}
		return firewallScope{Selector: stored}, cmp.Or(checkLength("label_selector", text, 1, 1000), stored.UnmarshalText([]byte(text)))
	default:
		return firewallScope{}, checkOneOf("type", in.Type, "server", "label_selector")
	}
}

func removeFirewall(c *call, f *firewall, in schema.FirewallActionRemoveFromResourcesRequest) (reply, error) {
	var removed []firewallScope
	left := slices.Clone(f.Scopes)
	for _, wanted := range in.RemoveFrom {
		scope, err := c.parseScope(wanted)
		switch {
		case err != nil:
			return reply{}, err
		case slices.ContainsFunc(left, scope.is):
			removed, left = append(removed, scope), slices.DeleteFunc(left, scope.is)
		case scope.Server != 0 && f.covers(c.Servers.get(scope.Server)):
			return reply{}, refuse("firewall_managed_by_label_selector", "the firewall is applied to server %d by a label selector", scope.Server)
		default:
			return reply{}, refuse("firewall_resource_not_found", "the firewall is not applied to the resource")
		}
	}
	return c.actAll(c.startForScopes("remove_firewall", f, removed), func() { f.Scopes = left })
}
