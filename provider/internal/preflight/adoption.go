package preflight

import (
	"context"
	"slices"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/pulumi/pulumi/sdk/v3/go/common/slice"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/memory"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// adopt follows the adopt input. An input that the memory does not come to repeat is refused.
func (p *Plan) adopt(ctx context.Context, project *cloud.Project) error {
	m, own, wanted := &p.Memory, p.Own, p.Spec.Adopt.Value
	named := findLoadBalancer(p.all, wanted)
	switch {
	case p.Spec.Adopt.Unknown, wanted == m.Adopt: // If it is gone it is made again. A stranger with its name is not adopted.
	case !p.Spec.Adopt.Set:
		if m.Adopt = ""; own.Proof == memory.Absent {
			m.Adopted = nil
		}
	case named == nil, own.Proof != memory.Absent && own.LoadBalancer != named:
	case own.Proof == memory.Labelled && (p.Recorded.ID == "" || spec.ID(p.Recorded.ID) == named.ID):
		m.Adopt = wanted // It is the component's own already, and the inputs describe it as they did.
	default:
		subnetID, err := subnetOf(ctx, project, named)
		if err != nil {
			return err
		}
		p.Own = memory.Own{LoadBalancer: named, Proof: memory.Adopting}
		m.Adopt, m.Adopted = wanted, spec.Adopt(named, subnetID)
		// What was made on another load balancer says nothing of this one's services and targets.
		m.Parts = m.Parts.Where(spec.Part.Standalone)
	}
	return nil
}

func findLoadBalancer(all []*hcloud.LoadBalancer, nameOrID string) *hcloud.LoadBalancer {
	return cloud.Find(all, func(lb *hcloud.LoadBalancer) bool { return spec.FormatID(lb.ID) == nameOrID || lb.Name == nameOrID })
}

// subnetOf returns the ID of the subnet that lb is in, or nothing.
func subnetOf(ctx context.Context, project *cloud.Project, lb *hcloud.LoadBalancer) (string, error) {
	for _, attached := range lb.PrivateNet {
		network, err := project.Network(ctx, attached.Network.ID)
		if network == nil {
			return "", err
		}
		for _, subnet := range network.Subnets {
			if subnet.IPRange.Contains(attached.IP) {
				return spec.Subnet{NetworkID: network.ID, Range: cloud.Prefix(subnet.IPRange)}.String(), nil
			}
		}
	}
	return "", nil
}

// forgetDroppedTargets makes an adopted target that has left the program a new one, should it be declared again.
// One that was only removed by hand keeps its route.
func (p *Plan) forgetDroppedTargets() {
	m, lb := &p.Memory, p.Own.LoadBalancer
	if !m.WasAdopted(lb) {
		return
	}
	adopted, live := *m.Adopted, spec.TargetsOf(lb)
	adopted.Targets = slices.DeleteFunc(slices.Clone(adopted.Targets), func(was spec.Target) bool {
		if p.Spec.CloudControllerManaged.Value {
			// Its servers come and go. The adopted route holds until it has taken the other.
			return slices.ContainsFunc(live, func(t spec.Target) bool { return t.Private })
		}
		return !was.In(live) && (adopted.Dropped.Has(was.Part()) || !m.Parts.Has(was.Part()))
	})
	m.Adopted = &adopted
}

// noteUndeclared tells the outputs which of an adopted load balancer's services stay beside the declared ones.
func (p *Plan) noteUndeclared(services []spec.Service, ours spec.Parts) {
	p.Spec.Undeclared = slices.DeleteFunc(
		slices.SortedFunc(slices.Values(services), func(a, b spec.Service) int { return a.ListenPort.Value - b.ListenPort.Value }),
		func(service spec.Service) bool { return ours.Has(spec.ServiceOn(service.ListenPort.Value)) },
	)
}

func (c check) adoption() {
	adopt, own := c.Spec.Adopt, c.Own
	switch {
	case adopt.Unknown && own.LoadBalancer == nil:
		c.Warn(adopt.Meta, "is not known yet, so this preview cannot name the ports and targets that adopting adds. "+
			"Give the load balancer's name or ID as a plain value to see them.")
	case !adopt.Known():
	case c.Memory.Adopt != adopt.Value && own.Proof >= memory.Unlabelled:
		c.Refuse(adopt.Meta, "%q is not this component's %s. Remove adopt, and declare another component to adopt it.",
			adopt.Value, cloud.DescribeLoadBalancer(own.LoadBalancer))
	case c.Memory.Adopt != adopt.Value:
		c.Refuse(adopt.Meta, "the project has no load balancer with the name or ID %q. Use one that it has (%s), or remove adopt.",
			adopt.Value, orNone(slice.Map(c.all, func(lb *hcloud.LoadBalancer) string { return lb.Name })))
	case own.LoadBalancer == nil:
		c.Warn(adopt.Meta, "load balancer %q no longer exists. A new one is made from the inputs and the adopted values.", adopt.Value)
	case !c.project.Claims.Exclusive("load balancer "+spec.FormatID(own.ID), c.request.Claimant):
		c.Refuse(adopt.Meta, "another ClusterLoadBalancer in this stack adopts %q too. Remove one of them.", adopt.Value)
	default:
		c.reportUndeclared()
		if own.Proof == memory.Adopting {
			c.consent()
			c.adoptionChanges()
		}
		c.takeover()
	}
}

func (c check) reportUndeclared() {
	if c.Spec.CloudControllerManaged.Value {
		return
	}
	if c.Own.Labels[spec.ControllerLabel] != "" {
		c.Warn(c.Spec.Adopt.Meta, "the cloud controller has marked %s for a Kubernetes Service. While that Service exists it "+
			"rewrites services and targets, and deleting it deletes the load balancer unless deleteProtection is true. "+
			"Set cloudControllerManaged to share the load balancer with it.", cloud.DescribeLoadBalancer(c.Own.LoadBalancer))
	}
	if kept := c.undeclared().Without(c.Leftovers); len(kept) > 0 {
		c.Warn(c.Spec.Adopt.Meta, "not declared, and kept as they are: %s. Declare them to manage them here.", input.Enumerate(kept))
	}
}
