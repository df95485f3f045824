package spec

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
)

const (
	exclusionLabel   = "node.kubernetes.io/exclude-from-external-load-balancers"
	annotationPrefix = "load-balancer.hetzner.cloud/"
)

// Deployed holds the values of a load balancer that are known only once it exists.
type Deployed struct {
	ID, Location, IPv4, IPv6, PrivateIP input.Field[string]
}

// Outputs returns the component's outputs. An output is unknown or secret only if a value that it is derived from is.
func (s *Spec) Outputs(d Deployed) Outputs {
	if public := s.PublicInterface; !Is(public, true) {
		d.IPv4, d.IPv6 = input.Of("", public.Mark), input.Of("", public.Mark)
	}
	if !s.SubnetID.Set {
		d.PrivateIP = input.Of("")
	}

	addresses := nonEmpty(d.IPv4, d.IPv6, d.PrivateIP)
	host, privateHost := cmp.Or(slices.Concat(nonEmpty(s.Hostname), addresses)...), s.PrivateHostname.Else(d.PrivateIP)
	networkID, _, _ := strings.Cut(s.SubnetID.Value, "-")
	outputs := Outputs{
		LoadBalancerID: d.ID, Name: s.Name, Location: d.Location, IPv4: d.IPv4, IPv6: d.IPv6, PrivateIP: d.PrivateIP,
		Endpoint:               s.url(host),
		PrivateEndpoint:        s.url(privateHost),
		JoinEndpoint:           s.joinURL(cmp.Or(nonEmpty(privateHost, host)...)),
		NetworkID:              input.Of(networkID, s.SubnetID.Mark),
		CertSans:               s.certSans(addresses),
		ServiceAnnotations:     s.serviceAnnotations(d),
		ControlPlaneNodeLabels: input.Of(map[string]string{}, s.IncludeControlPlanes.Mark),
	}
	// The label is left out instead of set to "false": up to Kubernetes 1.33, any value excludes the node.
	if !s.IncludeControlPlanes.Value {
		outputs.ControlPlaneNodeLabels.Value[exclusionLabel] = "true"
	}
	return outputs
}

// nonEmpty returns values without those that are unset or known to be empty.
func nonEmpty(values ...input.Field[string]) []input.Field[string] {
	return slices.DeleteFunc(values, func(value input.Field[string]) bool { return !value.Set || Is(value, "") })
}

func (s *Spec) certSans(addresses []input.Field[string]) input.Field[[]string] {
	names := slices.Concat(s.Hostnames(), addresses)
	wildcard := func(name input.Field[string]) bool { return strings.HasPrefix(name.Value, "*") }
	if Is(s.Distribution, K0s) {
		names = slices.DeleteFunc(names, wildcard) // k0s controllers refuse to start with a wildcard SAN.
	}
	sans := input.Flatten(input.Of(names))
	sans.Unknown = sans.Unknown || s.Distribution.Unknown && slices.ContainsFunc(names, wildcard)
	return input.Of(append([]string{}, sans.Value...), sans.Mark)
}

// Addresses returns the addresses that the load balancer's DNS names point to.
func (s *Spec) Addresses(o Outputs) []input.Field[string] {
	if s.PrivateOnly() {
		return nonEmpty(o.PrivateIP)
	}
	return nonEmpty(o.IPv4, o.IPv6)
}

// mainService returns the service that the endpoint URLs use. That is the one on the role's port (6443, or 443 for
// ingress) if it exists, and otherwise the first service that meets one of the fallback conditions below.
func (s *Spec) mainService() Service {
	port := APIPort
	if s.Role.Value == Ingress {
		port = HTTPSPort
	}
	served := slices.Concat(s.Listeners, s.Undeclared)
	if i := slices.IndexFunc(served, func(service Service) bool { return Is(service.ListenPort, port) }); i >= 0 {
		served[i].ListenPort = input.Of(port) // Drop the secret mark: the role's port is well known.
		return served[i]
	}
	for _, fallback := range []func(Service) bool{
		func(service Service) bool { return s.adopted.ID != 0 && Is(service.DestinationPort, port) },
		func(service Service) bool { return len(s.Listeners) > 0 || Is(service.ListenPort, HTTPSPort) },
		func(Service) bool { return true },
	} {
		if i := slices.IndexFunc(served, fallback); i >= 0 && !s.adopted.unseen {
			return served[i]
		}
	}
	return Service{ListenPort: input.Of(port, input.Mark{Unknown: s.adopted.unseen})}
}

func (s *Spec) url(host input.Field[string]) input.Field[string] {
	if host.Value == "" || host.Unknown {
		return input.Of("", host.Mark)
	}
	service := s.mainService()
	switch port, mark := service.ListenPort.Value, input.Join(host.Mark, s.Role.Mark, service.ListenPort.Mark); {
	case port == HTTPPort && service.Protocol.Value != HTTPS:
		return input.Of("http://"+host.Value, mark)
	case service.Protocol.Value == HTTP:
		return input.Of("http://"+host.Value+":"+strconv.Itoa(port), mark)
	case port == HTTPSPort:
		return input.Of("https://"+host.Value, mark)
	default:
		return input.Of("https://"+host.Value+":"+strconv.Itoa(port), mark)
	}
}

func (s *Spec) joinURL(host input.Field[string]) input.Field[string] {
	url, mark := s.url(host), input.Join(host.Mark, s.Role.Mark, s.Distribution.Mark)
	switch port := joinPorts[s.Distribution.Value]; {
	case s.Role.Value == Ingress:
		return input.Of("", s.Role.Mark)
	case port != 0:
		return input.Of("https://"+host.Value+":"+strconv.Itoa(port), mark)
	default:
		return input.Of(url.Value, url.Mark, mark)
	}
}

// serviceAnnotations returns the annotations for the Kubernetes Service. They repeat the load balancer's settings,
// because the cloud controller overwrites any setting without an annotation with its cluster-wide default.
func (s *Spec) serviceAnnotations(d Deployed) input.Field[map[string]string] {
	annotations := input.Of(map[string]string{}, s.CloudControllerManaged.Mark)
	if !s.CloudControllerManaged.Value {
		return annotations
	}
	private := s.ControllerRoute()
	for name, value := range map[string]input.Field[string]{
		"name":                   s.Name,
		"location":               d.Location,
		"type":                   s.Type,
		"algorithm-type":         input.Of(string(s.Algorithm.Value), s.Algorithm.Mark),
		"use-private-ip":         input.Of(strconv.FormatBool(private.Value), private.Mark),
		"private-ipv4":           d.PrivateIP,
		"disable-public-network": input.Of(strconv.FormatBool(!s.PublicInterface.Value), s.PublicInterface.Mark),
		"hostname":               s.Hostname,
		"public-net-ipv4":        s.PrimaryIPv4ID,
		"public-net-ipv6":        s.PrimaryIPv6ID,
		// external-dns publishes every address in the Service's status, so hide the private one if there are public
		// ones.
		"disable-private-ingress": input.Of(strconv.FormatBool(s.PublicInterface.Value), s.PublicInterface.Mark),
	} {
		annotations.Mark = input.Join(annotations.Mark, value.Mark)
		if value.Value != "" {
			annotations.Value[annotationPrefix+name] = value.Value
		}
	}
	return annotations
}
