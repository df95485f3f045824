package simulator

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"

	"github.com/hetznercloud/hcloud-go/v2/hcloud/schema"
)

// Network describes a network for [Cloud.AddNetwork].
type Network struct {
	Name    string   `json:"name"`
	IPRange string   `json:"ipRange"`
	Subnets []Subnet `json:"subnets"`
	Routes  []Route  `json:"routes"`
}

// Subnet is part of a [Network].
type Subnet struct {
	IPRange string `json:"ipRange"`
	Type    string `json:"type"` // cloud, the default, or vswitch.
	Zone    string `json:"zone"` // eu-central by default.
}

// Route is part of a [Network].
type Route struct {
	Destination string `json:"destination"`
	Gateway     string `json:"gateway"`
}

// Server describes a running server for [Cloud.AddServer].
type Server struct {
	Name       string            `json:"name"`
	Location   string            `json:"location"` // fsn1 by default.
	Labels     map[string]string `json:"labels"`
	Network    int64             `json:"-"`  // Zero for none.
	IP         string            `json:"ip"` // The network's lowest free address by default.
	AliasIPs   []string          `json:"aliasIps"`
	NoPublicIP bool              `json:"noPublicIp"`
}

// LoadBalancer describes a load balancer for [Cloud.AddLoadBalancer].
// Add its services and targets through [Cloud.Client].
type LoadBalancer struct {
	Name     string            `json:"name"`
	Location string            `json:"location"` // fsn1 by default.
	Type     string            `json:"type"`     // lb11 by default.
	Labels   map[string]string `json:"labels"`
	Network  int64             `json:"-"`  // Zero for none.
	IP       string            `json:"ip"` // The network's lowest free address by default.
}

// Image describes a snapshot for [Cloud.AddImage], such as one that Packer has built.
type Image struct {
	Description  string            `json:"description"`
	Architecture string            `json:"architecture"` // x86, the default, or arm.
	Labels       map[string]string `json:"labels"`
}

// AddNetwork adds a network and returns its ID.
func (c *Cloud) AddNetwork(n Network) int64 {
	return stage(c, "AddNetwork", n.addTo)
}

// AddServer adds a server and returns its ID.
func (c *Cloud) AddServer(s Server) int64 {
	return stage(c, "AddServer", s.addTo)
}

// AddLoadBalancer adds a load balancer and returns its ID.
func (c *Cloud) AddLoadBalancer(lb LoadBalancer) int64 {
	return stage(c, "AddLoadBalancer", func(p *project) (int64, error) { return lb.addTo(p, c.quota) })
}

// AddImage adds a snapshot that fits every server type of its architecture, and returns its ID.
func (c *Cloud) AddImage(i Image) int64 {
	return stage(c, "AddImage", i.addTo)
}

// AddZone adds a primary DNS zone and returns its ID.
func (c *Cloud) AddZone(name string) int64 {
	return stage(c, "AddZone", func(p *project) (int64, error) { return addPrimaryZone(p, name) })
}

// AddCertificate adds an uploaded certificate and returns its ID. Without domains it is for example.com.
func (c *Cloud) AddCertificate(name string, domains ...string) int64 {
	if len(domains) == 0 {
		domains = []string{"example.com"}
	}
	return stage(c, "AddCertificate", func(p *project) (int64, error) {
		if err := cmp.Or(p.Certificates.checkNew(name, nil), checkCertificateDomains(domains)); err != nil {
			return 0, err
		}
		cert := &certificate{
			identity: p.newIdentity(name, nil), keyMaterial: selfSigned(domains), Type: uploaded, Domains: slices.Clone(domains),
		}
		p.Certificates.add(cert)
		return cert.ID, nil
	})
}

// AddPrimaryIP adds an unassigned Primary IP, "ipv4" or "ipv6", and returns its ID. It outlives its assignee.
func (c *Cloud) AddPrimaryIP(version, location string) int64 {
	return stage(c, "AddPrimaryIP", func(p *project) (int64, error) {
		place, locationErr := locations.choose(idOrName(cmp.Or(location, defaultLocation)))
		if err := cmp.Or(checkOneOf("version", version, ipv4, ipv6), locationErr); err != nil {
			return 0, err
		}
		return p.addPrimaryIP(version, place.Name).ID, nil
	})
}

// AddDedicatedServer gives the project's owner a dedicated server, whose public address may then be an IP target.
// Addresses in the vswitch subnet of a load balancer's network are accepted without this.
func (c *Cloud) AddDedicatedServer(ip string) {
	c.edit("AddDedicatedServer", func(p *project) error { return p.addDedicatedServer(ip) })
}

// RemoveServer deletes a server, protected or not, and the targets that name it.
func (c *Cloud) RemoveServer(id int64) {
	c.edit("RemoveServer", func(p *project) error {
		s, err := p.Servers.find(id)
		if err == nil {
			p.removeServer(s)
		}
		return err
	})
}

// RevokeToken makes the API reject a read-write token from now on.
func (c *Cloud) RevokeToken(token string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.tokens = slices.DeleteFunc(c.tokens, func(valid string) bool { return valid == token })
}

// DeprecateLoadBalancerType announces the end of a type. It can still be ordered.
func (c *Cloud) DeprecateLoadBalancerType(name string) {
	c.edit("DeprecateLoadBalancerType", func(p *project) error {
		t, err := p.loadBalancerTypes().choose(idOrName(name))
		if err == nil && t.Deprecation == nil {
			p.DeprecatedTypes = append(p.DeprecatedTypes, t.Name)
		}
		return err
	})
}

