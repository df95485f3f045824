package spec

import (
	"slices"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
)

const maxStatusCodes = 20

// With these defaults, a dead server stops getting traffic within 15 seconds. With Hetzner's, that takes 45.
const (
	defaultInterval     = 5
	defaultProbeTimeout = 5
	defaultRetries      = 3
)

var (
	checkPath   = matching(`^/\S{0,255}$`, "is not a path. Start with '/', and use up to 256 characters and no spaces.")
	checkDomain = matching(`^[^\s%\\]{1,128}$`,
		`is not a Host header. Use up to 128 characters and no spaces, '%' or '\'.`)
	statusCode = matching(`^([1-5?][0-9?]{2}|([1-5?][0-9?]?)?\*)$`,
		"is not a status code. Use one such as 200, 2?? or 3*.")
)

func (h *HealthCheck) clean(c cleaner) {
	oneOf(c, &h.Protocol, TCP, HTTP, HTTPS)
	c.between(&h.Port, 1, maxPort)
	c.between(&h.Interval, 3, 60)
	c.between(&h.Timeout, 1, 60)
	c.between(&h.Retries, 1, 5)
	c.text(&h.Path, checkPath)
	c.text(&h.Domain, checkDomain)
	c.text(&h.Response, atMost(256))
	c.texts(&h.StatusCodes, maxStatusCodes, statusCode)
	sortSet(&h.StatusCodes)
}

// forAPI fills in the defaults for probing the Kubernetes API. 401 counts as healthy because an API server that refuses
// anonymous requests gives no other answer, although it shows only that the server is up and not that it is ready. A
// server that allows anonymous requests never answers 401.
func (h HealthCheck) forAPI() HealthCheck {
	h.Protocol, h.TLS, h.Path = h.Protocol.Or(HTTP), h.TLS.Or(true), h.Path.Or("/readyz")
	h.StatusCodes = h.StatusCodes.Else(input.ListOf("200", "401"))
	return h
}

// setsWhatToProbe reports whether h sets what to probe (protocol, port or HTTP fields), as opposed to only the timing.
func (h HealthCheck) setsWhatToProbe() bool {
	return h.Protocol.Set || h.Port.Set || h.TLS.Set || len(h.httpFields()) > 0
}

// httpFields returns the fields that are set and only make sense for an HTTP probe.
func (h HealthCheck) httpFields() []input.Meta {
	fields := []input.Meta{h.Path.Meta, h.Domain.Meta, h.Response.Meta, h.StatusCodes.Meta}
	if !Is(h.TLS, false) {
		fields = append(fields, h.TLS.Meta)
	}
	return slices.DeleteFunc(fields, func(field input.Meta) bool { return !field.Set })
}

// completedFrom fills in h's unset fields from base, then from service and the defaults. The resulting protocol is tcp
// or http, as Hetzner requires: https becomes http with TLS.
func (h HealthCheck) completedFrom(base HealthCheck, service Service) HealthCheck {
	if len(h.httpFields()) > 0 {
		h.Protocol = h.Protocol.Or(HTTP)
	}
	if Is(h.Protocol, HTTPS) {
		h.TLS = h.TLS.Else(input.Of(true, h.Protocol.Mark))
	}
	h.Protocol = h.Protocol.Else(base.Protocol).Else(service.Protocol)
	if h.Protocol.Value == HTTPS {
		h.Protocol.Value = HTTP
	}

	h.Port = h.Port.Else(base.Port).Else(service.DestinationPort)
	// Hetzner refuses a timeout above the interval, so the default of each is adjusted to fit the other.
	defaultedInterval := max(base.Interval.Or(defaultInterval).Value, h.Timeout.Value)
	h.Interval = h.Interval.Else(input.Of(defaultedInterval, h.Timeout.Mark))
	defaultedTimeout := min(base.Timeout.Or(defaultProbeTimeout).Value, h.Interval.Value)
	h.Timeout = h.Timeout.Else(input.Of(defaultedTimeout, h.Interval.Mark))
	h.Retries = h.Retries.Else(base.Retries).Or(defaultRetries)
	h.Path = h.Path.Else(base.Path).Or("/")
	h.Domain = h.Domain.Else(base.Domain).Or("")
	h.Response = h.Response.Else(base.Response).Or("")
	h.StatusCodes = h.StatusCodes.Else(base.StatusCodes).Else(input.ListOf("2??", "3??"))
	h.TLS = h.TLS.Else(base.TLS).Or(false)
	return h
}

// checkAgainst refuses contradictions in h, the check as the user wrote it. complete is h with its defaults filled in.
func (h HealthCheck) checkAgainst(complete HealthCheck, report *input.Report) {
	timeout, interval := complete.Timeout, complete.Interval
	if timeout.Known() && interval.Known() && timeout.Value > interval.Value {
		report.Refuse(timeout.Meta, "%d is above the interval of %d seconds. Lower the timeout, or raise the interval.",
			timeout.Value, interval.Value)
	}
	if Is(h.Protocol, HTTPS) && Is(h.TLS, false) {
		report.Refuse(h.TLS.Meta, `false contradicts protocol "https". Remove it, or set protocol to "http".`)
	}
	for _, field := range h.httpFields() {
		if Is(h.Protocol, TCP) && field.Known() {
			report.Refuse(field, `has no meaning for a "tcp" check. Remove it, or set the check's protocol to "http".`)
		}
	}
}
