package spec

import (
	"slices"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
)

// A trial is a temporary service that tests a new health check before a port with traffic gets that check. Services
// have no labels, so a trial is recognised by its ports. These ports must never change: a later release has to
// recognise and remove a trial that a killed run left behind.
const (
	// trialDestination is the port that a trial forwards to, since Hetzner requires one. Nothing should listen there:
	// the port is assigned to no protocol, and only root may open it.
	trialDestination = 4
	// lowestTrialPort makes the range of trial ports larger than the number of services, so one is always free.
	lowestTrialPort = maxPort - maxServices
)

// IsTrial reports whether an existing service is a trial.
func IsTrial(live hcloud.LoadBalancerService) bool {
	return live.ListenPort >= lowestTrialPort && live.DestinationPort == trialDestination
}

// withoutTrials returns the services of lb that carry traffic.
func withoutTrials(lb *hcloud.LoadBalancer) []hcloud.LoadBalancerService {
	return slices.DeleteFunc(slices.Clone(lb.Services), IsTrial)
}

// refuseTrialPorts refuses a service whose ports look like a trial's, since the next cleanup would remove it.
func (s Service) refuseTrialPorts(report *input.Report) {
	if s.ListenPort.Known() && s.ListenPort.Value >= lowestTrialPort && Is(s.DestinationPort, trialDestination) {
		report.Refuse(s.DestinationPort.Meta, "%d behind port %d marks the temporary service on which changes are "+
			"tried. Use another listenPort or destinationPort.", trialDestination, s.ListenPort.Value)
	}
}

// Trials returns the temporary services that must become healthy before s replaces old. There are none if only the
// check's timing, the cookies or the certificates change. A trial listens on a port that is not in taken.
func (s Service) Trials(old Service, taken Parts) (trials []Service) {
	trial := Service{
		ListenPort: input.Of(maxPort), DestinationPort: input.Of(trialDestination), Protocol: input.Of(TCP),
		ProxyProtocol: s.ProxyProtocol, HealthCheck: s.HealthCheck,
	}
	for taken.Has(ServiceOn(trial.ListenPort.Value)) {
		trial.ListenPort.Value--
	}
	check := s.HealthCheck.Value
	if differs(s.ProxyProtocol, old.ProxyProtocol) || check.probesOtherThan(old.HealthCheck.Value) {
		trials = append(trials, trial)
	}

	// A check on a separate port, such as kube-proxy's, passes even if nothing listens on the new destination port. So
	// the destination gets a TCP trial of its own.
	destinationIsTried := len(trials) > 0 && !differs(check.Port, s.DestinationPort)
	if differs(s.DestinationPort, old.DestinationPort) && !destinationIsTried {
		trial.HealthCheck.Value.Protocol, trial.HealthCheck.Value.Port = input.Of(TCP), s.DestinationPort
		trials = append(trials, trial)
	}
	return trials
}

// probesOtherThan reports whether h is known to differ from old in anything but its timing.
func (h HealthCheck) probesOtherThan(old HealthCheck) bool {
	if differs(h.Protocol, old.Protocol) || differs(h.Port, old.Port) {
		return true
	}
	codes := func(h HealthCheck) []string {
		return slices.Sorted(slices.Values(input.Flatten(h.StatusCodes).Value))
	}
	otherCodes := input.Flatten(h.StatusCodes).Known() && !slices.Equal(codes(h), codes(old))
	return Is(h.Protocol, HTTP) && (otherCodes || differs(h.Path, old.Path) || differs(h.Domain, old.Domain) ||
		differs(h.Response, old.Response) || differs(h.TLS, old.TLS))
}

// differs reports whether f is known and has a different value than old.
func differs[T comparable](f, old input.Field[T]) bool { return f.Known() && f.Value != old.Value }
