package api_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
	. "github.com/pulumihcloudx/pulumi-hcloudx/tests/harness"
)

func TestAnActionThatNeverEndsFailsTheRunAtItsDeadline(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	s := c.NewStack()
	s.Declare(nil)
	s.Up()
	s.Setenv("HCLOUDX_ACTION_TIMEOUT", "1s")
	c.Inject(simulator.Fault{Path: AnyAttach, Before: func() { c.SetActionTime(24 * time.Hour) }, After: func() { c.SetActionTime(0) }})

	s.Declare(Inputs{"privateIp": "10.0.1.100"})
	s.AssertFailed(s.TryUp(), "(attach_to_network) has not ended after 1s")

	assert.Equal(t, c.ControlPlanes, c.LoadBalancer(APIName).Servers())
	s.Up()
	c.AssertServesAPI("10.0.1.100")
}

func TestRequestsHaveOnlyTheBodiesThatTheAPIDefines(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	s := c.NewStack()
	for _, public := range []bool{false, true} {
		s.Declare(Inputs{"publicInterface": public})
		s.Up()
	}
	c.Inject(simulator.Fault{Method: http.MethodDelete, Path: OneLoadBalancer, FailAction: true})
	s.Destroy()

	bodies := map[string]string{}
	for _, write := range c.Writes() {
		if strings.Contains(write.UserAgent, "hcloudx") && (write.Method == http.MethodDelete || strings.HasSuffix(write.Path, "_public_interface")) {
			bodies[write.Method+" "+idInPath.ReplaceAllString(write.Path, "/N")] = write.Body
		}
	}
	assert.Equal(t, map[string]string{
		"DELETE /load_balancers/N":                               "",
		"POST /load_balancers/N/actions/enable_public_interface": "", "POST /load_balancers/N/actions/disable_public_interface": "",
	}, bodies)
}

func TestAForbiddenRequestIsReportedInHetznersWords(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	s := c.NewStack()
	s.Declare(nil)
	c.Inject(simulator.Fault{Path: AnyAttach, Code: "forbidden"})

	s.AssertFailed(s.TryUp(), "fault injected by the simulator (forbidden)")
}

func TestAReadThatTimesOutIsTriedAgain(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	s := c.NewStack()
	s.Declare(nil)
	c.Inject(simulator.Fault{Method: http.MethodGet, Path: "/load_balancers", Before: c.HoldUntil(func() bool { return len(c.Requests()) > 0 && c.Requests()[len(c.Requests())-1].Status == http.StatusOK })})

	assert.Len(t, s.Preview().StepsOf(LoadBalancerType), 1)
	assert.Equal(t, 1, c.FaultsStruck())
}

func TestADedicatedServerIsAddedOnceRobotAnswersAgain(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	c.AddDedicatedServer("203.0.113.7")
	s := c.NewStack()
	s.Declare(Inputs{"targetIps": []string{"203.0.113.7"}})
	c.Inject(simulator.Fault{Path: "/load_balancers/*/actions/add_target", Code: "robot_unavailable"})

	s.Up()

	assert.Equal(t, 1, c.FaultsStruck())
	assert.Equal(t, []string{"203.0.113.7"}, c.LoadBalancer(APIName).Routes())
}
