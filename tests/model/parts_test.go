package model_test

import (
	"cmp"
	"maps"
	"strings"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/hetznercloud/hcloud-go/v2/hcloud/schema"

	"github.com/pulumihcloudx/pulumi-hcloudx/tests/model/harm"
)

var (
	loadBalancerPart = harm.Part{Kind: harm.LoadBalancer}
	attachmentPart   = harm.Part{Kind: harm.Attachment}
)

// declaredParts is the declaration in the judge's terms.
func (w *world) declaredParts() harm.Parts {
	d := &w.declared
	parts := harm.Parts{loadBalancerPart: d.location}
	if d.pin != "" {
		parts[attachmentPart] = d.pin + "/32"
	} else if d.subnet != nil {
		parts[attachmentPart] = d.subnet.cidr.String()
	}
	maps.Copy(parts, d.records())
	if w.handedOver {
		return parts
	}
	for port, s := range d.listeners() {
		parts[harm.Service.Of(port)] = cmp.Or(s.protocol, "tcp")
	}
	for _, target := range d.targets() {
		parts[harm.Target.Of(target)] = w.routeOf(target)
	}
	return parts
}

// liveParts is the cloud in the judge's terms, without what is a stranger's.
func (w *world) liveParts() harm.Parts {
	lb, _ := w.own()
	parts := partsOf(lb)
	maps.Copy(parts, w.liveRecords(lb))
	for _, certificate := range w.managedCertificates() {
		parts[harm.Certificate.Of(certificate.ID)] = ""
	}
	return parts
}

// partsOf returns a load balancer and what goes with it.
func partsOf(lb schema.LoadBalancer) harm.Parts {
	parts := targetsOf(lb)
	if lb.ID != 0 {
		parts[loadBalancerPart] = lb.Location.Name
	}
	for _, s := range lb.Services {
		if s.ListenPort != trialPort {
			parts[harm.Service.Of(s.ListenPort)] = s.Protocol
		}
	}
	addresses := addressesOf(lb)
	for i, name := range []string{lb.PublicNet.IPv4.DNSPtr, lb.PublicNet.IPv6.DNSPtr} {
		if strings.HasSuffix(name, zoneName) {
			parts[harm.Pointer.Of(addresses[i])] = ""
		}
	}
	for _, attached := range lb.PrivateNet {
		parts[attachmentPart] = attached.IP
	}
	return parts
}

func addressesOf(lbs ...schema.LoadBalancer) (addresses []string) {
	for _, lb := range lbs {
		addresses = append(addresses, lb.PublicNet.IPv4.IP, lb.PublicNet.IPv6.IP)
		for _, attached := range lb.PrivateNet {
			addresses = append(addresses, attached.IP)
		}
	}
	return addresses
}

// foreignParts are those that another tool or the cloud controller made, and the component has not taken over.
func (w *world) foreignParts() harm.Parts {
	switch lb, exists := w.own(); {
	case w.handedOver:
		parts := w.liveParts()
		maps.DeleteFunc(parts, func(p harm.Part, _ string) bool { return p.Kind != harm.Service && p.Kind != harm.Target })
		return parts
	case !exists || lb.ID != w.adoptedID:
		return nil
	case lb.Labels[ownerLabel] == "":
		return w.adoptee
	default:
		return harm.Parts{harm.Service.Of(undeclaredPort): ""}
	}
}

func targetsOf(lb schema.LoadBalancer) harm.Parts {
	parts := harm.Parts{}
	for _, target := range lb.Targets {
		parts[targetPart(target)] = route(target.UsePrivateIP)
	}
	return parts
}

func targetPart(target schema.LoadBalancerTarget) harm.Part {
	switch {
	case target.IP != nil:
		return harm.Target.Of(target.IP.IP)
	case target.Server != nil:
		return harm.Target.Of(target.Server.ID)
	default:
		return harm.Target.Of(target.LabelSelector.Selector)
	}
}

func recordPart(set *hcloud.ZoneRRSet) harm.Part {
	return harm.Record.Of(set.Name + "/" + string(set.Type))
}

func route(private bool) string { return cmp.Or(onlyIf(private, harm.Private), harm.Public) }
