package simulator

import (
	"crypto/tls"
	"net/netip"
	"slices"
	"time"

	"github.com/pulumihcloudx/pulumi-hcloudx/simulator/internal/traffic"
)

// topology describes the project to package traffic, which reads it without the Cloud's lock.
// So it shares nothing that a handler changes in place.
func (c *Cloud) topology() traffic.Topology {
	p := c.project
	t := traffic.Topology{Balancers: map[int64]traffic.Balancer{}, Servers: map[int64]traffic.Server{}}
	for _, s := range p.Servers {
		if backends := c.backendsOf(s); len(backends) > 0 {
			t.Servers[s.ID] = traffic.Server{
				Name: s.Name, Running: s.Status == statusRunning, Backends: backends, Admits: p.admission(s),
				BootedAt: s.startedAt.Add(c.bootTime),
				Addresses: slices.Concat(
					mapped(p.primaryIPsOf(s.publicNet), (*primaryIP).host),
					mapped(s.Attachments, func(a *attachment) netip.Addr { return a.IP }),
				),
			}
		}
	}
	for _, lb := range p.LoadBalancers {
		b := traffic.Balancer{
			Name: lb.Name, Addresses: p.liveAddresses(lb), LeastConnections: lb.Algorithm == "least_connections",
			Services: map[uint16]traffic.Service{},
		}
		for _, s := range lb.Services {
			b.Services[uint16(s.ListenPort)] = p.describeService(s)
		}
		if len(t.Servers) > 0 { // Most tests have no backends, and need not pay for matching selectors.
			b.Targets = filter(p.waysOf(lb), func(way traffic.Target) bool { return t.Servers[way.Server].Backends != nil })
		}
		t.Balancers[lb.ID] = b
	}
	return t
}

// liveAddresses are those on which a load balancer answers.
func (p *project) liveAddresses(lb *loadBalancer) []netip.Addr {
	var addresses []netip.Addr
	if lb.Public {
		addresses = mapped(p.primaryIPsOf(lb.publicNet), (*primaryIP).host)
	}
	if lb.Attachment != nil {
		addresses = append(addresses, lb.Attachment.IP)
	}
	return addresses
}

// waysOf lists a way once, however many targets lead to it.
func (p *project) waysOf(lb *loadBalancer) []traffic.Target {
	var ways []traffic.Target
	for _, t := range p.resolveTargets(lb) {
		for _, s := range t.servers {
			if way := p.wayTo(s, lb, t.Private); !slices.Contains(ways, way) {
				ways = append(ways, way)
			}
		}
	}
	return ways
}

// wayTo needs a server that the load balancer reaches.
func (p *project) wayTo(s *server, lb *loadBalancer, private bool) traffic.Target {
	if private {
		return traffic.Target{Server: s.ID, From: lb.Attachment.IP, To: s.attachmentTo(lb.networkID()).IP}
	}
	return traffic.Target{Server: s.ID, From: p.PrimaryIPs.get(lb.IPv4).host(), To: p.PrimaryIPs.get(s.IPv4).host()}
}

func (p *project) describeService(s service) traffic.Service {
	check := s.HealthCheck
	described := traffic.Service{
		DestinationPort: uint16(s.DestinationPort), ProxyProtocol: s.ProxyProtocol,
		Check: traffic.Check{
			Port: uint16(check.Port), Interval: seconds(check.Interval), Timeout: seconds(check.Timeout), Retries: check.Retries,
		},
	}
	if h := check.HTTP; h != nil {
		described.Check.HTTP = &traffic.HTTPCheck{
			TLS: h.TLS, Domain: h.Domain, Path: h.Path, StatusCodes: h.StatusCodes, Response: h.Response,
		}
	}
	if h := s.HTTP; h != nil {
		described.HTTP = &traffic.HTTP{
			Redirect: h.RedirectHTTP, CookieLifetime: seconds(h.CookieLifetime), IdleTimeout: seconds(h.TimeoutIdle),
			Certificates: mapped(h.Certificates, func(id int64) tls.Certificate { return p.Certificates.get(id).keyPair() }),
		}
		if h.StickySessions {
			described.HTTP.StickyCookie = h.CookieName
		}
	}
	return described
}

func seconds(n int) time.Duration { return time.Duration(n) * time.Second }
