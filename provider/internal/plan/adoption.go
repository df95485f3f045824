package plan

import (
	"context"
	"slices"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/record"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// adopt plans the adoption that the adopt input asks for. If that is impossible, it leaves Record.Adopt unchanged, and
// preflight then refuses the input.
func (p *Plan) adopt(ctx context.Context, project *cloud.Project) error {
	own, wanted := p.Own, p.Spec.Adopt.Value
	named := findLoadBalancer(p.LoadBalancers, wanted)
	switch {
	case p.Spec.Adopt.Unknown, wanted == p.Record.Adopt:
		// An unchanged input adopts nothing. If the adopted load balancer is gone, a new one is created, even if
		// another now has its name.
	case !p.Spec.Adopt.Set:
		if p.Record.Adopt = ""; own.Proof == record.Absent {
			p.Record.Adopted = nil
		}
	case named == nil, own.Proof != record.Absent && own.LoadBalancer != named:
	case own.Proof == record.Labelled && (p.Recorded.ID == "" || spec.ID(p.Recorded.ID) == named.ID):
		p.Record.Adopt = wanted // It is the component's own already, and the inputs describe it as they did.
	default:
		subnetID, err := SubnetOf(ctx, project, named)
		if err != nil {
			return err
		}
		p.Own = record.Own{LoadBalancer: named, Proof: record.Adopting}
		p.Record.Adopt, p.Record.Adopted = wanted, spec.Adopt(named, subnetID)
		// The recorded services and targets belonged to another load balancer, so forget them.
		p.Record.Parts = p.Record.Parts.Where(spec.Part.Standalone)
	}
	return nil
}

func findLoadBalancer(all []*hcloud.LoadBalancer, nameOrID string) *hcloud.LoadBalancer {
	return cloud.Find(all, func(lb *hcloud.LoadBalancer) bool {
		return spec.FormatID(lb.ID) == nameOrID || lb.Name == nameOrID
	})
}

// SubnetOf returns the ID of the subnet that lb is in, or "" if it is in none.
func SubnetOf(ctx context.Context, project *cloud.Project, lb *hcloud.LoadBalancer) (string, error) {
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

// forgetDroppedTargets removes from the adopted values each target that has left both the program and the load
// balancer. If it is declared again, it is treated as new. A target that was only removed by hand keeps its route.
func (p *Plan) forgetDroppedTargets() {
	lb := p.Own.LoadBalancer
	if !p.Record.WasAdopted(lb) {
		return
	}
	adopted, live := *p.Record.Adopted, spec.TargetsOf(lb)
	adopted.Targets = slices.DeleteFunc(slices.Clone(adopted.Targets), func(was spec.Target) bool {
		if p.Spec.CloudControllerManaged.Value {
			// The cloud controller adds and removes servers all the time, so a missing one means nothing. Keep the
			// adopted route until the controller has added a private target.
			return slices.ContainsFunc(live, func(t spec.Target) bool { return t.Private })
		}
		return !was.In(live) && (adopted.Dropped.Has(was.Part()) || !p.Record.Parts.Has(was.Part()))
	})
	p.Record.Adopted = &adopted
}

// noteUndeclared sets Spec.Undeclared to the services of an adopted load balancer that are not in ours, so that the
// outputs can include them.
func (p *Plan) noteUndeclared(services []spec.Service, ours spec.Parts) {
	byPort := func(a, b spec.Service) int { return a.ListenPort.Value - b.ListenPort.Value }
	p.Spec.Undeclared = slices.DeleteFunc(
		slices.SortedFunc(slices.Values(services), byPort),
		func(service spec.Service) bool { return ours.Has(spec.ServiceOn(service.ListenPort.Value)) },
	)
}

// Stored brings the plan up to date once the record has been stored. Storing generates the owner label of a new
// component, and takes over the load balancer that is to be adopted.
func (p *Plan) Stored(ctx context.Context, project *cloud.Project, stored record.Record) error {
	p.Record.Owner = stored.Owner
	if p.Own.Proof != record.Adopting || !stored.WasAdopted(p.Own.LoadBalancer) {
		return nil
	}
	lb, err := project.LoadBalancer(ctx, p.Own.ID)
	if lb != nil && spec.Owns(stored.Owner, lb.Labels) {
		p.Own = record.Own{LoadBalancer: lb, Proof: record.Labelled}
	}
	return err
}
