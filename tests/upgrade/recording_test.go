package upgrade_test

import (
	"flag"
	"net/http"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
	. "github.com/pulumihcloudx/pulumi-hcloudx/tests/harness"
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
		"full":             {releasesDir, func(r *recording) { r.deploy(fullExample(r.Cluster).Resources) }},
		"adopted":          {releasesDir, (*recording).adopt},
		"handed-over":      {releasesDir, (*recording).handOver},
		"secrets":          {releasesDir, (*recording).useSecrets},
		"replaced-service": {releasesDir, (*recording).replaceServices},
		"pool":             {releasesDir, (*recording).poolAndGate},
		"names":            {releasesDir, (*recording).passNames},
		"nodes":            {releasesDir, (*recording).chainNodes},
		"standby":          {releasesDir, (*recording).poolWithStandby},
		"wait":             {failedWaitsDir, (*recording).failWaits},
		"failed":           {unfinishedDir, (*recording).fail},
		"killed":           {unfinishedDir, (*recording).kill},
	} {
		t.Run(name, func(t *testing.T) {
			dir := filepath.Join(tc.parent, *newRelease+"-"+name)
			require.NoDirExists(t, dir, "a recorded release is never overwritten")
			r := &recording{Stack: NewCluster(t, WithNodes(3, 2)).FixtureStack(), files: map[string][]byte{}}

			tc.history(r)

			r.files[stateFile], r.files[cloudFile] = r.PortableState(), []byte(r.Cluster.Dump())
			require.NoError(t, os.MkdirAll(dir, 0o755))
			for file, content := range r.files {
				require.NoError(t, os.WriteFile(filepath.Join(dir, file), content, 0o644))
			}
		})
	}
}

// A recording is a stack, and the files of its folder.
type recording struct {
	*Stack
	files map[string][]byte
}

func (r *recording) setProgram(all Resources) {
	program := sandbox.Program{Resources: all}
	r.DeclareProgram(program)
	r.files[programFile] = IndentedJSON(r.T, program)
}

func (r *recording) deploy(all Resources) {
	r.setProgram(all)
	r.Up()
}

// adopt takes over a load balancer that differs from the defaults, and has more than is declared.
func (r *recording) adopt() {
	c := r.Cluster
	c.AddForeign(Foreign{
		LoadBalancer: simulator.LoadBalancer{
			Name: "legacy", Type: "lb21", Location: "hel1", Network: c.Network, IP: "10.0.1.77", Labels: map[string]string{"team": "web"},
		},
		Services:  []hcloud.LoadBalancerAddServiceOpts{Forwarding(6443, 7443), Forwarding(22, 2222)},
		Selectors: []string{"role=control-plane,cluster=prod"},
		Servers:   c.Workers[:1],
	})
	r.deploy(Resources{"api": c.Component(Inputs{"adopt": "legacy", "services": ListeningOn(8080)})})
}

// handOver leaves one load balancer whose state has the cloud controller's label, and one whose state lacks it.
func (r *recording) handOver() {
	c := r.Cluster
	r.deploy(Resources{"refreshed": c.Component(HandedOver(nil)), "unrefreshed": c.Component(HandedOver(Inputs{"name": "edge"}))})
	c.ServeAsController(IngressName, "first-service")
	r.Refresh()
	c.ServeAsController("edge", "second-service")
}

func (r *recording) useSecrets() {
	r.Cluster.AddZone("wombat.example")
	r.deploy(Resources{"api": r.Cluster.Component(Inputs{
		"name": sandbox.Secret("bilby"), "privateIp": sandbox.Secret("10.0.1.200"), "labels": Inputs{"team": sandbox.Secret("dingo")},
		"hostname": sandbox.Secret("api.wombat.example"), "dnsZone": sandbox.Secret("wombat.example"),
		"labelSelectors": []any{DefaultSelector, sandbox.Secret("pool=quokka")},
		"services":       []Inputs{{"listenPort": 443, "destinationPort": sandbox.Secret(30443)}},
		"waitForHealthy": Inputs{"minTargets": 3},
	})})
}

// replaceServices gives port 80 another protocol, rebuilds 8080 after it went missing, and removes 9090 and a target.
func (r *recording) replaceServices() {
	c := r.Cluster
	deploy := func(services []Inputs, selectors ...string) {
		r.deploy(Resources{"api": c.Component(Inputs{"services": services, "labelSelectors": selectors})})
	}
	services := ListeningOn(80, 8080, 9090)
	deploy(services, DefaultSelector, "pool=a")

	services[0]["protocol"] = "http"
	deploy(services, DefaultSelector, "pool=a")

	_, _, err := c.Client().LoadBalancer.DeleteService(r.T.Context(), &hcloud.LoadBalancer{ID: c.LoadBalancer(APIName).ID}, 8080)
	require.NoError(r.T, err)
	r.Refresh()
	deploy(services, DefaultSelector, "pool=a")

	deploy(services[:2], DefaultSelector)
}

