package simulator

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
)

type handler func(*call) (reply, error)

type route struct {
	pattern string // A method and a path in which a star stands for one segment.
	handle  handler
}

// routes are tried in order.
var routes = slices.Concat(
	[]route{
		{"GET /actions", pollActions},
		{"GET /actions/*", getAction("")},
		liftProtectionRoute,
	},
	catalogRoutes,
	actionRoutes(pathNetwork), networkRoutes,
	actionRoutes(pathServer), serverRoutes,
	actionRoutes(pathLoadBalancer), loadBalancerRoutes,
	actionRoutes(pathPrimaryIP), primaryIPRoutes,
	actionRoutes(pathCertificate), certificateRoutes,
	actionRoutes(pathZone), zoneRoutes, rrsetRoutes,
	actionRoutes(pathFirewall), firewallRoutes,
	actionRoutes(pathVolume), volumeRoutes,
	actionRoutes(pathFloatingIP), floatingIPRoutes,
	actionRoutes(pathImage), imageRoutes,
	sshKeyRoutes, placementGroupRoutes,
)

// actionRoutes must come before the resource's other routes, which would take "actions" for an ID.
func actionRoutes[T resource](find func(*call) (T, error)) []route {
	var none T
	collection := "GET /" + none.kind() + "s"
	return []route{
		{collection + "/actions", listActionsOfKind(none.kind())},
		{collection + "/actions/*", getAction(none.kind())},
		{collection + "/*/actions", on(find, listActionsOf[T])},
	}
}

// findRoute returns the handler, or nil, and the segments that the route's stars matched.
func findRoute(method, path string) (handler, []string) {
	segments := strings.Split(method+" "+path, "/")
	for _, r := range routes {
		if args, matched := r.match(segments); matched {
			return r.handle, args
		}
	}
	return nil, nil
}

func (r route) match(segments []string) (args []string, matched bool) {
	matched = slices.EqualFunc(strings.Split(r.pattern, "/"), segments, func(want, got string) bool {
		if want == "*" {
			args = append(args, got)
			return true
		}
		return want == got
	})
	return args, matched
}

// on adapts a handler that needs the resource in the path.
func on[T any](find func(*call) (T, error), handle func(*call, T) (reply, error)) handler {
	return func(c *call) (reply, error) {
		found, err := find(c)
		if err != nil {
			return reply{}, err
		}
		return handle(c, found)
	}
}

// with adapts a handler that needs the request body.
func with[In any](handle func(*call, In) (reply, error)) handler {
	return on(decodeBody[In], handle)
}

// onWith adapts a handler that needs both.
func onWith[T, In any](find func(*call) (T, error), handle func(*call, T, In) (reply, error)) handler {
	return on(find, func(c *call, found T) (reply, error) {
		in, err := decodeBody[In](c)
		if err != nil {
			return reply{}, err
		}
		return handle(c, found, in)
	})
}

func decodeBody[In any](c *call) (In, error) {
	var in In
	if c.body == "" {
		return in, nil
	}
	err := json.Unmarshal([]byte(c.body), &in)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return in, invalid(mismatch.Field, "must not be %s", mismatch.Value)
	}
	if err != nil {
		return in, refuse("json_error", "invalid JSON: %v", err)
	}
	return in, nil
}
