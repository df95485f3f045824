package simulator_test

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// undocumentedRoutes have nothing to be checked against: one is newer than the OpenAPI file, and one is the simulator's own.
var undocumentedRoutes = []string{"GET /networks/*/members", "POST /simulator/lift_protection"}

// catchUp applies the other changes that Hetzner has made since the file of May 2026. docs/simulator.md lists them.
func catchUp(operations map[string]*openapi3.Operation) {
	// Deleting a load balancer answers with an action.
	operations["DELETE /load_balancers/*"].Responses = operations["POST /load_balancers/*/actions/add_service"].Responses

	eachReplySchema(operations, func(s *openapi3.Schema) {
		// Servers and Primary IPs have no datacenter.
		s.Required = slices.DeleteFunc(s.Required, func(name string) bool { return name == "datacenter" })
		// A Primary IP can belong to a load balancer.
		if assignee := s.Properties["assignee_type"]; assignee != nil {
			assignee.Value.Enum = append(assignee.Value.Enum, "load_balancer")
		}
	})
}

func TestEveryReplyMatchesTheOpenAPIFile(t *testing.T) {
	file := os.Getenv("HCLOUD_OPENAPI_SPEC")
	if file == "" {
		t.Skip("set HCLOUD_OPENAPI_SPEC to a copy of https://docs.hetzner.cloud/cloud.spec.json")
	}
	operations := loadOperations(t, file)
	catchUp(operations)

	// The first tour sees finished actions, and the second running ones.
	for _, e := range slices.Concat(takeTour(t, 0).exchanges, takeTour(t, time.Hour).exchanges) {
		if operation := operations[e.route]; operation != nil {
			assert.NoError(t, validate(operation, e), "%s answered %d", e.route, e.reply.Code)
		} else {
			assert.Contains(t, undocumentedRoutes, e.route, "Hetzner has no such endpoint")
		}
	}
}

// loadOperations keys the file's operations as the simulator names its routes.
func loadOperations(t *testing.T, file string) map[string]*openapi3.Operation {
	t.Helper()
	spec, err := openapi3.NewLoader().LoadFromFile(file)
	require.NoError(t, err)
	parameter := regexp.MustCompile(`\{\w+\}`)
	operations := map[string]*openapi3.Operation{}
	for path, item := range spec.Paths.Map() {
		for method, operation := range item.Operations() {
			operations[method+" "+parameter.ReplaceAllString(path, "*")] = operation
		}
	}
	// The file's discriminators name components while its alternatives are inline, which kin-openapi cannot
	// follow. Without them, a value must still match exactly one alternative.
	eachReplySchema(operations, func(s *openapi3.Schema) { s.Discriminator = nil })
	return operations
}

func validate(operation *openapi3.Operation, e exchange) error {
	response := operation.Responses.Value(strconv.Itoa(e.reply.Code))
	if response == nil {
		response = operation.Responses.Value(fmt.Sprintf("%dxx", e.reply.Code/100))
	}
	if response == nil {
		return fmt.Errorf("status %d is not documented", e.reply.Code)
	}
	if len(response.Value.Content) == 0 && e.reply.Body.Len() == 0 {
		return nil
	}
	contentType := e.reply.Header().Get("Content-Type")
	content := response.Value.Content[contentType]
	if content == nil {
		return fmt.Errorf("content type %q is not documented", contentType)
	}
	var body any
	if err := json.Unmarshal(e.reply.Body.Bytes(), &body); err != nil {
		return err
	}
	return content.Schema.Value.VisitJSON(body, openapi3.VisitAsResponse())
}

func eachReplySchema(operations map[string]*openapi3.Operation, visit func(*openapi3.Schema)) {
	var walk func(*openapi3.SchemaRef)
	walk = func(ref *openapi3.SchemaRef) {
		if ref == nil {
			return
		}
		visit(ref.Value)
		walk(ref.Value.Items)
		for _, property := range ref.Value.Properties {
			walk(property)
		}
	}
	for _, operation := range operations {
		for _, response := range operation.Responses.Map() {
			for _, content := range response.Value.Content {
				walk(content.Schema)
			}
		}
	}
}