// poolAndGate also has the inputs that the full example lacks.
func (r *recording) poolAndGate() {
	c := r.Cluster
	c.AddZone("example.com")
	r.deploy(Resources{
		"web": c.Pool(nil),
		"api": c.Component(Inputs{
			"role": "combined", "subnetId": nil, "network": ClusterName,
			"distribution": "k0s", "additionalHostnames": []string{"*.k0s.example.org", "k0s.example.org"},
		}),
		"own":  c.Component(Inputs{"name": "own", "defaultServices": false, "services": ListeningOn(6443)}),
		"gate": Gate(Inputs{"serverIds": IDTexts(c.ControlPlanes...), "ports": []int{6443}, "triggers": []string{"1.34"}}),
	})
}

// passNames takes one name from a stranger, passes one to another component, and one to the user's own records.
func (r *recording) passNames() {
	c := r.Cluster
	c.AddRecord(c.AddZone("example.com"), "taken", "A", "192.0.2.1")
	named := func(name string) Inputs { return Inputs{"hostname": name + ".example.com", "dnsZone": "example.com"} }
	overwrites, private := Inputs{"overwriteDns": true}, Inputs{"name": "inner", "publicInterface": false}
	all := Resources{
		"api":   c.Component(named("www")),
		"next":  c.Component(Merged(named("taken"), overwrites, Inputs{"name": "next"})),
		"inner": c.Component(Merged(named("inner"), private)),
	}
	r.deploy(all)

	all["api"] = c.Component(nil)
	all["next"].Properties["additionalHostnames"] = []string{"www.example.com"}
	all["own"] = OwnRecord("inner", "A", "${inner.privateIp}", Inputs{"import": "example.com/inner/A"})
	r.deploy(all)

	all["inner"], all["own"] = c.Component(private), WithOptions(all["own"], nil)
	r.deploy(all)
}

// chainNodes makes three control planes as the manual does, and then takes the second out of service.
func (r *recording) chainNodes() {
	c := r.Cluster
	all := Resources{"api": c.Component(Inputs{"defaultTargets": false})}
	previous := []string{"api"}
	for _, name := range []string{"node-1", "node-2", "node-3"} {
		all[name] = DependingOn(c.BootingServer(name, "node", "v1"), previous...)
		all[name+"-target"] = sandbox.Resource{Type: "hcloudx:index:NodeTarget", Properties: Inputs{
			"loadBalancerId": "${api.loadBalancerId}", "serverId": "${" + name + ".id}", "drainTime": "1s",
		}}
		previous = []string{name + "-target"}
	}
	r.deploy(all)

	all["node-2-target"].Properties["inService"] = false
	r.deploy(all)
}

func (r *recording) poolWithStandby() {
	r.Cluster.AddZone("example.com")
	r.deploy(Resources{"web": r.Cluster.Pool(Inputs{"privateHostname": "inner.example.com"})})
	r.deploy(Resources{"web": r.Cluster.Pool(Inputs{"privateHostname": "inner.example.com", "standbyLocations": []string{"fsn1"}})})
}

// failWaits ends with one run that mistypes the API's selector and the ingress's destination port.
func (r *recording) failWaits() {
	c := r.Cluster
	c.ListenOn(80, 6443)
	ingress := func(destination int) sandbox.Resource {
		check := Inputs{"interval": 3, "timeout": 1, "retries": 1}
		service := Inputs{"listenPort": 80, "destinationPort": destination, "healthCheck": check}
		return c.Component(Inputs{"role": "ingress", "defaultServices": false, "services": []Inputs{service}})
	}
	r.deploy(Resources{"api": c.Component(nil), "ingress": ingress(80)})
	r.files[earlierProgramFile] = r.files[programFile]
	c.AwaitAnswers(c.PublicURL(APIName, 6443))
	c.AwaitAnswers(c.PublicURL(IngressName, 80))

	r.Setenv(HealthTimeout, "10s")
	r.setProgram(Resources{"api": c.Component(Inputs{"labelSelectors": []string{"role=wroker"}}), "ingress": ingress(81)})
	r.AssertFailed(r.TryUp("--continue-on-error"), "port 6443", "port 80")
}

