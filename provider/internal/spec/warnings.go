package spec

import (
	"slices"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
)

// WarnOfService warns about settings of a listener that Hetzner accepts but that almost certainly make every request
// fail.
func (s *Spec) WarnOfService(service Service, report *input.Report) {
	destination, protocol := service.DestinationPort, service.Protocol
	if !destination.Known() {
		return
	}
	declared, _ := onPort(input.Flatten(s.Services).Value, service.ListenPort)
	toControlPlane := slices.Contains(s.controlPlanePorts(), destination.Value)
	// An https service without a destinationPort forwards plain HTTP to the port number that it listens on.
	httpsToSamePort := protocol.Value == HTTPS && !declared.DestinationPort.Set &&
		Is(service.ListenPort, destination.Value)
	switch {
	case !protocol.Known() || protocol.Value == TCP:
	case toControlPlane:
		report.Warn(protocol.Meta, `%q sends plain HTTP to port %d of the targets, where the control plane expects `+
			`TLS, so every request fails. Set protocol to "tcp".`, protocol.Value, destination.Value)
	case destination.Value == HTTPSPort, httpsToSamePort:
		report.Warn(destination.Meta, `the %q service sends plain HTTP to port %d of the targets, so every request `+
			`fails if they expect TLS there. Set destinationPort to their HTTP port, usually 80, `+
			`or set protocol to "tcp" to pass TLS through.`,
			protocol.Value, destination.Value)
	}
	if toControlPlane && Is(service.ProxyProtocol, true) {
		report.Warn(service.ProxyProtocol.Meta, "true sends a PROXY header to port %d of the targets, which the "+
			"control plane cannot read, so every request fails. Remove proxyProtocol from this service.",
			destination.Value)
	}
}
