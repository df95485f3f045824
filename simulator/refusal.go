package simulator

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
)

// CodeNotSimulated is the error code for an endpoint or option that the simulator lacks.
// It is not not_found, which clients take to mean that a resource is gone.
const CodeNotSimulated = "not_simulated"

// statusOfCode holds the error codes whose status is not 422.
var statusOfCode = map[string]int{
	"json_error":                  http.StatusBadRequest,
	"unauthorized":                http.StatusUnauthorized,
	"forbidden":                   http.StatusForbidden,
	"maintenance":                 http.StatusForbidden,
	"resource_limit_exceeded":     http.StatusForbidden,
	"not_found":                   http.StatusNotFound,
	"firewall_resource_not_found": http.StatusNotFound,
	"method_not_allowed":          http.StatusMethodNotAllowed,
	"conflict":                    http.StatusConflict,
	"uniqueness_error":            http.StatusConflict,
	"deprecated_api_endpoint":     http.StatusGone,
	"primary_ip_version_mismatch": http.StatusPreconditionFailed,
	"resource_unavailable":        http.StatusPreconditionFailed,
	"source_port_already_used":    http.StatusPreconditionFailed,
	"locked":                      http.StatusLocked,
	"protected":                   http.StatusLocked,
	"rate_limit_exceeded":         http.StatusTooManyRequests,
	"server_error":                http.StatusInternalServerError,
	CodeNotSimulated:              http.StatusNotImplemented,
	"bad_gateway":                 http.StatusBadGateway,
	"unavailable":                 http.StatusServiceUnavailable,
	"timeout":                     http.StatusGatewayTimeout,
}

// refusal is an API error in its wire form.
type refusal struct {
	Code    string `json:"code"`
	Message string `json:"message"`
	Details object `json:"details"`

	ownStatus int // Set where an endpoint departs from statusOfCode.
}

func (r *refusal) Error() string { return fmt.Sprintf("%s (%s)", r.Message, r.Code) }

func (r *refusal) status() int {
	return cmp.Or(r.ownStatus, statusOfCode[r.Code], http.StatusUnprocessableEntity)
}

func asRefusal(err error) *refusal {
	if r, ok := errors.AsType[*refusal](err); ok {
		return r
	}
	return &refusal{Code: "server_error", Message: err.Error()}
}

func refuse(code, format string, args ...any) error {
	return &refusal{Code: code, Message: fmt.Sprintf(format, args...)}
}

func invalid(field, format string, args ...any) error {
	problem := fmt.Sprintf(format, args...)
	return &refusal{
		Code:    "invalid_input",
		Message: fmt.Sprintf("invalid input in field '%s': %s", field, problem),
		Details: object{"fields": []object{{"name": field, "messages": []string{problem}}}},
	}
}

func notUnique(field, value string) error {
	return &refusal{
		Code:    "uniqueness_error",
		Message: fmt.Sprintf("%s %q is already used", field, value),
		Details: object{"fields": []object{{"name": field}}},
	}
}

func overLimit(name string, limit int) error {
	return &refusal{
		Code:    "resource_limit_exceeded",
		Message: fmt.Sprintf("limit of %d reached for %s", limit, name),
		Details: object{"limits": []object{{"name": name}}},
	}
}

func notFound(noun string, key any) error {
	return refuse("not_found", "%s %v not found", noun, key)
}

func protected(noun string) error {
	return refuse("protected", "the %s is protected", noun)
}

func notSimulated(format string, args ...any) error {
	return refuse(CodeNotSimulated, "the simulator lacks "+format, args...)
}
