package inputs_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	. "github.com/pulumihcloudx/pulumi-hcloudx/tests/harness"
)

// A depth says which values of a set of inputs to mark as unknown or secret.
type depth func(path string, value any) bool

var depths = map[string]depth{
	"whole inputs": func(string, any) bool { return true },
	"entries":      func(path string, _ any) bool { return strings.Contains(path, ".") },
	"single values": func(_ string, value any) bool {
		_, isObject := value.(Inputs)
		_, isList := value.([]any)
		return !isObject && !isList
	},
}

// marked returns a copy of in with mark applied to the outermost values that chosen accepts.
// A path reads like services.0.http.
func marked(in Inputs, chosen depth, mark func(any) Inputs) Inputs {
	var walk func(path string, value any) any
	walk = func(path string, value any) any {
		if path != "" && chosen(path[1:], value) {
			return mark(value)
		}
		switch value := value.(type) {
		case Inputs:
			members := maps.Clone(value)
			for key, member := range value {
				members[key] = walk(path+"."+key, member)
			}
			return members
		case []any:
			items := slices.Clone(value)
			for i, item := range value {
				items[i] = walk(fmt.Sprint(path, ".", i), item)
			}
			return items
		default:
			return value
		}
	}
	return walk("", in).(Inputs)
}

// pathsIn returns the path of every value, list and object in in, sorted.
func pathsIn(in Inputs) []string {
	var paths []string
	marked(in, func(path string, _ any) bool { paths = append(paths, path); return false }, nil)
	slices.Sort(paths)
	return paths
}
