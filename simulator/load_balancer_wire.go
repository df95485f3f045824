package simulator

import "github.com/hetznercloud/hcloud-go/v2/hcloud/schema"

// wireLoadBalancer overrides the fields in which the client's type would write null, or "", where Hetzner does not.
type wireLoadBalancer struct {
	schema.LoadBalancer
	PublicNet object    `json:"public_net"`
	Services  []service `json:"services"`
	Targets   []object  `json:"targets"`
}

func (p *project) renderLoadBalancer(lb *loadBalancer) wireLoadBalancer {
	return wireLoadBalancer{
		LoadBalancer: schema.LoadBalancer{
			ID: lb.ID, Name: lb.Name, Labels: wireLabels(lb.Labels), Created: lb.Created,
			Location:         locations.named(lb.Location),
			LoadBalancerType: p.typeOf(lb),
			Algorithm:        schema.LoadBalancerAlgorithm{Type: lb.Algorithm},
			Protection:       schema.LoadBalancerProtection{Delete: lb.Protected},
			PrivateNet:       renderPrivateNet(lb.Attachment),
			IncludedTraffic:  includedTraffic,
		},
		PublicNet: object{
			"enabled": lb.Public,
			"ipv4":    renderLoadBalancerAddress(p.PrimaryIPs.get(lb.IPv4)),
			"ipv6":    renderLoadBalancerAddress(p.PrimaryIPs.get(lb.IPv6)),
		},
		Services: wireList(lb.Services),
		Targets:  p.renderTargets(lb),
	}
}

func renderLoadBalancerAddress(ip *primaryIP) object {
	return object{"id": ip.ID, "ip": ip.host(), "dns_ptr": nullIfZero(ip.pointer(ip.host())), "blocked": false}
}

func renderPrivateNet(a *attachment) []schema.LoadBalancerPrivateNet {
	if a == nil {
		return []schema.LoadBalancerPrivateNet{}
	}
	return []schema.LoadBalancerPrivateNet{{Network: a.Network, IP: a.IP.String()}}
}

func (p *project) renderTargets(lb *loadBalancer) []object {
	// Selectors share the room that the other targets leave. Servers that match beyond it get no traffic.
	room := p.typeOf(lb).MaxTargets - len(filter(lb.Targets, func(t target) bool { return t.Selector == nil }))
	return mapped(lb.Targets, func(t target) object {
		switch {
		case t.Server != 0:
			return lb.renderServerTarget(p.Servers.get(t.Server), t.Private)
		case t.Selector != nil:
			servers := p.serversBehind(lb, t)
			servers = servers[:min(len(servers), max(room, 0))]
			room -= len(servers)
			return object{
				"type": "label_selector", "label_selector": object{"selector": t.Selector}, "use_private_ip": t.Private,
				"targets": mapped(servers, func(s *server) object { return lb.renderServerTarget(s, t.Private) }),
			}
		default:
			return object{
				"type": "ip", "ip": object{"ip": t.IP},
				"health_status": lb.renderHealth(func(int) health { return healthy }),
			}
		}
	})
}

func (lb *loadBalancer) renderServerTarget(s *server, private bool) object {
	return object{
		"type": "server", "server": object{"id": s.ID}, "use_private_ip": private,
		"health_status": lb.renderHealth(s.healthOn),
	}
}
