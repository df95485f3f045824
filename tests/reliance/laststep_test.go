package reliance

import (
	"cmp"
	"context"
	"testing"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// headStart gives an engine that does not wait the time to show it. An engine that waits passes however long this is.
const headStart = 300 * time.Millisecond

// oldTargetAndGuard declares what the runs of [stack.guardOutlastingProgram] start from.
func oldTargetAndGuard(guardDependsOnTarget bool) program {
	return func(s *scope) {
		s.component("balancer", func(c *scope) error {
			target := c.resource("target", nil)
			if guardDependsOnTarget {
				c.resource("guard", value("old"), pulumi.DependsOn([]pulumi.Resource{target}))
			} else {
				c.resource("guard", value("old"))
			}
			return nil
		})
	}
}

// guardOutlastingProgram runs a program that drops the target and updates the guard. That update begins in a second
// SDK context, which nothing waits for, and ends with result only after the program has ended.
func (s *stack) guardOutlastingProgram(result error, flags ...string) outcome {
	begun := make(chan struct{})
	s.intercept = func(ctx context.Context, c call) error {
		if c.String() != "Update guard" {
			return nil
		}
		close(begun)
		select {
		case <-s.programEnded:
		case <-ctx.Done():
		}
		time.Sleep(headStart)
		return cmp.Or(ctx.Err(), result)
	}
	return s.up(func(p *scope) {
		p.component("balancer", func(c *scope) error {
			first := c.ctx
			second, err := pulumi.NewContext(context.WithoutCancel(first.Context()), pulumi.RunInfo{
				Project: first.Project(), Stack: first.Stack(), Organization: first.Organization(),
				MonitorAddr: c.monitorAddress,
			})
			if err != nil {
				return err
			}
			s.t.Cleanup(func() { _ = second.Close() })
			guard := &probeResource{}
			err = second.RegisterResource(resourceType, "guard", value("new"), guard, pulumi.Parent(c.parent))
			select {
			case <-begun:
			case <-first.Context().Done():
			}
			return err
		})
	}, flags...)
}

func TestABegunStepIsFinishedAfterTheProgramHasEnded(t *testing.T) {
	s := pin(t, reliance{
		engine: "The engine finishes a step that a component began through a second SDK context, although " +
			"`Construct` has returned and the program has ended. Only then does it delete what has left the program.",
		dependent: "A load balancer hands its outputs to the program while its guard still waits for health, so " +
			"that servers can boot with the address. The old targets stay until that wait is over.",
	})
	s.deploy(oldTargetAndGuard(false))

	result := s.guardOutlastingProgram(nil)

	require.NoError(t, result.Err)
	assert.Equal(t, []string{"Update guard", "Delete target"}, result.writes())
}

// Pulumi 3.246 broke this only when it lost a race, so one pass does not prove a release. Use -count to look harder.
func TestAStepThatFailsAfterTheProgramHasEndedStopsAllDeletions(t *testing.T) {
	s := pin(t, reliance{
		engine: "A step that fails, even after the program has ended, fails the run before any deletion starts. " +
			"Pulumi 3.246 could start one, which is why hcloudx requires 3.277.",
		dependent: "A failed wait for health keeps the old targets and services.",
	})
	// Without a dependency, nothing but the end of the run can save the target.
	s.deploy(oldTargetAndGuard(false))

	result := s.guardOutlastingProgram(errHalfway)

	require.ErrorContains(t, result.Err, errHalfway.Error())
	assert.Equal(t, []string{"Update guard"}, result.writes())
}

func TestAFailedUpdateKeepsItsStoredDependenciesUnderContinueOnError(t *testing.T) {
	s := pin(t, reliance{
		engine: "Under `--continue-on-error`, a resource whose update fails without new state keeps its stored " +
			"dependencies, and the engine does not delete those.",
		dependent: "A failed wait for health keeps the old targets under that flag too, in the next run as well.",
	})
	s.deploy(oldTargetAndGuard(true))

	for _, run := range []string{"the first failure", "the second failure"} {
		result := s.guardOutlastingProgram(errRefused, "--continue-on-error")

		require.ErrorContains(t, result.Err, errRefused.Error(), run)
		assert.Equal(t, []string{"Update guard"}, result.writes(), run)
	}
}
