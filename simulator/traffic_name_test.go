package simulator_test

import (
	"fmt"
	"net"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

// publish adds an RRSet to the zone example.com.
func (s *site) publish(name, recordType string, values ...string) {
	s.t.Helper()
	body := fmt.Sprintf(`{"name":%q,"type":%q,"records":[{"value":"%s"}]}`, name, recordType, strings.Join(values, `"},{"value":"`))
	require.Empty(s.t, s.try(http.MethodPost, "/zones/example.com/rrsets", body))
}

func TestNamesAreAnsweredAsANameServerWould(t *testing.T) {
	s := newSite(t).serve(httpOn80)
	s.AddZone("example.com")
	v4, v6 := s.balancer().PublicNet.IPv4.IP, s.balancer().PublicNet.IPv6.IP
	s.publish("@", "A", v4)
	s.publish("@", "AAAA", v6)
	s.publish("six", "AAAA", v6)
	s.publish("*.apps", "A", privateIP)
	s.publish("text.apps", "TXT", `\"hello\"`)
	s.publish("www", "CNAME", "example.com.")
	s.publish("relative", "CNAME", "shop.apps")
	s.publish("loop", "CNAME", "loop")
	s.publish("away", "CNAME", "localhost.")

	for name, want := range map[string]string{
		"example.com": v4, "Example.COM.": v4, "www.example.com": v4, "six.example.com": v6,
		"shop.apps.example.com": privateIP, "a.b.apps.example.com": privateIP, "relative.example.com": privateIP,
		"apps.example.com": "", "text.apps.example.com": "", "below.text.apps.example.com": "",
		"loop.example.com": "", "away.example.com": "", "missing.example.com": "", "localhost": "", "": "",
	} {
		got, err := s.reach(name)
		assert.Equal(t, want, got, name)
		if want == "" {
			assert.ErrorAs(t, err, new(*net.DNSError), name)
		}
	}
}

func TestANameIsCachedForItsTTL(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		// The fake clock allows no socket, so the load balancers have no service, and the refusal tells which was tried.
		s := &site{world: newQuietWorld(t, simulator.Options{})}
		s.attach()
		s.AddLoadBalancer(simulator.LoadBalancer{Name: "next", Network: s.network.ID, IP: "10.0.1.2"})
		s.AddZone("example.com")
		leadsTo := func(want string) {
			t.Helper()
			_, err := s.reach("www.example.com")
			assert.ErrorContains(t, err, want)
		}
		edit := func(action, body string) {
			require.Empty(t, s.try(http.MethodPost, "/zones/example.com/rrsets/www/A/actions/"+action, body))
		}

		leadsTo("no simulated zone")
		s.publish("www", "A", privateIP)
		time.Sleep(time.Hour - time.Second) // That it was missing is remembered for the SOA record's minimum.
		leadsTo("no simulated zone")
		time.Sleep(time.Second)
		leadsTo(`"api"`)

		edit("set_records", `{"records":[{"value":"10.0.1.2"}]}`)
		edit("change_ttl", `{"ttl":60}`)
		time.Sleep(time.Hour - time.Second) // The zone's TTL applied when it was read.
		leadsTo(`"api"`)
		time.Sleep(time.Second)
		leadsTo(`"next"`)

		edit("set_records", `{"records":[{"value":"10.0.1.1"}]}`)
		time.Sleep(time.Minute)
		leadsTo(`"api"`)

		require.Empty(t, s.try(http.MethodDelete, "/zones/example.com/rrsets/www/A", ""))
		leadsTo(`"api"`)
		s.ForgetNames()
		leadsTo("no simulated zone")
	})
}

func TestSeveralAddressesTakeTurnsAndOneThatRefusesIsPassedOver(t *testing.T) {
	s := newSite(t).serve(httpOn80)
	s.AddZone("example.com")
	publicIP := s.balancer().PublicNet.IPv4.IP
	s.publish("@", "A", publicIP, privateIP)
	twice := func() []string {
		first, _ := s.reach("example.com")
		second, _ := s.reach("example.com")
		return []string{first, second}
	}
	assert.Equal(t, []string{publicIP, privateIP}, twice())
	s.act("disable_public_interface", "")
	assert.Equal(t, []string{privateIP, privateIP}, twice())
}
