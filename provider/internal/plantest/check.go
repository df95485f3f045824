package plantest

import (
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/plan"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/preflight"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/run"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/stack"
)

const componentType = "hcloudx:index:ClusterLoadBalancer"

// URNs returns those of a ClusterLoadBalancer that has no alias.
func URNs(name string) stack.Component {
	return stack.Component{resource.NewURN("dev", "test", "", componentType, name)}
}

// Request returns the component's request in a new preview.
func (c *Cluster) Request(in Inputs) plan.Request {
	request := c.Stack
	request.Project, request.Inputs, request.Preview = c.Open(), c.Properties(in), true
	return request
}

// Check runs preflight as part of a run, and asserts that it writes nothing.
func (c *Cluster) Check(shared *run.Run, request plan.Request) (plan.Plan, *input.Report) {
	c.T.Helper()
	made, report, err := preflight.Run(c.T.Context(), shared, request)
	require.NoError(c.T, err)
	assert.Empty(c.T, c.Writes())
	return made, report
}

// Plan returns the plan of a preview, which must not be refused.
func (c *Cluster) Plan(in Inputs) *plan.Plan {
	c.T.Helper()
	made, report := c.Check(run.New(nil), c.Request(in))
	require.NoError(c.T, report.Err())
	return &made
}

// Reports returns the report of a preview, and that of an update.
func (c *Cluster) Reports(in Inputs) []*input.Report {
	c.T.Helper()
	_, preview := c.Check(run.New(nil), c.Request(in))

	request := c.Request(in)
	request.Preview = false
	// As in the component, an update with a malformed value does not look at the cloud.
	_, update := spec.Parse(request.Inputs, nil)
	if !update.Malformed {
		_, update = c.Check(run.New(nil), request)
	}
	return []*input.Report{preview, update}
}

// AssertRefused asserts that a preview and an update are both refused with each fragment.
func (c *Cluster) AssertRefused(in Inputs, fragments ...string) {
	c.T.Helper()
	for _, report := range c.Reports(in) {
		AssertProblems(c.T, report, fragments...)
	}
}

// AssertWarned asserts that a preview and an update both pass, with one warning for each fragment and no other.
func (c *Cluster) AssertWarned(in Inputs, fragments ...string) {
	c.T.Helper()
	for _, report := range c.Reports(in) {
		require.NoError(c.T, report.Err())
		assert.Len(c.T, report.Warnings, len(fragments))
		for _, fragment := range fragments {
			assert.Contains(c.T, strings.Join(report.Warnings, "\n"), fragment)
		}
	}
}

// AssertProblems asserts that a report refuses the run, and says each fragment.
func AssertProblems(t *testing.T, report *input.Report, fragments ...string) {
	t.Helper()
	require.Error(t, report.Err())
	for _, fragment := range fragments {
		assert.ErrorContains(t, report.Err(), fragment)
	}
}