func (r *recording) fail() {
	command, loseReplies := r.startUnfinishedRun(AnyRecord, AnyRecord)
	loseReplies()
	r.AssertFailed(command.Wait(), "EOF")
}

func (r *recording) kill() {
	command, loseReplies := r.startUnfinishedRun(AnyPointer, AnyPointer, "/load_balancers/*/actions/add_service", "/load_balancers/*/actions/add_target")
	defer loseReplies()
	require.NoError(r.T, command.Kill())
	r.AssertFailed(command.Wait())
	r.Succeeded(r.Run(r.T.Context(), "cancel", "--yes"))
}

// startUnfinishedRun deploys two components, and starts an `up` that adds one child of each kind.
// It returns once Hetzner has made a load balancer, a certificate and the writes, while the run still waits for their replies.
// The writes must be of one stage, since a component writes its records only after its other parts.
func (r *recording) startUnfinishedRun(writes ...string) (command *sandbox.Command, loseReplies func()) {
	c := r.Cluster
	c.AddZone("example.com")
	ingress := func(services ...Inputs) sandbox.Resource {
		return c.Component(Inputs{"role": "ingress", "defaultServices": false, "services": services})
	}
	web := Inputs{"listenPort": 80}
	r.deploy(Resources{"api": c.Component(nil), "ingress": ingress(web)})
	r.files[earlierProgramFile] = r.files[programFile]
	r.setProgram(Resources{
		"api": c.Component(Inputs{
			"hostname": "api.example.com", "dnsZone": "example.com",
			"services": ListeningOn(8080), "labelSelectors": []string{DefaultSelector, "pool=a"},
		}),
		"ingress": ingress(web, Inputs{"listenPort": 443, "protocol": "https", "managedCertificateDomains": []string{"example.com"}}),
		"added":   c.Component(Inputs{"name": "added", "privateIp": "10.0.1.200"}),
	})

	writes = append(writes, "/load_balancers", "/certificates")
	var made atomic.Int64
	lost := make(chan struct{})
	for _, path := range writes {
		c.Inject(simulator.Fault{Method: http.MethodPost, Path: path, LoseReply: true, After: func() {
			made.Add(1)
			select {
			case <-lost:
			case <-r.T.Context().Done():
			}
		}})
	}
	command, err := r.Start(r.T.Context(), sandbox.Unattended("up", "--parallel=32")...)
	require.NoError(r.T, err)
	require.Eventually(r.T, func() bool { return made.Load() == int64(len(writes)) }, time.Minute, 10*time.Millisecond)
	return command, func() { close(lost) }
}

// fullExample has every kind of child, and leaves to their defaults the inputs that it can.
func fullExample(c *Cluster) sandbox.Program {
	c.AddZone("example.com")
	c.AddDedicatedServer("203.0.113.7")
	c.AddForeign(Foreign{
		LoadBalancer: simulator.LoadBalancer{Name: "legacy", Network: c.Network, Labels: map[string]string{"team": "web"}},
		Services:     []hcloud.LoadBalancerAddServiceOpts{Forwarding(80, 30080), Forwarding(22, 2222)},
		Selectors:    []string{"role=worker,cluster=prod"},
		Servers:      c.ControlPlanes[:1],
	})
	return sandbox.Program{Resources: Resources{
		"api": c.Component(Inputs{
			"distribution": "rke2", "hostname": "api.example.com", "dnsZone": "example.com",
			"deleteProtection": true, "waitForHealthy": Inputs{"minTargets": 3},
		}),
		"ingress": c.Component(Inputs{
			"role": "ingress", "includeControlPlanes": true,
			"serverIds": IDTexts(c.Workers...), "targetIps": []string{"203.0.113.7"},
			"services": []Inputs{
				{"listenPort": 80, "protocol": "http"},
				{"listenPort": 443, "protocol": "https", "managedCertificateDomains": []string{"example.com", "www.example.com"}},
			},
		}),
		"internal": c.Component(Inputs{
			"name": "internal", "distribution": "kubeadm", "privateIp": "10.0.1.200", "publicInterface": false,
			"hostname": "internal.example.com", "dnsZone": "example.com",
		}),
		"public":  c.Component(Inputs{"name": "public", "distribution": "k0s", "subnetId": nil}),
		"shared":  c.Component(Inputs{"name": "shared", "role": "ingress", "cloudControllerManaged": true}),
		"adopted": c.Component(Inputs{"adopt": "legacy", "role": "ingress", "subnetId": nil}),
	}}
}
