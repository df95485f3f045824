package model_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strings"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/hetznercloud/hcloud-go/v2/hcloud/schema"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/tests/model/harm"
)

const ownerLabel = harm.OwnerLabel

// checkCloud requires the cloud to equal the declaration.
func (w *world) checkCloud() {
	t, d := w.t, w.declared
	lb, exists := w.own()
	require.True(t, exists, "there is no load balancer")

	w.checkSettings(lb)
	require.Equal(t, !d.private, lb.PublicNet.Enabled, "the public interface")
	require.Equal(t, d.protected, lb.Protection.Delete, "protection")
	require.Contains(t, w.locations, lb.Location.Name)
	require.Equal(t, cmp.Or(d.location, lb.Location.Name), lb.Location.Name)
	w.locations = []string{lb.Location.Name}
	if w.adopting {
		require.Equal(t, w.adoptedID, lb.ID)
		w.adopting = false
	}

	address := w.checkAddress(lb)
	if !w.handedOver {
		w.checkServices(lb, w.undeclaredServices())
		w.checkCertificates(1)
		w.checkTargets(lb)
	}
	w.checkPointers(lb)
	w.checkRecords(lb)
	w.checkOutputs(lb, address)
}

func (w *world) checkOutputs(lb schema.LoadBalancer, address string) {
	t, d, outputs := w.t, w.declared, w.outputsBesideNames()
	require.Equal(t, []any{address, fmt.Sprint(lb.ID), lb.Name}, []any{outputs["privateIp"], outputs["loadBalancerId"], outputs["name"]})
	require.Equal(t, d.role != ingress, strings.HasSuffix(fmt.Sprint(outputs["endpoint"]), ":6443"), "endpoint is %v", outputs["endpoint"])
	if w.handedOver {
		annotations, _ := outputs["serviceAnnotations"].(map[string]any)
		require.Equal(t, lb.Name, annotations["load-balancer.hetzner.cloud/name"])
		require.Equal(t, d.reachesPrivately(), annotations["load-balancer.hetzner.cloud/use-private-ip"] == "true", "%v", annotations)
	}
}

// checkAddress allows a move only for a new pin or subnet, or away from a stranger.
func (w *world) checkAddress(lb schema.LoadBalancer) string {
	t, d, earlier := w.t, w.declared, w.addresses
	if d.subnet == nil {
		require.Empty(t, lb.PrivateNet)
		w.addresses = nil
		return ""
	}
	require.Len(t, lb.PrivateNet, 1)
	require.Equal(t, d.subnet.network, lb.PrivateNet[0].Network)
	address := lb.PrivateNet[0].IP
	w.addresses = []string{address}

	usable := func(ip string) bool {
		return d.subnet.cidr.Contains(netip.MustParseAddr(ip)) && !w.heldByStranger(d.subnet.network, ip)
	}
	switch {
	case d.pin != "":
		require.Equal(t, d.pin, address)
	case slices.Contains(earlier, address):
	case !w.mayMove && len(earlier) > 0 && usable(earlier[len(earlier)-1]):
		require.Failf(t, "the address moved", "from %v to %s", earlier, address)
	default:
		require.Equal(t, w.bestFreeAddress(), address)
	}
	return address
}

func (w *world) bestFreeAddress() string {
	d := w.declared
	top := 1<<(32-d.subnet.cidr.Bits()) - 2
	if d.excluding {
		top = firstExcluded - 1
	}
	if d.role == ingress {
		top--
	}
	for w.heldByStranger(d.subnet.network, hostOf(d.subnet, top)) {
		top--
	}
	return hostOf(d.subnet, top)
}

func (w *world) checkServices(lb schema.LoadBalancer, undeclared map[int]service) {
	want, got := w.declared.listeners(), map[int]service{}
	maps.Copy(want, undeclared)
	for port, s := range want {
		s.protocol, s.destination, s.interval = cmp.Or(s.protocol, "tcp"), cmp.Or(s.destination, port), cmp.Or(s.interval, quickInterval)
		want[port] = s
	}
	for _, live := range lb.Services {
		s := service{protocol: live.Protocol, destination: live.DestinationPort, interval: live.HealthCheck.Interval, proxy: live.Proxyprotocol}
		if live.HTTP != nil {
			s.sticky, s.redirect = live.HTTP.StickySessions, live.HTTP.RedirectHTTP
			s.managed = len(live.HTTP.Certificates) > 0 && !slices.Contains(live.HTTP.Certificates, w.certificate)
		}
		require.Equal(w.t, live.DestinationPort, live.HealthCheck.Port, "the check of port %d", live.ListenPort)
		got[live.ListenPort] = s
	}
	require.Equal(w.t, want, got)
}

func (w *world) checkCertificates(loadBalancers int) {
	var domains []string
	for port, s := range w.declared.services {
		if s.managed {
			domains = append(domains, domainOf(port))
		}
	}
	require.ElementsMatch(w.t, slices.Repeat(domains, loadBalancers), w.certifiedDomains())
}

func (w *world) certifiedDomains() (domains []string) {
	for _, certificate := range w.managedCertificates() {
		domains = append(domains, certificate.DomainNames...)
	}
	return domains
}

func (w *world) managedCertificates() []*hcloud.Certificate {
	all, err := w.cloud.Client().Certificate.All(w.t.Context())
	require.NoError(w.t, err)
	return slices.DeleteFunc(all, func(c *hcloud.Certificate) bool { return c.ID == w.certificate })
}

func (w *world) checkTargets(lb schema.LoadBalancer) {
	got, want := targetsOf(lb), w.declaredParts()
	maps.DeleteFunc(want, func(p harm.Part, _ string) bool { return p.Kind != harm.Target })
	require.Equal(w.t, want, got)
}

func (w *world) checkPointers(lb schema.LoadBalancer) {
	d, public := w.declared, lb.PublicNet
	if d.hostname != "" && !d.private {
		require.Equal(w.t, []string{d.hostname, d.hostname}, []string{public.IPv4.DNSPtr, public.IPv6.DNSPtr})
	} else {
		require.NotContains(w.t, public.IPv4.DNSPtr+public.IPv6.DNSPtr, zoneName)
	}
}

func portsOf(lb schema.LoadBalancer) (ports []int) {
	for _, s := range lb.Services {
		ports = append(ports, s.ListenPort)
	}
	return ports
}

func (w *world) checkStrangers() {
	require.JSONEq(w.t, w.strangers, w.describeStrangers())
	w.checkStrangersRecords()
}

// describeStrangers covers everything in the project that is not the component's.
func (w *world) describeStrangers() string {
	servers := w.cloud.Servers()
	for i := range servers {
		servers[i].LoadBalancers = nil // Being a target is no change to a server.
	}
	others := slices.DeleteFunc(w.cloud.LoadBalancers(), func(lb schema.LoadBalancer) bool { return !slices.Contains(w.strangerIDs, lb.ID) })
	certificate, _, err := w.cloud.Client().Certificate.GetByID(w.t.Context(), w.certificate)
	require.NoError(w.t, err)
	text, err := json.Marshal([]any{servers, others, certificate != nil})
	require.NoError(w.t, err)
	return string(text)
}
