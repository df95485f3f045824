package simulator

import (
	"slices"

	"github.com/hetznercloud/hcloud-go/v2/hcloud/schema"
)

var errNotAttached = refuse("load_balancer_not_attached_to_network", "the load balancer is not attached to the network")

// networkID is zero for a load balancer that is in no network.
func (lb *loadBalancer) networkID() int64 { return valueOf(lb.Attachment).Network }

func attachLoadBalancer(c *call, lb *loadBalancer, in attachRequest) (reply, error) {
	in.AliasIPs = nil // Only servers have them.
	a, err := c.newAttachment(lb.Location, in)
	if lb.Attachment != nil && !c.cloud.readings.reportsFirst(err) {
		err = refuse("load_balancer_already_attached", "the load balancer is already attached to network %d", lb.networkID())
	}
	if err != nil {
		return reply{}, err
	}
	return c.act("attach_to_network", func() {
		c.lagBehind(lb)
		lb.Attachment = a
	}, referTo(lb), referTo(c.Networks.get(a.Network)))
}

func detachLoadBalancer(c *call, lb *loadBalancer, in schema.LoadBalancerActionDetachFromNetworkRequest) (reply, error) {
	n, err := c.Networks.find(in.Network)
	if err != nil {
		return reply{}, err
	}
	if lb.networkID() != n.ID {
		return reply{}, errNotAttached
	}
	return c.act("detach_from_network", func() {
		c.lagBehind(lb)
		lb.disconnect()
	}, referTo(lb), referTo(n))
}

// disconnect takes the load balancer out of its network. Its private targets go too, and do not come back.
func (lb *loadBalancer) disconnect() {
	lb.Attachment = nil
	lb.dropTargets(target.isPrivate)
}

func enablePublicInterface(c *call, lb *loadBalancer) (reply, error) {
	return c.act("enable_public_interface", func() { lb.Public = true }, referTo(lb))
}

func disablePublicInterface(c *call, lb *loadBalancer) (reply, error) {
	if lb.Attachment == nil {
		return reply{}, errNotAttached
	}
	if slices.ContainsFunc(lb.Targets, func(t target) bool { return !t.isPrivate() }) {
		return reply{}, refuse("targets_without_use_private_ip", "some targets are reached through the public interface")
	}
	return c.act("disable_public_interface", func() { lb.Public = false }, referTo(lb))
}
