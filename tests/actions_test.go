package tests_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

func TestAnActionThatNeverEndsFailsTheRunAtItsDeadline(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	s := c.stack()
	s.declare(nil)
	s.up()
	s.Setenv("HCLOUDX_ACTION_TIMEOUT", "1s")
	c.Inject(simulator.Fault{Path: anyAttach, Before: func() { c.SetActionTime(24 * time.Hour) }, After: func() { c.SetActionTime(0) }})

	s.declare(inputs{"privateIp": "10.0.1.100"})
	s.failed(s.tryUp(), "(attach_to_network) has not ended after 1s")

	assert.Equal(t, c.controlPlanes, c.loadBalancer(apiName).servers())
	s.up()
	c.assertServesAPI("10.0.1.100")
}

func TestRequestsHaveOnlyTheBodiesThatTheAPIDefines(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	s := c.stack()
	for _, public := range []bool{false, true} {
		s.declare(inputs{"publicInterface": public})
		s.up()
	}
	c.Inject(simulator.Fault{Method: http.MethodDelete, Path: oneLoadBalancer, FailAction: true})
	s.destroy()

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
	c := newCluster(t)
	s := c.stack()
	s.declare(nil)
	c.Inject(simulator.Fault{Path: anyAttach, Code: "forbidden"})

	s.failed(s.tryUp(), "fault injected by the simulator (forbidden)")
}
