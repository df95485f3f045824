package spec

import (
	"slices"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
)

// A trial is a temporary service that runs a new health check before a serving port gets that check. Services have no
// labels, so a trial is recognised by its ports. They are a stored format: a later release must know a killed run's trial.
const (
	// trialDestination is where a trial forwards to, since Hetzner wants a destination. Nothing listens there: the port
	// is assigned to no protocol, and only root may open it.
	trialDestination = 4
	// lowestTrialPort leaves more listen ports for a trial than any load balancer has services.
	lowestTrialPort = maxPort - maxServices
)

// IsTrial reports whether a live service is a trial.
func IsTrial(live hcloud.LoadBalancerService) bool {
	return live.ListenPort >= lowestTrialPort && live.DestinationPort == trialDestination
}

// withoutTrials returns the services of lb that carry traffic.
func withoutTrials(lb *hcloud.LoadBalancer) []hcloud.LoadBalancerService {
	return slices.DeleteFunc(slices.Clone(lb.Services), IsTrial)
}

// refuseTrialPorts refuses a complete service that would be taken for a trial, and removed.
func (s Service) refuseTrialPorts(report *input.Report) {
	if s.ListenPort.Known() && s.ListenPort.Value >= lowestTrialPort && Is(s.DestinationPort, trialDestination) {
		report.Refuse(s.DestinationPort.Meta, "%d behind port %d marks the temporary service on which changes are tried. "+
			"Use another listenPort or destinationPort.", trialDestination, s.ListenPort.Value)
	}
}

// Trials returns the temporary services that must turn healthy before s takes the place of old. There is none if only
// the check's timing, cookies or certificates change. A trial listens on a port that is not among taken.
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

	// A check on a port of its own, such as kube-proxy's, would pass whatever the destination is.
	destinationIsTried := len(trials) > 0 && !differs(check.Port, s.DestinationPort)
	if differs(s.DestinationPort, old.DestinationPort) && !destinationIsTried {
		trial.HealthCheck.Value.Protocol, trial.HealthCheck.Value.Port = input.Of(TCP), s.DestinationPort
		trials = append(trials, trial)
	}
	return trials
}

// probesOtherThan reports whether h is known to probe another port than old does, or to ask for something else.
func (h HealthCheck) probesOtherThan(old HealthCheck) bool {
	if differs(h.Protocol, old.Protocol) || differs(h.Port, old.Port) {
		return true
	}
	codes := func(h HealthCheck) []string { return slices.Sorted(slices.Values(input.Flatten(h.StatusCodes).Value)) }
	otherCodes := input.Flatten(h.StatusCodes).Known() && !slices.Equal(codes(h), codes(old))
	return Is(h.Protocol, HTTP) && (otherCodes || differs(h.Path, old.Path) || differs(h.Domain, old.Domain) ||
		differs(h.Response, old.Response) || differs(h.TLS, old.TLS))
}

// differs reports whether f is known to hold another value than old.
func differs[T comparable](f, old input.Field[T]) bool { return f.Known() && f.Value != old.Value }
