package simulator

import (
	"net"
	"net/netip"
	"slices"

	"github.com/hetznercloud/hcloud-go/v2/hcloud/schema"
)

// wireServer overrides the fields of the client's type that cannot express null.
type wireServer struct {
	schema.Server
	PublicNet wireServerPublicNet `json:"public_net"`
}

type wireServerPublicNet struct {
	IPv4        *schema.ServerPublicNetIPv4 `json:"ipv4"`
	IPv6        *schema.ServerPublicNetIPv6 `json:"ipv6"`
	FloatingIPs []int64                     `json:"floating_ips"`
	Firewalls   []schema.ServerFirewall     `json:"firewalls"`
}

func (p *project) renderServer(s *server) wireServer {
	serverType := p.withStock(serverTypes.named(s.Type))
	wire := wireServer{
		Server: schema.Server{
			ID: s.ID, Name: s.Name, Labels: wireLabels(s.Labels), Created: s.Created,
			Status:          s.Status,
			ServerType:      serverType,
			BackupWindow:    nullIfZero(s.BackupWindow),
			RescueEnabled:   s.Rescue,
			Location:        locations.named(s.Location),
			PrimaryDiskSize: s.Disk,
			PrivateNet:      mapped(s.Attachments, renderServerAttachment),
			Protection:      schema.ServerProtection{Delete: s.Protected, Rebuild: s.Protected},
			IncludedTraffic: includedTraffic,
			Volumes:         idsOf(p.volumesOf(s)),
			LoadBalancers: idsOf(filter(p.LoadBalancers, func(lb *loadBalancer) bool {
				return slices.ContainsFunc(lb.Targets, func(t target) bool { return lb.reaches(t, s) })
			})),
		},
		PublicNet: p.renderServerPublicNet(s),
	}
	if image, exists := p.imagesFor(serverType).lookup(schema.IDOrName{Name: s.Image}); exists {
		wire.Image = &image
	}
	if s.ISO != "" {
		wire.ISO = new(isos.named(s.ISO))
	}
	if group := p.PlacementGroups.get(s.PlacementGroup); group != nil {
		wire.PlacementGroup = new(p.renderPlacementGroup(group))
	}
	return wire
}

func (p *project) renderServerPublicNet(s *server) wireServerPublicNet {
	wire := wireServerPublicNet{
		FloatingIPs: idsOf(p.floatingIPsOf(s)),
		Firewalls: mapped(p.firewallsOf(s), func(f *firewall) schema.ServerFirewall {
			return schema.ServerFirewall{ID: f.ID, Status: "applied"}
		}),
	}
	if ip := p.PrimaryIPs.get(s.IPv4); ip != nil {
		wire.IPv4 = &schema.ServerPublicNetIPv4{ID: ip.ID, IP: ip.String(), DNSPtr: ip.pointer(ip.host())}
	}
	if ip := p.PrimaryIPs.get(s.IPv6); ip != nil {
		wire.IPv6 = &schema.ServerPublicNetIPv6{
			ID: ip.ID, IP: ip.String(),
			DNSPtr: mapped(ip.renderPointers(), func(ptr schema.PrimaryIPDNSPTR) schema.ServerPublicNetIPv6DNSPtr {
				return schema.ServerPublicNetIPv6DNSPtr{IP: ptr.IP, DNSPtr: ptr.DNSPtr}
			}),
		}
	}
	return wire
}

func renderServerAttachment(a *attachment) schema.ServerPrivateNet {
	return schema.ServerPrivateNet{
		Network: a.Network, IP: a.IP.String(), AliasIPs: mapped(a.AliasIPs, netip.Addr.String),
		MACAddress: append(net.HardwareAddr{0x86, 0x00}, a.IP.AsSlice()...).String(),
	}
}
