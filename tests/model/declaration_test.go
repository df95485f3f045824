package model_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"

	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
)

const dedicatedServer = "203.0.113.7"

// A declaration is the model's idea of the inputs. A zero value is an input that is left out.
type declaration struct {
	name, location, lbType, algorithm, pin, hostname, team string

	subnet                           *subnet
	private, protected, dns, waiting bool
	excluding, dedicated, ingress    bool
	services                         map[int]service
	selectors                        []string
	servers                          []int64
}

type service struct {
	protocol                         string
	destination, interval            int
	proxy, sticky, redirect, managed bool
}

type edit struct {
	name  string
	apply func(w *world, d *declaration)
}

var edits = []edit{
	{"subnet", func(w *world, d *declaration) {
		d.subnet, d.pin = pick(w, nil, &w.subnets[0], &w.subnets[1], &w.subnets[2], &w.subnets[3]), ""
	}},
	{"pin", func(w *world, d *declaration) {
		if d.pin = ""; d.subnet != nil && !w.chance(3) {
			d.pin = hostOf(d.subnet, 100+w.random.IntN(20))
		}
	}},
	{"public interface", func(_ *world, d *declaration) { d.private = !d.private }},
	{"selectors", func(w *world, d *declaration) { d.selectors = someOf(w, "pool=a", "pool=b", "pool=none") }},
	{"servers", func(w *world, d *declaration) { d.servers = someOf(w, w.nodes...) }},
	{"services", editServices},
	{"services", editServices},
	{"service fields", func(w *world, d *declaration) {
		port := pick(w, slices.Sorted(maps.Keys(d.listeners()))...)
		s := d.services[port]
		s.proxy, s.interval = !s.proxy, pick(w, 0, 5, 30)
		d.services[port] = s
	}},
	{"name", func(w *world, d *declaration) { d.name = pick(w, "", "kube", "kube api") }},
	{"role", func(_ *world, d *declaration) { d.ingress = !d.ingress }},
	{"type", func(w *world, d *declaration) { d.lbType = pick(w, "", "lb21") }},
	{"algorithm", func(w *world, d *declaration) { d.algorithm = pick(w, "", "least_connections") }},
	{"labels", func(w *world, d *declaration) { d.team = pick(w, "", "red", "blue") }},
	{"exclusions", func(_ *world, d *declaration) { d.excluding = !d.excluding }},
	{"dedicated server", func(_ *world, d *declaration) { d.dedicated = !d.dedicated }},
	{"protection", func(w *world, d *declaration) { d.protected = !d.protected && w.chance(2) }},
	{"waiting", func(_ *world, d *declaration) { d.waiting = !d.waiting }},
	{"hostname", func(w *world, d *declaration) {
		d.hostname, d.dns = pick(w, "", "api."+zoneName, zoneName), !w.chance(3)
	}},
	{"location", func(w *world, d *declaration) { d.location = pick(w, "", "fsn1", "nbg1", "hel1") }},
}

func editServices(w *world, d *declaration) {
	for range 1 + w.random.IntN(3) {
		port := pick(w, 80, 443, 6443, 8080, 8443, 9000)
		if _, declared := d.services[port]; declared && w.chance(2) {
			delete(d.services, port)
			continue
		}
		s := service{protocol: pick(w, "", "", "http", "https"), destination: pick(w, 0, 30080), interval: pick(w, 0, 5), proxy: w.chance(3)}
		s.sticky = s.protocol != "" && w.chance(2)
		s.redirect, s.managed = s.protocol == "https" && w.chance(2), s.protocol == "https" && w.chance(3)
		d.services[port] = s
	}
}

func hostOf(s *subnet, host int) string {
	addr := s.cidr.Addr().As4()
	return fmt.Sprintf("%d.%d.%d.%d", addr[0], addr[1], addr[2], host)
}

func (w *world) editInputs(count int) {
	for range count {
		chosen := pick(w, edits...)
		chosen.apply(w, &w.declared)
		w.tally.add("edit: " + chosen.name)
	}
	w.declare()
}

func (d *declaration) clone() declaration {
	copied := *d
	copied.services = maps.Clone(d.services)
	return copied
}

