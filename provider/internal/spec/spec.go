// Package spec decodes and validates the components' inputs, and fills in their defaults. It makes no API requests: the
// checks that need the cloud are in package preflight.
package spec

import (
	"net/netip"

	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/address"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
)

// A Spec is a declared load balancer. Its Args are validated, in canonical form, and have their defaults filled in.
type Spec struct {
	Args
	// Listeners are Args.Services merged with the default services, with every field filled in, sorted by port.
	Listeners []Service
	// Targets are all selectors, servers and addresses, the default ones included.
	Targets []input.Field[Target]
	// Undeclared are the services that an adopted load balancer keeps in addition to Listeners. Parse leaves this
	// empty, since it depends on the existing load balancer.
	Undeclared []Service
	// KeepsBaseline is true if a change must leave each port with as many healthy targets as it had. It is false if the
	// user has set minTargets, which then applies instead.
	KeepsBaseline bool

	adopted *Adopted
}

// Parse reads a component's inputs. Those left unset take their value from adopted, which may be nil.
func Parse(inputs property.Map, adopted *Adopted) (*Spec, *input.Report) {
	args, report := input.Decode[Args](inputs)
	if adopted == nil {
		adopted = &Adopted{}
	}
	s := &Spec{Args: args, adopted: adopted}
	s.clean(cleaner{report})
	s.deferSubnetChoice(report)
	s.applyDefaults(adopted)
	s.applyWaitDefaults(cleaner{report})
	s.Listeners = s.listeners(adopted, report)
	s.Targets = s.targets()
	s.checkRole(report)
	s.checkNetwork(report)
	s.applyDNSDefaults(report)
	return s, report
}

func (s *Spec) applyDefaults(adopted *Adopted) {
	s.Role = s.Role.Or(ControlPlane)
	s.DefaultServices = s.DefaultServices.Or(true)
	s.IncludeControlPlanes = s.IncludeControlPlanes.Or(false)
	s.CloudControllerManaged = s.CloudControllerManaged.Or(false)

	// This default must never change, or an upgrade would rename existing load balancers.
	name := input.Of(s.ClusterName.Value+"-"+string(s.Role.Value), s.ClusterName.Mark, s.Role.Mark)
	if adopted.Name.Set {
		name = input.Of(adopted.Name.Value, adopted.Name.Mark, input.Mark{Secret: s.Adopt.Secret})
	}
	s.Name = s.Name.Else(name)
	s.SubnetID = s.SubnetID.Else(adopted.SubnetID)
	s.Type = s.Type.Else(adopted.Type).Or("lb11")
	s.Algorithm = s.Algorithm.Else(adopted.Algorithm).Or(RoundRobin)
	s.PublicInterface = s.PublicInterface.Else(adopted.PublicInterface).Or(true)
	s.DeleteProtection = s.DeleteProtection.Else(adopted.DeleteProtection).Else(s.CloudControllerManaged)
	s.Labels = s.labels(adopted)
}

// Subnet returns the declared subnet, and false if there is none or it is not known yet.
func (s *Spec) Subnet() (Subnet, bool) {
	subnet, ok := ParseSubnet(s.SubnetID.Value)
	return subnet, ok && s.SubnetID.Known()
}

// Pin returns the declared private address, and false if there is none or it is not known yet.
func (s *Spec) Pin() (netip.Addr, bool) {
	pin, err := netip.ParseAddr(s.PrivateIP.Value)
	return pin, err == nil && s.PrivateIP.Known()
}

// Exclusions parses excludeIps. It skips the entries that do not parse, such as unknown ones.
func Exclusions(excludeIPs []string) []address.Range {
	var ranges []address.Range
	for _, text := range excludeIPs {
		if r, err := address.ParseRange(text); err == nil {
			ranges = append(ranges, r)
		}
	}
	return ranges
}

// ServesAPI reports whether the role is known to include the Kubernetes API.
func (s *Spec) ServesAPI() bool { return s.Role.Known() && s.Role.Value != Ingress }

// PrivateOnly reports whether the public interface is known to be off.
func (s *Spec) PrivateOnly() bool { return Is(s.PublicInterface, false) }

// Is reports whether f is known to hold value.
func Is[T comparable](f input.Field[T], value T) bool { return f.Known() && f.Value == value }
