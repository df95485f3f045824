package simulator

import (
	"github.com/hetznercloud/hcloud-go/v2/hcloud/schema"
)

// wireLoadBalancer overrides the fields in which the client's type would write null, or "", where Hetzner does not.
type wireLoadBalancer struct {
	schema.LoadBalancer
	PublicNet object    `json:"public_net"`
	Services  []service `json:"services"`
	Targets   []object  `json:"targets"`
}

func (c *Cloud) renderLoadBalancer(lb *loadBalancer) wireLoadBalancer {
	p := c.project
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
		Targets:  mapped(p.resolveTargets(lb), func(t resolvedTarget) object { return c.renderTarget(lb, t) }),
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

func (c *Cloud) renderTarget(lb *loadBalancer, t resolvedTarget) object {
	renderServer := func(s *server) object {
		return object{
			"type": "server", "server": object{"id": s.ID}, "use_private_ip": t.Private,
			"health_status": lb.renderHealth(c.healthOf(s, lb, t.target)),
		}
	}
	switch {
	case t.Server != 0:
		return renderServer(c.project.Servers.get(t.Server))
	case t.Selector != nil:
		return object{
			"type": "label_selector", "label_selector": object{"selector": t.Selector}, "use_private_ip": t.Private,
			"targets": mapped(t.servers, renderServer),
		}
	default:
		return object{
			"type": "ip", "ip": object{"ip": t.IP},
			"health_status": lb.renderHealth(c.healthOfDedicated(t.IP, lb)),
		}
	}
}
