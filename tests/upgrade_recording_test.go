package tests_test

import (
	"encoding/json"
	"flag"
	"net/http"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

var newRelease = flag.String("record-release", "", "record today's build under this `version` in testdata")

// TestRecordingARelease adds the folders that the upgrade tests read, one for each history:
//
//	go test ./tests/upgrade -run TestRecordingARelease -record-release v1.2.3
func TestRecordingARelease(t *testing.T) {
	if *newRelease == "" {
		t.Skip("needs -record-release")
	}
	for name, tc := range map[string]struct {
		parent  string
		history func(*recording)
	}{
		"full":             {releasesDir, func(r *recording) { r.deploy(r.cluster.fullExample().Resources) }},
		"adopted":          {releasesDir, (*recording).adopt},
		"handed-over":      {releasesDir, (*recording).handOver},
		"secrets":          {releasesDir, (*recording).useSecrets},
		"replaced-service": {releasesDir, (*recording).replaceServices},
		"pool":             {releasesDir, (*recording).poolAndGate},
		"names":            {releasesDir, (*recording).passNames},
		"failed":           {unfinishedDir, (*recording).fail},
		"killed":           {unfinishedDir, (*recording).kill},
	} {
		t.Run(name, func(t *testing.T) {
			dir := filepath.Join(tc.parent, *newRelease+"-"+name)
			require.NoDirExists(t, dir, "a recorded release is never overwritten")
			r := &recording{stack: newCluster(t, withNodes(3, 2)).fixtureStack(), files: map[string][]byte{}}

			tc.history(r)

			r.files[stateFile], r.files[cloudFile] = r.portableState(), []byte(r.cluster.snapshot())
			require.NoError(t, os.MkdirAll(dir, 0o755))
			for file, content := range r.files {
				require.NoError(t, os.WriteFile(filepath.Join(dir, file), content, 0o644))
			}
		})
	}
}

// A recording is a stack, and the files of its folder.
type recording struct {
	*stack
	files map[string][]byte
}

func (r *recording) setProgram(all resources) {
	program := sandbox.Program{Resources: all}
	r.program(program)
	r.files[programFile] = indentedJSON(r.t, program)
}

func (r *recording) deploy(all resources) {
	r.setProgram(all)
	r.up()
}

// adopt takes over a load balancer that differs from the defaults, and has more than is declared.
func (r *recording) adopt() {
	c := r.cluster
	c.addForeign(foreign{
		LoadBalancer: simulator.LoadBalancer{
			Name: "legacy", Type: "lb21", Location: "hel1", Network: c.network, IP: "10.0.1.77", Labels: map[string]string{"team": "web"},
		},
		services:  []hcloud.LoadBalancerAddServiceOpts{forwarding(6443, 7443), forwarding(22, 2222)},
		selectors: []string{"role=control-plane,cluster=prod"},
		servers:   c.workers[:1],
	})
	r.deploy(resources{"api": c.component(inputs{"adopt": "legacy", "services": listeningOn(8080)})})
}

// handOver leaves one load balancer whose state has the cloud controller's label, and one whose state lacks it.
func (r *recording) handOver() {
	c := r.cluster
	r.deploy(resources{"refreshed": c.component(handedOver(nil)), "unrefreshed": c.component(handedOver(inputs{"name": "edge"}))})
	c.serveAsController(ingressName, "first-service")
	r.refresh()
	c.serveAsController("edge", "second-service")
}

func (r *recording) useSecrets() {
	r.cluster.AddZone("wombat.example")
	r.deploy(resources{"api": r.cluster.component(inputs{
		"name": sandbox.Secret("bilby"), "privateIp": sandbox.Secret("10.0.1.200"), "labels": inputs{"team": sandbox.Secret("dingo")},
		"hostname": sandbox.Secret("api.wombat.example"), "dnsZone": sandbox.Secret("wombat.example"),
		"labelSelectors": []any{defaultSelector, sandbox.Secret("pool=quokka")},
		"services":       []inputs{{"listenPort": 443, "destinationPort": sandbox.Secret(30443)}},
		"waitForHealthy": inputs{"minTargets": 3},
	})})
}

// replaceServices gives port 80 another protocol, rebuilds 8080 after it went missing, and removes 9090 and a target.
func (r *recording) replaceServices() {
	c := r.cluster
	deploy := func(services []inputs, selectors ...string) {
		r.deploy(resources{"api": c.component(inputs{"services": services, "labelSelectors": selectors})})
	}
	services := listeningOn(80, 8080, 9090)
	deploy(services, defaultSelector, "pool=a")

	services[0]["protocol"] = "http"
	deploy(services, defaultSelector, "pool=a")

	_, _, err := c.Client().LoadBalancer.DeleteService(r.t.Context(), &hcloud.LoadBalancer{ID: c.loadBalancer(apiName).ID}, 8080)
	require.NoError(r.t, err)
	r.refresh()
	deploy(services, defaultSelector, "pool=a")

	deploy(services[:2], defaultSelector)
}

// poolAndGate also has the inputs that the full example lacks.
func (r *recording) poolAndGate() {
	c := r.cluster
	c.AddZone("example.com")
	r.deploy(resources{
		"web": c.pool(nil),
		"api": c.component(inputs{
			"role": "combined", "subnetId": nil, "network": clusterName,
			"distribution": "k0s", "additionalHostnames": []string{"*.k0s.example.org", "k0s.example.org"},
		}),
		"own":  c.component(inputs{"name": "own", "defaultServices": false, "services": listeningOn(6443)}),
		"gate": gate(inputs{"serverIds": idTexts(c.controlPlanes...), "ports": []int{6443}, "triggers": []string{"1.34"}}),
	})
}

// passNames takes one name from a stranger, passes one to another component, and one to the user's own records.
func (r *recording) passNames() {
	c := r.cluster
	c.addRecord(c.AddZone("example.com"), "taken", "A", "192.0.2.1")
	named := func(name string) inputs { return inputs{"hostname": name + ".example.com", "dnsZone": "example.com"} }
	overwrites, private := inputs{"overwriteDns": true}, inputs{"name": "inner", "publicInterface": false}
	all := resources{
		"api":   c.component(named("www")),
		"next":  c.component(merged(named("taken"), overwrites, inputs{"name": "next"})),
		"inner": c.component(merged(named("inner"), private)),
	}
	r.deploy(all)

	all["api"] = c.component(nil)
	all["next"].Properties["additionalHostnames"] = []string{"www.example.com"}
	all["own"] = ownRecord("inner", "A", "${inner.privateIp}", inputs{"import": "example.com/inner/A"})
	r.deploy(all)

	all["inner"], all["own"] = c.component(private), withOptions(all["own"], nil)
	r.deploy(all)
}

func (r *recording) fail() {
	command, loseReplies := r.startUnfinishedRun(anyRecord, anyRecord)
	loseReplies()
	r.failed(command.Wait(), "EOF")
}

func (r *recording) kill() {
	command, loseReplies := r.startUnfinishedRun(anyPointer, anyPointer, "/load_balancers/*/actions/add_service", "/load_balancers/*/actions/add_target")
	defer loseReplies()
	require.NoError(r.t, command.Kill())
	r.failed(command.Wait())
	r.succeeded(r.Run(r.t.Context(), "cancel", "--yes"))
}

// startUnfinishedRun deploys two components, and starts an `up` that adds one child of each kind.
// It returns once Hetzner has made a load balancer, a certificate and the writes, while the run still waits for their replies.
// The writes must be of one stage, since a component writes its records only after its other parts.
func (r *recording) startUnfinishedRun(writes ...string) (command *sandbox.Command, loseReplies func()) {
	c := r.cluster
	c.AddZone("example.com")
	ingress := func(services ...inputs) sandbox.Resource {
		return c.component(inputs{"role": "ingress", "defaultServices": false, "services": services})
	}
	web := inputs{"listenPort": 80}
	r.deploy(resources{"api": c.component(nil), "ingress": ingress(web)})
	r.files[earlierProgramFile] = r.files[programFile]
	r.setProgram(resources{
		"api": c.component(inputs{
			"hostname": "api.example.com", "dnsZone": "example.com",
			"services": listeningOn(8080), "labelSelectors": []string{defaultSelector, "pool=a"},
		}),
		"ingress": ingress(web, inputs{"listenPort": 443, "protocol": "https", "managedCertificateDomains": []string{"example.com"}}),
		"added":   c.component(inputs{"name": "added", "privateIp": "10.0.1.200"}),
	})

	writes = append(writes, "/load_balancers", "/certificates")
	var made atomic.Int64
	lost := make(chan struct{})
	for _, path := range writes {
		c.Inject(simulator.Fault{Method: http.MethodPost, Path: path, LoseReply: true, After: func() {
			made.Add(1)
			select {
			case <-lost:
			case <-r.t.Context().Done():
			}
		}})
	}
	command, err := r.Start(r.t.Context(), sandbox.Unattended("up", "--parallel=32")...)
	require.NoError(r.t, err)
	require.Eventually(r.t, func() bool { return made.Load() == int64(len(writes)) }, time.Minute, 10*time.Millisecond)
	return command, func() { close(lost) }
}

// fullExample has every kind of child, and leaves to their defaults the inputs that it can.
func (c *cluster) fullExample() sandbox.Program {
	c.AddZone("example.com")
	c.AddDedicatedServer("203.0.113.7")
	c.addForeign(foreign{
		LoadBalancer: simulator.LoadBalancer{Name: "legacy", Network: c.network, Labels: map[string]string{"team": "web"}},
		services:     []hcloud.LoadBalancerAddServiceOpts{forwarding(80, 30080), forwarding(22, 2222)},
		selectors:    []string{"role=worker,cluster=prod"},
		servers:      c.controlPlanes[:1],
	})
	return sandbox.Program{Resources: resources{
		"api": c.component(inputs{
			"distribution": "rke2", "hostname": "api.example.com", "dnsZone": "example.com",
			"deleteProtection": true, "waitForHealthy": inputs{"minTargets": 3},
		}),
		"ingress": c.component(inputs{
			"role": "ingress", "includeControlPlanes": true,
			"serverIds": idTexts(c.workers...), "targetIps": []string{"203.0.113.7"},
			"services": []inputs{
				{"listenPort": 80, "protocol": "http"},
				{"listenPort": 443, "protocol": "https", "managedCertificateDomains": []string{"example.com", "www.example.com"}},
			},
		}),
		"internal": c.component(inputs{
			"name": "internal", "distribution": "kubeadm", "privateIp": "10.0.1.200", "publicInterface": false,
			"hostname": "internal.example.com", "dnsZone": "example.com",
		}),
		"public":  c.component(inputs{"name": "public", "distribution": "k0s", "subnetId": nil}),
		"shared":  c.component(inputs{"name": "shared", "role": "ingress", "cloudControllerManaged": true}),
		"adopted": c.component(inputs{"adopt": "legacy", "role": "ingress", "subnetId": nil}),
	}}
}

// portableState is the stack's export without what ties it to this machine.
func (s *stack) portableState() []byte {
	s.t.Helper()
	state, err := s.State()
	require.NoError(s.t, err)
	state.Manifest.Plugins = nil
	for i := range state.Resources {
		state.Resources[i].SourcePosition, state.Resources[i].StackTrace = "", nil
	}
	for i := range state.PendingOperations {
		state.PendingOperations[i].Resource.SourcePosition, state.PendingOperations[i].Resource.StackTrace = "", nil
	}
	export := indentedJSON(s.t, apitype.UntypedDeployment{Version: apitype.DeploymentSchemaVersionCurrent, Deployment: indentedJSON(s.t, state)})

	root, err := filepath.Abs(checkout)
	require.NoError(s.t, err)
	for _, local := range []string{root, filepath.Dir(s.Dir()), "127.0.0.1"} {
		require.NotContains(s.t, string(export), local)
	}
	return export
}

func indentedJSON(t *testing.T, value any) []byte {
	t.Helper()
	content, err := json.MarshalIndent(value, "", "  ")
	require.NoError(t, err)
	return append(content, '\n')
}
