package create_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	. "github.com/pulumihcloudx/pulumi-hcloudx/tests/harness"
)

func TestAnnotationsDescribeTheLoadBalancerThatIsHandedOver(t *testing.T) {
	t.Parallel()
	c := NewCluster(t, WithNodes(1, 2))
	s := c.NewStack()
	s.Declare(HandedOver(Inputs{
		"name": "edge", "location": "HEL1", "type": "lb21", "algorithm": "least_connections",
		"publicInterface": false, "hostname": "edge.example.com",
	}))

	s.Up()

	want := map[string]any{}
	for key, value := range map[string]string{
		"name": "edge", "location": "hel1", "type": "lb21", "algorithm-type": "least_connections",
		"hostname": "edge.example.com", "use-private-ip": "true", "private-ipv4": "10.0.1.253",
		"disable-public-network": "true", "disable-private-ingress": "false",
	} {
		want[AnnotationPrefix+key] = value
	}
	assert.Equal(t, want, s.Output("serviceAnnotations"))
	lb := c.LoadBalancer("edge")
	assert.Equal(t, "hel1", lb.Location.Name)
	assert.Equal(t, "10.0.1.253", lb.PrivateIP())
	assert.Empty(t, lb.Services)
	assert.Empty(t, lb.Targets)
	assert.True(t, lb.Protection.Delete, "or deleting the Service would delete it")
}

func TestWhatTheControllerAddsIsNoDriftAndSurvivesEdits(t *testing.T) {
	t.Parallel()
	c := NewCluster(t, WithNodes(1, 2))
	s := c.NewStack()
	s.Declare(HandedOver(Inputs{"labels": Inputs{"team": "web"}}))
	s.Up()
	c.ServeAsController(IngressName, "first-service")
	served := c.LoadBalancer(IngressName)
	editLabel := func(team, serviceUID string) {
		s.Declare(HandedOver(Inputs{"labels": Inputs{"team": team}}))
		s.Up()
		served.Labels["team"], served.Labels[ServiceUIDLabel] = team, serviceUID
		assert.Equal(t, served, c.LoadBalancer(IngressName))
	}

	s.AssertSettled()
	s.Refresh()
	s.UpChangesNothing()
	editLabel("platform", "first-service")
	s.UpChangesNothing("--refresh")

	// A recreated Service relabels the load balancer, which the state does not hear of.
	c.MarkForService(IngressName, "second-service")
	s.AssertSettled()
	editLabel("sre", "second-service")
	s.AssertSettled("--refresh")
}

func TestTheControllerGetsNoDeclaredServicesOrTargets(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	s := c.NewStack()

	const owned = ": with cloudControllerManaged, the cloud controller owns services and targets"
	s.Declare(HandedOver(Inputs{
		"location": "ash", "services": []Inputs{{"listenPort": 80}},
		"labelSelectors": []string{"pool=a"}, "serverIds": IDTexts(c.ControlPlanes...), "targetIps": []string{"203.0.113.7"},
	}))
	s.AssertRefused("services"+owned, "labelSelectors"+owned, "serverIds"+owned, "targetIps"+owned,
		"location: ash is in network zone us-east, but subnet 10.0.1.0/24 is in eu-central", "fsn1, nbg1, hel1")
}

func TestHandingOverDoesNotWaitForServicesThatCannotComeYet(t *testing.T) {
	t.Parallel()
	c := NewCluster(t, WithNodes(1, 2))
	s := c.NewStack()
	declared := Inputs{"role": "ingress", "waitForHealthy": Inputs{"timeout": "3s"}}
	s.Declare(declared)
	s.Up()
	declared["cloudControllerManaged"] = true
	s.Declare(declared)
	s.Up()
	assert.Empty(t, c.LoadBalancer(IngressName).Ports())
	s.AssertSettled()
}