// mend does what a user does after a refusal, so that the search spends its steps on valid programs.
func (w *world) mend(d *declaration) {
	w.mendAdoption(d)
	if lb, _ := w.own(); lb.Protection.Delete && d.location != "" {
		d.location = lb.Location.Name
	}
	d.private = d.private && d.subnet != nil
	d.dedicated = d.dedicated && !d.private
	d.dns = d.dns && d.hostname != ""
	d.servers = slices.DeleteFunc(d.servers, func(id int64) bool { return !slices.Contains(w.nodes, id) })
	if d.pin != "" && w.heldByStranger(d.subnet.network, d.pin) {
		d.pin = ""
	}
	_, port80Taken := d.listeners()[80]
	for _, port := range slices.Sorted(maps.Keys(d.services)) {
		s := d.services[port]
		s.redirect = s.redirect && !port80Taken
		d.services[port], port80Taken = s, port80Taken || s.redirect
	}
	if len(d.listeners())+len(w.undeclaredServices()) > 5 {
		d.lbType = "lb21"
	}
}

// listeners are the declared services with the role's defaults.
func (d *declaration) listeners() map[int]service {
	all := map[int]service{6443: {}}
	if d.ingress {
		all = map[int]service{80: {}, 443: {}}
	}
	maps.Copy(all, d.services)
	return all
}

func (w *world) declare() {
	d := &w.declared
	w.mend(d)
	if d.location != "" {
		w.locations = append(w.locations, d.location)
	}
	inputs := map[string]any{
		"clusterName": "prod", "name": d.name, "location": d.location, "type": d.lbType, "algorithm": d.algorithm,
		"privateIp": d.pin, "hostname": d.hostname, "deleteProtection": d.protected, "labelSelectors": d.selectors,
		"adopt":     onlyIf(w.adoptedID != 0, adoptedName),
		"role":      onlyIf(d.ingress, "ingress"),
		"dnsZone":   onlyIf(d.dns, zoneName),
		"labels":    onlyIf(d.team != "", map[string]string{"team": d.team}),
		"targetIps": onlyIf(d.dedicated, []string{dedicatedServer}),
		"serverIds": formatIDs(d.servers...),
		"services":  w.serviceInputs(),

		"waitForHealthy": onlyIf(d.waiting && w.hasTargets(), map[string]any{"minTargets": 1, "timeout": "20s"}),
	}
	if d.subnet != nil {
		inputs["subnetId"] = fmt.Sprintf("%d-%s", d.subnet.network, d.subnet.cidr)
		inputs["excludeIps"] = onlyIf(d.excluding, []string{hostOf(d.subnet, firstExcluded) + "-" + hostOf(d.subnet, 255)})
	}
	inputs = withoutZeros(inputs)
	if d.private {
		inputs["publicInterface"] = false
	}

	text, err := json.Marshal(inputs)
	require.NoError(w.t, err)
	w.note("declare %s", text)
	require.NoError(w.t, w.stack.SetProgram(sandbox.Program{
		Resources: map[string]sandbox.Resource{"api": {Type: sandbox.ComponentType, Properties: inputs}},
		Outputs:   map[string]any{"privateIp": "${api.privateIp}", "loadBalancerId": "${api.loadBalancerId}"},
	}))
}

const firstExcluded = 121

// hasTargets is true only where the model can be sure, so that no step waits in vain.
func (w *world) hasTargets() bool {
	d := w.declared
	return len(d.servers) > 0 || d.dedicated || len(d.selectors) == 0 && !d.ingress
}

func (w *world) serviceInputs() (all []map[string]any) {
	for _, port := range slices.Sorted(maps.Keys(w.declared.services)) {
		s := w.declared.services[port]
		all = append(all, withoutZeros(map[string]any{
			"listenPort": port, "protocol": s.protocol, "destinationPort": s.destination, "proxyProtocol": s.proxy,
			"healthCheck":               onlyIf(s.interval != 0, map[string]any{"interval": s.interval}),
			"http":                      onlyIf(s.sticky || s.redirect, map[string]any{"stickySessions": s.sticky, "redirectHttp": s.redirect}),
			"certificateIds":            onlyIf(s.protocol == "https" && !s.managed, formatIDs(w.certificate)),
			"managedCertificateDomains": onlyIf(s.managed, []string{domainOf(port)}),
		}))
	}
	return all
}

func domainOf(port int) string { return fmt.Sprint("port-", port, ".", zoneName) }

func onlyIf[T any](condition bool, value T) (result T) {
	if condition {
		return value
	}
	return result
}

func withoutZeros(values map[string]any) map[string]any {
	maps.DeleteFunc(values, func(_ string, value any) bool { return reflect.ValueOf(value).IsZero() })
	return values
}

func formatIDs(ids ...int64) (texts []string) {
	for _, id := range ids {
		texts = append(texts, strconv.FormatInt(id, 10))
	}
	return texts
}