// SetHealth sets what load balancers report about a running server on one listen port, or on all if that is 0.
// The status is healthy, unhealthy or unknown. The detail may be empty;
// with "unexpected_http_status", the HTTP status code reported is 503.
// It has no effect while the server has a [Backend].
func (c *Cloud) SetHealth(serverID int64, listenPort int, status, detail string) {
	c.edit("SetHealth", func(p *project) error {
		s, findErr := p.Servers.find(serverID)
		if err := cmp.Or(findErr, checkOneOf("status", status, "healthy", "unhealthy", "unknown")); err != nil {
			return err
		}
		if s.Health == nil || listenPort == allPorts {
			s.Health = map[int]health{}
		}
		s.Health[listenPort] = health{Status: status, Detail: detail}
		return nil
	})
}

// StopDedicatedServer makes load balancers report an IP target as unhealthy.
func (c *Cloud) StopDedicatedServer(ip string) {
	c.edit("StopDedicatedServer", func(p *project) error {
		addr, err := netip.ParseAddr(ip)
		p.StoppedDedicated = append(p.StoppedDedicated, addr)
		return err
	})
}

// edit runs a scene method under the lock. An error is a mistake in the caller's test, so it panics.
func (c *Cloud) edit(method string, change func(*project) error) {
	c.lockProject()
	defer c.unlockProject()
	if err := change(c.project); err != nil {
		panic(fmt.Sprintf("simulator: %s: %v", method, err))
	}
}

// stage is edit for a method with a result.
func stage[T any](c *Cloud, method string, run func(*project) (T, error)) (result T) {
	c.edit(method, func(p *project) (err error) {
		result, err = run(p)
		return err
	})
	return result
}

func (n Network) addTo(p *project) (int64, error) {
	added, err := p.addNetwork(schema.NetworkCreateRequest{
		Name: n.Name, IPRange: n.IPRange,
		Routes: mapped(n.Routes, func(r Route) schema.NetworkRoute { return schema.NetworkRoute(r) }),
		Subnets: mapped(n.Subnets, func(s Subnet) schema.NetworkSubnet {
			wanted := schema.NetworkSubnet{
				IPRange: s.IPRange, Type: cmp.Or(s.Type, "cloud"), NetworkZone: cmp.Or(s.Zone, defaultNetworkZone),
			}
			if s.Type == vSwitchType {
				wanted.VSwitchID = p.lastID - idFloor + 1 // Differs for each network.
			}
			return wanted
		}),
	})
	if err != nil {
		return 0, fmt.Errorf("network %q: %w", n.Name, err)
	}
	return added.ID, nil
}

func (s Server) addTo(p *project) (int64, error) {
	var networks []attachRequest
	if s.Network != 0 {
		networks = []attachRequest{{Network: s.Network, IP: s.IP, AliasIPs: s.AliasIPs, anySubnet: true}}
	} else if s.IP != "" || len(s.AliasIPs) > 0 {
		return 0, fmt.Errorf("server %q has a private address but no network", s.Name)
	}
	added, err := p.addServer(serverRequest{
		Name: s.Name, Location: s.Location, Labels: s.Labels,
		Type: idOrName(defaultServerType), Image: idOrName(defaultImage),
		PublicNet: publicNetRequest{EnableIPv4: new(!s.NoPublicIP), EnableIPv6: new(!s.NoPublicIP)},
	}, networks)
	if err != nil {
		return 0, fmt.Errorf("server %q: %w", s.Name, err)
	}
	return added.ID, nil
}

func (lb LoadBalancer) addTo(p *project, quota int) (int64, error) {
	if lb.Network == 0 && lb.IP != "" {
		return 0, fmt.Errorf("load balancer %q has a private address but no network", lb.Name)
	}
	added, err := p.addLoadBalancer(loadBalancerRequest{
		Name: lb.Name, Labels: lb.Labels,
		Location: cmp.Or(lb.Location, defaultLocation), Type: idOrName(cmp.Or(lb.Type, defaultLoadBalancerType)),
	}, attachRequest{Network: lb.Network, IP: lb.IP, anySubnet: true}, quota)
	if err != nil {
		return 0, fmt.Errorf("load balancer %q: %w", lb.Name, err)
	}
	return added.ID, nil
}

func (i Image) addTo(p *project) (int64, error) {
	architecture := cmp.Or(i.Architecture, "x86")
	if err := cmp.Or(checkOneOf("architecture", architecture, "x86", "arm"), checkLabels(i.Labels)); err != nil {
		return 0, err
	}
	added := &image{identity: p.newIdentity("", i.Labels), Description: i.Description, Architecture: architecture, Disk: systemImageGB}
	p.Images.add(added)
	return added.ID, nil
}

func addPrimaryZone(p *project, name string) (int64, error) {
	added, err := p.addZone(schema.ZoneCreateRequest{Name: name, Mode: primaryMode})
	if err != nil {
		return 0, fmt.Errorf("zone %q: %w", name, err)
	}
	return added.ID, nil
}

func (p *project) addDedicatedServer(text string) error {
	ip, err := netip.ParseAddr(text)
	if err != nil || ip.IsPrivate() {
		return fmt.Errorf("dedicated server %q is not a public IP address", text)
	}
	p.DedicatedServers = append(p.DedicatedServers, ip)
	return nil
}
