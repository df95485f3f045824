package plantest

import (
	"crypto/sha256"
	"fmt"
	"net/netip"
	"slices"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/slice"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/stack"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

// Deploy leaves what the component's first update would: a load balancer with the owner label and the declared services
// and targets, its record, and its children in the state. Its private address is 10.0.1.254 unless the inputs pin one.
// Deploy makes no DNS record and no managed certificate.
func (c *Cluster) Deploy(in Inputs) *hcloud.LoadBalancer {
	c.T.Helper()
	made := c.Plan(in)
	s, ctx, client := made.Spec, c.T.Context(), &c.Client().LoadBalancer
	c.Stack.Record = made.Record
	c.Stack.Record.Owner = spec.NewOwner()

	wanted := simulator.LoadBalancer{
		Name: s.Name.Value, Location: made.Record.Location, Type: s.Type.Value,
		Labels: map[string]string{spec.OwnerLabel: c.Stack.Record.Owner},
	}
	for key, value := range s.Labels.Value {
		wanted.Labels[key] = value.Value
	}
	if subnet, ok := s.Subnet(); ok {
		wanted.Network, wanted.IP = subnet.NetworkID, s.PrivateIP.Or("10.0.1.254").Value
	}
	lb := &hcloud.LoadBalancer{ID: c.AddLoadBalancer(wanted)}
	c.AddChild("hcloud:index/loadBalancer:LoadBalancer", "", stack.Resource{
		ID: spec.FormatID(lb.ID), Name: wanted.Name, Type: wanted.Type,
	})
	c.AddChild("hcloudx:index:PrivateAddress", "-address", stack.Resource{IP: input.Of(wanted.IP)})

	for _, service := range s.Listeners {
		c.deployService(lb, service)
	}
	for _, target := range s.KnownTargets() {
		c.deployTarget(lb, target)
	}
	if s.PrivateOnly() {
		c.Must(client.DisablePublicInterface(ctx, lb))
	}
	protection := hcloud.LoadBalancerChangeProtectionOpts{Delete: &s.DeleteProtection.Value}
	c.Must(client.ChangeProtection(ctx, lb, protection))
	return c.LoadBalancer(lb.ID)
}

func (c *Cluster) deployService(lb *hcloud.LoadBalancer, service spec.Service) {
	c.T.Helper()
	certificates := slice.Map(input.Flatten(service.CertificateIDs).Value, spec.ID)
	c.Must(c.Client().LoadBalancer.AddService(c.T.Context(), lb, service.Request(certificates)))

	port, check := service.ListenPort.Value, service.HealthCheck.Value
	child := stack.Resource{
		ID: fmt.Sprintf("%d__%d", lb.ID, port), Protocol: service.Protocol.Value,
		DestinationPort: service.DestinationPort, ProxyProtocol: service.ProxyProtocol,
	}
	child.HealthCheck.Protocol, child.HealthCheck.Port, child.HealthCheck.HTTP = check.Protocol, check.Port, check
	c.AddChild("hcloud:index/loadBalancerService:LoadBalancerService", fmt.Sprint("-service-", port), child)
}

func (c *Cluster) deployTarget(lb *hcloud.LoadBalancer, target spec.Target) {
	c.T.Helper()
	c.AddTarget(lb.ID, target)
	digest := sha256.Sum256([]byte(target.Value))
	id := map[spec.TargetKind]string{
		spec.SelectorTarget: fmt.Sprintf("lb-label-selector-tgt-%x-%d", digest, lb.ID),
		spec.ServerTarget:   fmt.Sprintf("lb-srv-tgt-%s-%d", target.Value, lb.ID),
		spec.IPTarget:       fmt.Sprintf("lb-ip-tgt-%x-%d", digest, lb.ID),
	}[target.Kind]
	suffix := "-target-" + spec.Digest(target.Value)
	c.AddChild("hcloud:index/loadBalancerTarget:LoadBalancerTarget", suffix, stack.Resource{ID: id})
}

// AddTarget adds a target in Hetzner only.
func (c *Cluster) AddTarget(loadBalancerID int64, target spec.Target) {
	c.T.Helper()
	ctx, client, lb := c.T.Context(), &c.Client().LoadBalancer, &hcloud.LoadBalancer{ID: loadBalancerID}
	switch target.Kind {
	case spec.SelectorTarget:
		c.Must(client.AddLabelSelectorTarget(ctx, lb, hcloud.LoadBalancerAddLabelSelectorTargetOpts{
			Selector: target.Value, UsePrivateIP: &target.Private,
		}))
	case spec.ServerTarget:
		c.Must(client.AddServerTarget(ctx, lb, hcloud.LoadBalancerAddServerTargetOpts{
			Server: &hcloud.Server{ID: spec.ID(target.Value)}, UsePrivateIP: &target.Private,
		}))
	default:
		address := netip.MustParseAddr(target.Value)
		c.Must(client.AddIPTarget(ctx, lb, hcloud.LoadBalancerAddIPTargetOpts{IP: address.AsSlice()}))
	}
}

// AddChild puts a child of the component in the state. Its name is the component's with suffix.
func (c *Cluster) AddChild(token, suffix string, child stack.Resource) {
	parent := c.Stack.URNs[0]
	child.URN = resource.CreateURN(parent.Name()+suffix, token, parent, "", "")
	c.Stack.State = append(c.Stack.State, child)
}

// Forget takes the children of a kind, such as LoadBalancerService, out of the state. A killed run leaves it so.
func (c *Cluster) Forget(kind string) {
	c.Stack.State = slices.DeleteFunc(c.Stack.State, stack.OfKind(kind))
}

// Selector returns a target that reaches the servers that match over the network.
func Selector(selector string) spec.Target {
	return spec.Target{Kind: spec.SelectorTarget, Value: selector, Private: true}
}
