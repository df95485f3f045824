package inputs_test

import (
	"encoding/json"
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	. "github.com/pulumihcloudx/pulumi-hcloudx/tests/harness"
)

// A schemaEntry is a resource, type, property or enum value of the package's schema.
type schemaEntry struct {
	Description                 string
	Value                       string
	InputProperties, Properties map[string]schemaEntry
	Enum                        []schemaEntry
}

func TestEveryInputOutputAndTypeIsDescribed(t *testing.T) {
	t.Parallel()
	data, err := os.ReadFile(Checkout + "/schema.json")
	require.NoError(t, err)
	var schema struct{ Resources, Types map[string]schemaEntry }
	require.NoError(t, json.Unmarshal(data, &schema))
	require.Len(t, schema.Resources[sandbox.ComponentType].Properties, len(OutputNames))
	require.NotEmpty(t, schema.Types)

	var check func(path string, entries map[string]schemaEntry)
	check = func(path string, entries map[string]schemaEntry) {
		for name, entry := range entries {
			at := path + "/" + name
			assert.NotEmpty(t, entry.Description, at)
			check(at+"/inputProperties", entry.InputProperties)
			check(at+"/properties", entry.Properties)
			for _, value := range entry.Enum {
				assert.NotEmpty(t, value.Description, "%s: %s", at, value.Value)
			}
		}
	}
	check("resources", schema.Resources)
	check("types", schema.Types)

	pool := schema.Resources[sandbox.ComponentType+"Pool"]
	for lacking := range schema.Resources[sandbox.ComponentType].InputProperties {
		if _, shared := pool.InputProperties[lacking]; !shared {
			assert.NotContains(t, fmt.Sprint(pool), "`"+lacking+"`")
		}
	}
}
