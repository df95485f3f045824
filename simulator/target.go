package simulator

import (
	"cmp"
	"net/netip"
	"slices"

	"github.com/hetznercloud/hcloud-go/v2/hcloud/schema"
)

// target has exactly one of Server, Selector and IP.
type target struct {
	Server   int64           `json:"server,omitempty"`
	Selector *storedSelector `json:"label_selector,omitempty"`
	IP       netip.Addr      `json:"ip,omitzero"`
	Private  bool            `json:"use_private_ip,omitempty"`
}

type targetRequest = schema.LoadBalancerActionAddTargetRequest

// is reports whether two targets name the same thing, whichever way they reach it.
func (t target) is(other target) bool {
	return t.Server == other.Server && t.IP == other.IP && valueOf(t.Selector).text == valueOf(other.Selector).text
}

func (t target) isPrivate() bool { return t.Private || t.IP.IsPrivate() }

// reaches reports whether a target sends traffic to the server.
func (lb *loadBalancer) reaches(t target, s *server) bool {
	named := t.Server == s.ID || (t.Selector != nil && t.Selector.matches(s.Labels))
	if t.Private {
		return named && s.attachmentTo(lb.networkID()) != nil
	}
	return named && s.IPv4 != 0
}

func (p *project) serversBehind(lb *loadBalancer, t target) []*server {
	return filter(p.Servers, func(s *server) bool { return lb.reaches(t, s) })
}

// resolvedTarget is a target with the servers that it sends traffic to.
type resolvedTarget struct {
	target
	servers []*server
}

// resolveTargets lets selectors share the room that the other targets leave. Servers that match beyond it are left out.
func (p *project) resolveTargets(lb *loadBalancer) []resolvedTarget {
	room := p.typeOf(lb).MaxTargets - len(filter(lb.Targets, func(t target) bool { return t.Selector == nil }))
	return mapped(lb.Targets, func(t target) resolvedTarget {
		servers := p.serversBehind(lb, t)
		if t.Selector != nil {
			servers = servers[:min(len(servers), max(room, 0))]
			room -= len(servers)
		}
		return resolvedTarget{t, servers}
	})
}

func (lb *loadBalancer) dropTargets(drop func(target) bool) {
	lb.Targets = slices.DeleteFunc(lb.Targets, drop)
}

func addTarget(c *call, lb *loadBalancer, in targetRequest) (reply, error) {
	t, err := c.newTarget(lb, in)
	if err := cmp.Or(c.checkTargetLock(lb), err); err != nil {
		return reply{}, err
	}
	return c.act("add_target", func() { lb.Targets = append(lb.Targets, t) }, referTo(lb))
}

func removeTarget(c *call, lb *loadBalancer, in targetRequest) (reply, error) {
	t, err := parseTarget(in)
	if err != nil {
		return reply{}, err
	}
	if !slices.ContainsFunc(lb.Targets, t.is) {
		return reply{}, refuse("load_balancer_target_not_found", "target not found")
	}
	return c.act("remove_target", func() { lb.dropTargets(t.is) }, referTo(lb))
}

func parseTarget(in targetRequest) (target, error) {
	t := target{Private: valueOf(in.UsePrivateIP)}
	switch in.Type {
	case "server":
		if t.Server = valueOf(in.Server).ID; t.Server == 0 {
			return t, invalid("server", "is required")
		}
		return t, nil
	case "label_selector":
		text := valueOf(in.LabelSelector).Selector
		t.Selector = &storedSelector{}
		return t, cmp.Or(checkLength("label_selector", text, 1, 1000), t.Selector.UnmarshalText([]byte(text)))
	case "ip":
		var err error
		if t.IP, err = netip.ParseAddr(valueOf(in.IP).IP); err != nil {
			return t, invalid("ip", "%q is not an IP address", valueOf(in.IP).IP)
		}
		if t.Private {
			return t, invalid("use_private_ip", "is not allowed for an ip target")
		}
		return t, nil
	default:
		return t, checkOneOf("type", in.Type, "server", "label_selector", "ip")
	}
}

func (p *project) newTarget(lb *loadBalancer, in targetRequest) (target, error) {
	t, err := parseTarget(in)
	switch {
	case err != nil:
	case slices.ContainsFunc(lb.Targets, t.is):
		err = refuse("target_already_defined", "the target is already defined")
	case t.isPrivate() && lb.Attachment == nil:
		err = errNotAttached
	case !t.isPrivate() && !lb.Public:
		err = refuse("load_balancer_public_interface_disabled", "a public target needs the public interface")
	case t.Server != 0:
		err = p.checkServerTarget(lb, t)
	case t.IP.IsValid():
		err = p.checkIPTarget(lb, t.IP)
	}
	if err != nil {
		return t, err
	}
	return t, p.checkTargetsFit(lb, append(slices.Clone(lb.Targets), t), p.typeOf(lb))
}

func (p *project) checkServerTarget(lb *loadBalancer, t target) error {
	s, err := p.Servers.find(t.Server)
	switch {
	case err != nil:
		return err
	case locations.named(s.Location).NetworkZone != locations.named(lb.Location).NetworkZone:
		return invalid("server", "server %d is in another network zone", s.ID)
	case lb.reaches(t, s):
		return nil
	case t.Private:
		return refuse("resolve_cloud_private_targets_error", "server %d is not in the load balancer's network", s.ID)
	default:
		return refuse("resolve_cloud_public_targets_error", "server %d has no public IPv4 address", s.ID)
	}
}

// checkIPTarget accepts only addresses that can belong to the owner's dedicated servers.
func (p *project) checkIPTarget(lb *loadBalancer, ip netip.Addr) error {
	if locations.named(lb.Location).NetworkZone != defaultNetworkZone {
		return invalid("type", "ip targets exist only in %s", defaultNetworkZone)
	}
	if ip.IsPrivate() {
		vSwitch, found := first(p.Networks.get(lb.networkID()).Subnets, subnet.isVSwitch)
		if !found {
			return refuse("network_has_no_vswitch_subnet", "the load balancer's network has no vswitch subnet")
		}
		if !vSwitch.IPRange.Contains(ip) {
			return refuse("ip_not_in_vswitch_subnet", "%s is outside the vswitch subnet %s", ip, vSwitch.IPRange)
		}
		return nil
	}
	if !slices.Contains(p.DedicatedServers, ip) {
		return refuse("ip_not_owned", "%s belongs to no dedicated server of the project's owner", ip)
	}
	return nil
}

// checkTargetsFit counts a selector once for each server behind it, and at least once.
func (p *project) checkTargetsFit(lb *loadBalancer, targets []target, lbType schema.LoadBalancerType) error {
	count := 0
	for _, t := range targets {
		count += max(1, len(p.serversBehind(lb, t)))
	}
	if count > lbType.MaxTargets {
		return overLimit("targets_per_load_balancer", lbType.MaxTargets)
	}
	return nil
}
