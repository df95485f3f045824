package spec

import (
	"net/netip"
	"slices"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/address"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
)

// checkRole refuses inputs that contradict the role or cloudControllerManaged.
func (s *Spec) checkRole(report *input.Report) {
	controllerManaged := Is(s.CloudControllerManaged, true)
	if controllerManaged && s.ServesAPI() {
		report.Refuse(s.CloudControllerManaged.Meta, "true is for ingress only: the cloud controller would delete "+
			`the Kubernetes API's service on 6443. Remove it, or set role to "ingress".`)
	}
	if Is(s.IncludeControlPlanes, true) && Is(s.Role, ControlPlane) {
		report.Refuse(s.IncludeControlPlanes.Meta,
			`true is for ingress only. Remove it, or set role to "ingress" or "combined".`)
	}
	if !controllerManaged {
		if Is(s.DefaultServices, false) && !s.Services.Set && !s.Adopt.Set {
			report.Refuse(s.DefaultServices.Meta,
				"false leaves the load balancer with no service. Add services, or remove it.")
		}
		return
	}

	for _, owned := range []input.Meta{s.Services.Meta, s.LabelSelectors.Meta, s.ServerIDs.Meta, s.TargetIPs.Meta} {
		if owned.Known() {
			report.Refuse(owned, "with cloudControllerManaged, the cloud controller owns services and targets. "+
				"Remove this input and configure the Kubernetes Service instead.")
		}
	}
	if Is(s.DeleteProtection, false) {
		report.Warn(s.DeleteProtection.Meta, "is false, so the cloud controller deletes this load balancer "+
			"when its Kubernetes Service is deleted.")
	}
}

// checkNetwork refuses inputs that contradict the subnet or the public interface.
func (s *Spec) checkNetwork(report *input.Report) {
	if !s.SubnetID.Set {
		s.checkWithoutSubnet(report)
	}
	if subnet, ok := s.Subnet(); ok && subnet.Range.IsValid() {
		s.checkInSubnet(subnet.Range, report)
	}
	if !s.PrivateOnly() {
		return
	}
	if Is(s.PrivateTargets, false) {
		report.Refuse(s.PrivateTargets.Meta,
			"false needs the public interface. Remove it, or set publicInterface to true.")
	}
	for _, primary := range []input.Field[string]{s.PrimaryIPv4ID, s.PrimaryIPv6ID} {
		if primary.Known() {
			report.Refuse(primary.Meta,
				"Primary IP %s needs the public interface. Remove it, or remove publicInterface.", primary.Value)
		}
	}
	for _, ip := range s.TargetIPs.Value {
		if ip.Known() && !IsPrivate(ip.Value) {
			report.Refuse(ip.Meta,
				"%s is public, and publicInterface is false. Use the server's vSwitch address.", ip.Value)
		}
	}
}

func (s *Spec) checkWithoutSubnet(report *input.Report) {
	if s.PrivateOnly() {
		report.Refuse(s.PublicInterface.Meta, "false leaves the load balancer with no address. Set subnetId too.")
	}
	if Is(s.PrivateTargets, true) {
		report.Refuse(s.PrivateTargets.Meta, "true needs a network. Set subnetId or network, or remove privateTargets.")
	}
	for _, ip := range slices.Concat([]input.Field[string]{s.PrivateIP}, s.TargetIPs.Value) {
		if ip.Known() && (ip == s.PrivateIP || IsPrivate(ip.Value)) {
			report.Refuse(ip.Meta, "%s needs a network. Set subnetId, or remove the address.", ip.Value)
		}
	}
	if s.ExcludeIPs.Known() {
		report.Warn(s.ExcludeIPs.Meta, "has no effect without subnetId.")
	}
}

const notInSubnet = "%s is not a host address of subnet %s. Pin one in %s, or remove privateIp."

func (s *Spec) checkInSubnet(subnet netip.Prefix, report *input.Report) {
	if pin, ok := s.Pin(); ok && !address.Hosts(subnet).Contains(pin) {
		report.Reject(&s.PrivateIP.Meta, notInSubnet, pin, subnet, address.Hosts(subnet))
	}
	for _, item := range s.ExcludeIPs.Value {
		excluded, err := address.ParseRange(item.Value)
		if err == nil && !excluded.Overlaps(address.Whole(subnet)) {
			report.Warn(item.Meta, "%s lies outside subnet %s, so it excludes nothing.", item.Value, subnet)
		}
	}
}

// IsPrivate reports whether text is an address of a private network.
func IsPrivate(text string) bool {
	addr, err := netip.ParseAddr(text)
	return err == nil && addr.IsPrivate()
}
