package simulator

import "strings"

// RoutePatterns lists every served endpoint, such as "GET /networks/*".
func RoutePatterns() []string { return mapped(routes, func(r route) string { return r.pattern }) }

// RoutePatternOf names the endpoint that serves a request.
func RoutePatternOf(method, path string) string {
	r, _ := first(routes, func(r route) bool {
		_, matched := r.match(strings.Split(method+" "+path, "/"))
		return matched
	})
	return r.pattern
}
