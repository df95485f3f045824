package sandbox

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
)

// Program is a Pulumi YAML program. Strings in it may hold references such as "${api.privateIp}".
type Program struct {
	Config    map[string]any      `json:"config,omitempty"`
	Variables map[string]any      `json:"variables,omitempty"`
	Resources map[string]Resource `json:"resources,omitempty"`
	Outputs   map[string]any      `json:"outputs,omitempty"`
}

// Resource is a resource of a [Program].
type Resource struct {
	Type       string         `json:"type"`
	Properties map[string]any `json:"properties,omitempty"`
	Options    map[string]any `json:"options,omitempty"`
	// Get has the ID of a resource that is only read.
	Get map[string]any `json:"get,omitempty"`
}

// ComponentType is the type of the component under test.
const ComponentType = "hcloudx:index:ClusterLoadBalancer"

// Secret marks a value of a [Program] as secret.
func Secret(value any) map[string]any { return map[string]any{"fn::secret": value} }

// SetProgram replaces the stack's program.
func (s *Stack) SetProgram(program Program) error {
	type plugin struct {
		Name    string `json:"name"`
		Path    string `json:"path"`
		Version string `json:"version,omitempty"`
	}
	// Pulumi would find these on PATH too, but with a warning for each.
	plugins := map[string][]plugin{}
	for _, found := range []plugin{{Name: "hcloud", Path: s.bin}, {Name: "hcloudx", Path: s.plugin}} {
		if _, err := os.Stat(filepath.Join(found.Path, "pulumi-resource-"+found.Name)); err == nil {
			// Pulumi caches the schema only of a plugin with a version, which saves starting it twice. The other entry is for any version.
			plugins["providers"] = append(plugins["providers"], plugin{found.Name, found.Path, "0.0.0"}, found)
		}
	}
	if _, err := os.Stat(filepath.Join(s.bin, "pulumi-language-yaml")); err == nil {
		plugins["languages"] = []plugin{{Name: "yaml", Path: s.bin}}
	}
	project := struct {
		Name    string              `json:"name"`
		Runtime string              `json:"runtime"`
		Plugins map[string][]plugin `json:"plugins"`
		Program
	}{
		Name:    ProjectName,
		Runtime: "yaml",
		Plugins: plugins,
		Program: program,
	}
	source, err := json.MarshalIndent(project, "", "  ") // JSON is YAML.
	if err != nil {
		return fmt.Errorf("encoding the program: %w", err)
	}
	return writeFile(filepath.Join(s.Dir(), "Pulumi.yaml"), source)
}
