package main

import (
	"fmt"
	"os"
	"strings"
)

// examples are the minimal example programs, each with Pulumi's name for its language.
var examples = []struct{ language, path string }{
	{"typescript", "examples/typescript/index.ts"},
	{"python", "examples/python/__main__.py"},
	{"go", "examples/go/main.go"},
	{"yaml", "examples/yaml/Pulumi.yaml"},
}

// exampleUsage returns the examples in Pulumi's markup, from which each SDK keeps its own language.
func exampleUsage() string {
	var usage strings.Builder
	usage.WriteString("{{% examples %}}\n## Example Usage\n{{% example %}}\n### The Kubernetes API's load balancer\n\n")
	for _, example := range examples {
		program := must(os.ReadFile(example.path))
		fmt.Fprintf(&usage, "```%s\n%s```\n", example.language, program)
	}
	usage.WriteString("{{% /example %}}\n{{% /examples %}}")
	return usage.String()
}
