package model_test

import (
	"cmp"
	"maps"
	"slices"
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
	if d.dns {
		name := cmp.Or(strings.TrimSuffix(strings.TrimSuffix(d.hostname, zoneName), "."), "@")
		parts[harm.Record.Of(name+"/A")] = harm.Current
		if !d.private {
			parts[harm.Record.Of(name+"/AAAA")] = harm.Current
		}
	}
	if w.handedOver {
		return parts
	}
	for port, s := range d.listeners() {
		parts[harm.Service.Of(port)] = cmp.Or(s.protocol, "tcp")
	}
	for _, target := range d.targets() {
		parts[harm.Target.Of(target)] = route(d.subnet != nil && target != dedicatedServer)
	}
	return parts
}

// liveParts is the cloud in the judge's terms, without what is a stranger's.
func (w *world) liveParts() harm.Parts {
	lb, exists := w.own()
	parts := targetsOf(lb)
	if exists {
		parts[loadBalancerPart] = lb.Location.Name
	}
	for _, s := range lb.Services {
		parts[harm.Service.Of(s.ListenPort)] = s.Protocol
	}
	addresses := []string{lb.PublicNet.IPv4.IP, lb.PublicNet.IPv6.IP}
	for i, name := range []string{lb.PublicNet.IPv4.DNSPtr, lb.PublicNet.IPv6.DNSPtr} {
		if strings.HasSuffix(name, zoneName) {
			parts[harm.Pointer.Of(addresses[i])] = ""
		}
	}
	for _, attached := range lb.PrivateNet {
		parts[attachmentPart], addresses = attached.IP, append(addresses, attached.IP)
	}
	for _, set := range w.recordSets() {
		current := slices.Contains(addresses, set.Records[0].Value)
		parts[recordPart(set)] = cmp.Or(onlyIf(current, harm.Current), harm.Stale)
	}
	for _, certificate := range w.managedCertificates() {
		parts[harm.Certificate.Of(certificate.ID)] = ""
	}
	return parts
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
