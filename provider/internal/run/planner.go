package run

import (
	"sync"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/plan"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/record"
)

// A Planner makes a component's plan on first use, and gives the same plan to every later caller.
type Planner struct {
	// Make makes the plan from the record that the last run stored. secret is true if the state marks it as secret.
	Make func(stored record.Record, secret bool) (plan.Plan, *input.Report)

	once   sync.Once
	plan   plan.Plan
	report *input.Report
}

// Plan returns the plan, and a report with every reason why it would not work.
func (p *Planner) Plan(stored record.Record, secret bool) (plan.Plan, *input.Report) {
	p.once.Do(func() { p.plan, p.report = p.Make(stored, secret) })
	return p.plan, p.report
}
