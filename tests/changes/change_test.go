package changes_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	. "github.com/pulumihcloudx/pulumi-hcloudx/tests/harness"
)

func TestListsAreKeyedByContentAndNotByPosition(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	first, middle, last := c.ControlPlanes[0], c.ControlPlanes[1], c.ControlPlanes[2]
	s := c.NewStack()
	s.Declare(Inputs{"serverIds": IDTexts(first, middle, last), "services": ListeningOn(8000, 9000)})
	s.Up()

	s.Declare(Inputs{"serverIds": IDTexts(last, middle, first), "services": ListeningOn(9000, 8000)})
	s.UpChangesNothing()

	s.Declare(Inputs{"serverIds": IDTexts(last, first), "services": ListeningOn(9000, 8000)})
	writes := c.WritesDuring(func() { s.Change() })
	lb := c.LoadBalancer(APIName)
	assert.Equal(t, []string{fmt.Sprintf("POST /load_balancers/%d/actions/remove_target", lb.ID)}, writes)
	assert.Equal(t, []int64{first, last}, lb.Servers())
}

func TestChangingOneServiceLeavesItsNeighboursAlone(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	s := c.NewStack()
	plain := Inputs{"listenPort": 8443, "protocol": "http"}
	tuned := Inputs{
		"listenPort": 8443, "protocol": "http", "destinationPort": 30443, "proxyProtocol": true,
		"http": Inputs{"stickySessions": true, "cookieName": "route", "cookieLifetime": 600, "timeoutIdle": 120},
		"healthCheck": Inputs{
			"port": 10254, "interval": 5, "timeout": 2, "retries": 1, "tls": true,
			"path": "/healthz", "domain": "example.com", "response": "ok", "statusCodes": []string{"204"},
		},
	}
	declare := func(services ...Inputs) { s.Declare(Inputs{"services": services}) }
	declare(Inputs{"listenPort": 80}, Inputs{"listenPort": 443}, plain)
	s.Up()
	original := c.LoadBalancer(APIName)

	declare(Inputs{"listenPort": 8080}, Inputs{"listenPort": 443}, plain)
	assert.Equal(t, []string{"add_service", "delete_service"}, s.Change("port 80 is no longer served"))
	assert.Equal(t, []int{443, 6443, 8080, 8443}, c.LoadBalancer(APIName).Ports())

	https := Inputs{"listenPort": 443, "protocol": "https", "certificateIds": IDTexts(c.AddCertificate("web"))}
	declare(Inputs{"listenPort": 8080}, https, tuned)
	assert.ElementsMatch(t, append(trials(3), "delete_service", "add_service", "update_service"), s.Change("port 443", "interrupts"))
	assert.Equal(t, "https", c.LoadBalancer(APIName).ServiceOn(443).Protocol)
	assert.Equal(t, 30443, c.LoadBalancer(APIName).ServiceOn(8443).DestinationPort)

	declare(Inputs{"listenPort": 8080}, https, plain)
	assert.Equal(t, TriedUpdate, s.Change())
	assert.Equal(t, original.ServiceOn(8443), c.LoadBalancer(APIName).ServiceOn(8443), "removed fields return to their defaults")
	assert.Equal(t, original.ServiceOn(6443), c.LoadBalancer(APIName).ServiceOn(6443))
}

func TestOldServicesMakeRoomWhenTheTypeIsFull(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct {
		from, to Inputs
		effects  []string
		ports    []int
	}{
		"a port changes with every slot in use": {
			from:    Inputs{"services": ListeningOn(80, 81, 82, 83)},
			to:      Inputs{"services": ListeningOn(81, 82, 83, 8080)},
			effects: []string{"delete_service", "add_service"},
			ports:   []int{81, 82, 83, 6443, 8080},
		},
		"the type shrinks along with the services": {
			from:    Inputs{"type": "lb21", "services": ListeningOn(80, 81, 82, 83, 84)},
			to:      Inputs{"type": "lb11", "services": ListeningOn(81, 82, 83, 84)},
			effects: []string{"delete_service", "change_type"},
			ports:   []int{81, 82, 83, 84, 6443},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := NewCluster(t)
			s := c.NewStack()
			s.Declare(tc.from)
			s.Up()

			s.Declare(tc.to)

			assert.Equal(t, tc.effects, s.Change("port 80 is no longer served"))
			assert.Equal(t, tc.ports, c.LoadBalancer(APIName).Ports())
			assert.Equal(t, "lb11", c.LoadBalancer(APIName).LoadBalancerType.Name)
		})
	}
}

func TestARedirectAndAServiceTakeTurnsOnPort80(t *testing.T) {
	t.Parallel()
	c := NewCluster(t, WithNodes(0, 2))
	certificates := IDTexts(c.AddCertificate("web"))
	s := c.NewStack()
	declare := func(redirect bool) {
		s.Declare(Inputs{"role": "ingress", "defaultServices": !redirect, "services": []Inputs{
			{"listenPort": 443, "protocol": "https", "certificateIds": certificates, "http": Inputs{"redirectHttp": redirect}},
		}})
	}
	declare(false)
	s.Up()
	original := c.LoadBalancer(IngressName)

	declare(true)
	assert.Equal(t, []string{"delete_service", "update_service"}, s.Change("port 80 is no longer served"))
	assert.Equal(t, []int{443}, c.LoadBalancer(IngressName).Ports())
	assert.True(t, c.LoadBalancer(IngressName).ServiceOn(443).HTTP.RedirectHTTP)

	declare(false)
	assert.Equal(t, []string{"update_service", "add_service"}, s.Change("interrupts traffic on port 80"))
	assert.ElementsMatch(t, original.Services, c.LoadBalancer(IngressName).Services)
}
