package simulator

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/hetznercloud/hcloud-go/v2/hcloud/schema"
)

const maxStatusCodes = 20

var statusCodePattern = regexp.MustCompile(`^[0-9?*]{1,3}$`)

type healthCheck struct {
	Protocol string           `json:"protocol"`
	Port     int              `json:"port"`
	Interval int              `json:"interval"`
	Timeout  int              `json:"timeout"`
	Retries  int              `json:"retries"`
	HTTP     *healthCheckHTTP `json:"http,omitempty"`
}

type healthCheckHTTP = schema.LoadBalancerServiceHealthCheckHTTP

func defaultHealthCheck(serviceProtocol string, destinationPort int) healthCheck {
	h := healthCheck{Protocol: protocolHTTP, Port: destinationPort, Interval: 15, Timeout: 10, Retries: 3}
	if serviceProtocol == protocolTCP {
		h.Protocol = protocolTCP
	}
	return h
}

func (h healthCheck) updated(in schema.LoadBalancerActionUpdateServiceRequestHealthCheck) healthCheck {
	h.Protocol = valueOr(in.Protocol, h.Protocol)
	h.Port = valueOr(in.Port, h.Port)
	h.Interval = valueOr(in.Interval, h.Interval)
	h.Timeout = valueOr(in.Timeout, h.Timeout)
	h.Retries = valueOr(in.Retries, h.Retries)
	if h.Protocol != protocolHTTP {
		h.HTTP = nil // Hetzner's provider keeps sending the old block after a switch to tcp.
		return h
	}

	old := valueOr(h.HTTP, healthCheckHTTP{Path: "/", StatusCodes: []string{"2??", "3??"}})
	wanted := valueOf(in.HTTP)
	h.HTTP = &healthCheckHTTP{
		Domain:      valueOr(wanted.Domain, old.Domain),
		Path:        valueOr(wanted.Path, old.Path),
		Response:    valueOr(wanted.Response, old.Response),
		StatusCodes: valueOr(wanted.StatusCodes, old.StatusCodes),
		TLS:         valueOr(wanted.TLS, old.TLS),
	}
	return h
}

func (h healthCheck) check() error {
	err := cmp.Or(
		checkOneOf("health_check.protocol", h.Protocol, protocolTCP, protocolHTTP),
		checkPort("health_check.port", h.Port),
		checkRange("health_check.interval", h.Interval, 3, 60),
		checkRange("health_check.timeout", h.Timeout, 1, h.Interval),
		checkRange("health_check.retries", h.Retries, 1, 5),
	)
	switch {
	case err != nil || h.HTTP == nil:
		return err
	case strings.ContainsAny(h.HTTP.Domain, ` %\`):
		return invalid("health_check.http.domain", "must not contain a space, a percent sign or a backslash")
	case strings.Contains(h.HTTP.Path, " "):
		return invalid("health_check.http.path", "must not contain a space")
	case len(h.HTTP.StatusCodes) > maxStatusCodes:
		return invalid("health_check.http.status_codes", "must not have more than %d entries", maxStatusCodes)
	}
	for _, code := range h.HTTP.StatusCodes {
		if !statusCodePattern.MatchString(code) {
			return invalid("health_check.http.status_codes", "%q is not a status code or a pattern for one", code)
		}
	}
	return cmp.Or(
		checkLength("health_check.http.domain", h.HTTP.Domain, 0, 128),
		checkLength("health_check.http.path", h.HTTP.Path, 1, 256),
		checkLength("health_check.http.response", h.HTTP.Response, 0, 256),
	)
}
