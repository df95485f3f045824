package harness

import (
	"maps"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

// DeleteAtConsole deletes a load balancer behind Pulumi's back.
func (c *Cluster) DeleteAtConsole(lb LoadBalancer) {
	c.T.Helper()
	_, _, err := c.Client().LoadBalancer.DeleteWithResult(c.T.Context(), &hcloud.LoadBalancer{ID: lb.ID})
	require.NoError(c.T, err)
}

// Foreign describes a load balancer that another tool made.
type Foreign struct {
	simulator.LoadBalancer
	Services  []hcloud.LoadBalancerAddServiceOpts
	Selectors []string
	Servers   []int64
	// PublicTargets is the API's default, which the console and plain Terraform keep.
	PublicTargets bool
}

func (c *Cluster) AddForeign(f Foreign) LoadBalancer {
	c.T.Helper()
	ctx, client := c.T.Context(), &c.Client().LoadBalancer
	lb, private := &hcloud.LoadBalancer{ID: c.AddLoadBalancer(f.LoadBalancer)}, new(!f.PublicTargets)
	must := func(_ *hcloud.Action, _ *hcloud.Response, err error) { require.NoError(c.T, err) }
	for _, service := range f.Services {
		must(client.AddService(ctx, lb, service))
	}
	for _, selector := range f.Selectors {
		must(client.AddLabelSelectorTarget(ctx, lb, hcloud.LoadBalancerAddLabelSelectorTargetOpts{Selector: selector, UsePrivateIP: private}))
	}
	for _, id := range f.Servers {
		must(client.AddServerTarget(ctx, lb, hcloud.LoadBalancerAddServerTargetOpts{Server: &hcloud.Server{ID: id}, UsePrivateIP: private}))
	}
	return c.LoadBalancer(f.Name)
}

func Forwarding(listenPort, destinationPort int) hcloud.LoadBalancerAddServiceOpts {
	return hcloud.LoadBalancerAddServiceOpts{
		Protocol: hcloud.LoadBalancerServiceProtocolTCP, ListenPort: &listenPort, DestinationPort: &destinationPort,
	}
}

// Adopts runs the declared adoption of lb, and returns the preview's warnings. It asserts that lb only
// gains labels and protection, that nothing is taken off it even for a moment, and that the next preview is empty.
func (s *Stack) Adopts(lb LoadBalancer) string {
	s.T.Helper()
	var warnings string
	assert.Empty(s.T, s.Cluster.WritesDuring(func() { warnings = WarningsOf(s.Preview()) }))
	assert.NotContains(s.T, warnings, "interrupt")

	effects := s.Cluster.EffectsOf(func() { s.Up() })
	harmless := []string{"PUT load_balancers", "update_service", "enable_public_interface", "change_protection"}
	if !lb.PublicNet.Enabled {
		harmless[2] = "disable_public_interface"
	}
	assert.Subset(s.T, harmless, effects)

	now := s.Cluster.LoadBalancer(lb.Name)
	assert.Subset(s.T, now.Labels, lb.Labels)
	lb.Labels, lb.Protection = now.Labels, now.Protection
	assert.Equal(s.T, lb, now)
	assert.Equal(s.T, lb.PrivateIP(), s.Output("privateIp"))
	s.AssertSettled()
	return warnings
}

const (
	AnnotationPrefix = "load-balancer.hetzner.cloud/"
	ServiceUIDLabel  = "hcloud-ccm/service-uid"
)

func HandedOver(more Inputs) Inputs {
	in := Inputs{"role": "ingress", "cloudControllerManaged": true}
	maps.Copy(in, more)
	return in
}

// ServeAsController does to a load balancer what hcloud-cloud-controller-manager does for a Service on port 80.
func (c *Cluster) ServeAsController(name, serviceUID string) {
	c.T.Helper()
	c.MarkForService(name, serviceUID)
	api, lb := c.Client().LoadBalancer, &hcloud.LoadBalancer{ID: c.LoadBalancer(name).ID}
	_, _, err := api.AddService(c.T.Context(), lb, hcloud.LoadBalancerAddServiceOpts{
		Protocol: hcloud.LoadBalancerServiceProtocolTCP, ListenPort: new(80), DestinationPort: new(30080),
	})
	require.NoError(c.T, err)
	for _, id := range c.Workers {
		_, _, err := api.AddServerTarget(c.T.Context(), lb, hcloud.LoadBalancerAddServerTargetOpts{
			Server: &hcloud.Server{ID: id}, UsePrivateIP: new(true),
		})
		require.NoError(c.T, err)
	}
}

func (c *Cluster) MarkForService(name, serviceUID string) {
	c.T.Helper()
	lb := c.LoadBalancer(name)
	lb.Labels[ServiceUIDLabel] = serviceUID
	_, _, err := c.Client().LoadBalancer.Update(c.T.Context(), &hcloud.LoadBalancer{ID: lb.ID}, hcloud.LoadBalancerUpdateOpts{Labels: lb.Labels})
	require.NoError(c.T, err)
}

func (c *Cluster) Resize(to string) {
	c.T.Helper()
	_, _, err := c.Client().LoadBalancer.ChangeType(c.T.Context(), &hcloud.LoadBalancer{ID: c.LoadBalancer(APIName).ID},
		hcloud.LoadBalancerChangeTypeOpts{LoadBalancerType: &hcloud.LoadBalancerType{Name: to}})
	require.NoError(c.T, err)
}

func (c *Cluster) Protect(name string) {
	c.T.Helper()
	_, _, err := c.Client().LoadBalancer.ChangeProtection(c.T.Context(), &hcloud.LoadBalancer{ID: c.LoadBalancer(name).ID},
		hcloud.LoadBalancerChangeProtectionOpts{Delete: new(true)})
	require.NoError(c.T, err)
}

func (c *Cluster) Relabel(name string, edit func(map[string]string)) {
	c.T.Helper()
	lb := c.LoadBalancer(name)
	edit(lb.Labels)
	_, _, err := c.Client().LoadBalancer.Update(c.T.Context(), &hcloud.LoadBalancer{ID: lb.ID}, hcloud.LoadBalancerUpdateOpts{Labels: lb.Labels})
	require.NoError(c.T, err)
}

var HidePrimaryIPs = Transform{LoadBalancerType, func(child *pulumi.ResourceTransformResult) {
	delete(child.Props, "ipv4Id")
	delete(child.Props, "ipv6Id")
}}

// AddLoadBalancerOnPrimaryIP adds one with the default name, and returns the user's Primary IPv4 that it has.
func (c *Cluster) AddLoadBalancerOnPrimaryIP() *hcloud.PrimaryIP {
	c.T.Helper()
	ip := &hcloud.PrimaryIP{ID: c.AddPrimaryIP("ipv4", "fsn1")}
	_, _, err := c.Client().LoadBalancer.Create(c.T.Context(), hcloud.LoadBalancerCreateOpts{
		Name: APIName, LoadBalancerType: &hcloud.LoadBalancerType{Name: "lb11"}, Location: &hcloud.Location{Name: "fsn1"},
		PublicNet: &hcloud.LoadBalancerCreateOptsPublicNet{IPv4: ip},
	})
	require.NoError(c.T, err)
	return ip
}

func (c *Cluster) SetAutoDelete(ip *hcloud.PrimaryIP, on bool) {
	c.T.Helper()
	_, _, err := c.Client().PrimaryIP.Update(c.T.Context(), ip, hcloud.PrimaryIPUpdateOpts{AutoDelete: &on})
	require.NoError(c.T, err)
}

var Relabelled = Inputs{"labels": Inputs{"team": "web"}}

var EverySetting = []string{"type", "algorithm", "name", "labels"}

func Ignoring(r sandbox.Resource, paths ...string) sandbox.Resource {
	return WithOptions(r, Inputs{"ignoreChanges": paths})
}

// OwnerOf returns what adoptFrom must be to take a load balancer from its component.
func (c *Cluster) OwnerOf(name string) string { return c.LoadBalancer(name).Labels["hcloudx/owner"] }

// TakingOver adopts a load balancer from the component that has it.
func (c *Cluster) TakingOver(name string, more ...Inputs) Inputs {
	return Merged(Inputs{"adopt": name, "adoptFrom": c.OwnerOf(name)}, Merged(more...))
}

func (s *Stack) URNs() (urns []string) {
	s.T.Helper()
	state, err := s.State()
	require.NoError(s.T, err)
	for _, r := range state.Resources {
		if r.Type != "pulumi:providers:pulumi" { // The engine drops its own provider whenever nothing asks for it.
			urns = append(urns, string(r.URN))
		}
	}
	return urns
}

const APIURN = "urn:pulumi:" + sandbox.StackName + "::" + sandbox.ProjectName + "::" + sandbox.ComponentType + "$" + LoadBalancerType + "::api"

// AddForeignIngress adds a working load balancer that has the default name of an ingress.
func (c *Cluster) AddForeignIngress() LoadBalancer {
	return c.AddForeign(Foreign{
		LoadBalancer: simulator.LoadBalancer{Name: IngressName, Network: c.Network, IP: "10.0.1.200"},
		Services:     []hcloud.LoadBalancerAddServiceOpts{Forwarding(80, 30080), Forwarding(443, 30443), Forwarding(8080, 30808)},
		Selectors:    []string{"cluster=prod,role=worker"},
	})
}
