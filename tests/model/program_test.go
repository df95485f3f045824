package model_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	"github.com/pulumihcloudx/pulumi-hcloudx/tests/model/harm"
)

// declare mends the declaration, notes what it may lead to, and writes it out.
func (w *world) declare() {
	d := &w.declared
	w.mend(d)
	if d.location != "" {
		w.locations = append(w.locations, d.location)
	}
	if d.pin != "" {
		w.addresses = append(w.addresses, d.pin)
	}
	if !w.adopting && (w.settled == nil || d.subnet != w.settled.subnet) {
		w.mayMove = true
	}
	w.oweRefreshForHand()
	w.options = append(w.options, d.option)
	w.writeProgram(w.declaredInputs())
}

func (w *world) declaredInputs() map[string]any {
	d := &w.declared
	inputs := map[string]any{
		"clusterName": "prod", "name": d.name, "location": d.location, "type": d.lbType, "algorithm": d.algorithm,
		"privateIp": d.pin, "hostname": d.hostname, "deleteProtection": d.protected, "labelSelectors": d.selectors,
		"adopt":     onlyIf(w.adoptedID != 0, adoptedName),
		"adoptFrom": w.adoptFrom,
		"role":      d.role,
		"dnsZone":   onlyIf(d.dns, zoneName),
		"labels":    onlyIf(d.team != "", map[string]string{"team": d.team}),
		"targetIps": onlyIf(d.dedicated, []string{dedicatedServer}),
		"serverIds": formatIDs(d.servers...),
		"services":  w.serviceInputs(),

		"privateHostname": onlyIf(d.inner, innerName), "additionalHostnames": d.additional, "dnsTtl": onlyIf(d.dns, d.ttl), "overwriteDns": d.dns && d.overwrite,

		"waitForHealthy": onlyIf(d.waiting, map[string]any{"timeout": healthTimeout}),
	}
	if d.subnet != nil {
		inputs["subnetId"] = onlyIf(d.networkBy == "", fmt.Sprintf("%d-%s", d.subnet.network, d.subnet.cidr))
		inputs["network"] = map[string]string{byName: d.subnet.networkName, byID: fmt.Sprint(d.subnet.network)}[d.networkBy]
		inputs["excludeIps"] = onlyIf(d.excluding, []string{hostOf(d.subnet, firstExcluded) + "-" + hostOf(d.subnet, 255)})
	}
	inputs = withoutZeros(inputs)
	if d.acceptsOutage {
		inputs["waitForHealthy"] = map[string]any{"minTargets": 0}
	}
	if w.adoptedID != 0 { // Adopting protects by default.
		if inputs["deleteProtection"] = false; d.protected {
			delete(inputs, "deleteProtection")
		}
	}
	if d.private {
		inputs["publicInterface"] = false
	}
	if d.route != "" {
		inputs["privateTargets"] = d.route == harm.Private
	}
	if w.handedOver {
		inputs["cloudControllerManaged"], inputs["deleteProtection"] = true, d.protected
	}
	return inputs
}

func (w *world) writeProgram(inputs map[string]any) {
	options := w.declared.resourceOptions()
	program := programOf(inputs, options)
	gate := w.gateInputs()
	if gate != nil {
		program.Resources["gate"] = sandbox.Resource{Type: gateType, Properties: gate}
	}
	w.setProgram(program, options, onlyIf(gate != nil, map[string]any{"gate": gate}))
}

func (d *declaration) resourceOptions() map[string]any {
	return withoutZeros(map[string]any{d.option: d.option != "", "ignoreChanges": onlyIf(len(d.ignored) > 0, slices.Clone(d.ignored))})
}

// setProgram notes how the component's inputs have changed, along with the rest of what is given.
func (w *world) setProgram(program sandbox.Program, rest ...map[string]any) {
	require.NoError(w.t, w.stack.SetProgram(program))

	inputs := maps.Clone(program.Resources["api"].Properties)
	for _, more := range rest {
		maps.Copy(inputs, more)
	}
	if changes := describeChanges(w.inputs, inputs); changes != "" {
		w.note("declare %s", changes)
	}
	w.program, w.inputs = program, inputs
}

func programOf(inputs, options map[string]any) sandbox.Program {
	return sandbox.Program{
		// The default of half a second would be most of the time that a run with slow actions takes.
		Config:    map[string]any{"hcloud:pollInterval": map[string]any{"value": "50ms"}},
		Resources: map[string]sandbox.Resource{"api": {Type: sandbox.ComponentType, Properties: inputs, Options: options}},
		Outputs: map[string]any{
			"privateIp": "${api.privateIp}", "loadBalancerId": "${api.loadBalancerId}", "certSans": "${api.certSans}",
			"name": "${api.name}", "endpoint": "${api.endpoint}", "serviceAnnotations": "${api.serviceAnnotations}",
		},
	}
}

// describeChanges lists the keys that differ, each with its new value, or with a minus if it has none.
func describeChanges(before, after map[string]any) string {
	var changes []string
	for key := range before {
		if after[key] == nil {
			changes = append(changes, "-"+key)
		}
	}
	for key, value := range after {
		if !reflect.DeepEqual(value, before[key]) {
			text, _ := json.Marshal(value) // The program was written from it.
			changes = append(changes, key+"="+string(text))
		}
	}
	slices.Sort(changes)
	return strings.Join(changes, " ")
}

const firstExcluded = 121

// serviceInputs lists the role's default ports too, to give them a quick check.
func (w *world) serviceInputs() (all []map[string]any) {
	for _, port := range onlyIf(!w.handedOver, slices.Sorted(maps.Keys(w.declared.listeners()))) {
		s := w.declared.services[port]
		all = append(all, withoutZeros(map[string]any{
			"listenPort": port, "protocol": s.protocol, "destinationPort": s.destination, "proxyProtocol": s.proxy,
			"healthCheck":               map[string]any{"interval": cmp.Or(s.interval, quickInterval), "timeout": 1, "retries": 1},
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
