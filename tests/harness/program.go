package harness

import (
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
)

// ListeningOn declares a plain service on each port.
func ListeningOn(ports ...int) []Inputs {
	services := make([]Inputs, len(ports))
	for i, port := range ports {
		services[i] = Inputs{"listenPort": port}
	}
	return services
}

// LookedUpID is a variable that holds a resource's ID as a number, since the YAML host refuses the
// resource's own ID, a string, in an integer input.
func LookedUpID(function, resource string) Inputs {
	return Inputs{"fn::invoke": Inputs{"function": function, "arguments": Inputs{"name": "${" + resource + ".name}"}, "return": "id"}}
}

var SecondToken = strings.Repeat("second00", 8)

// Connections are the ways to send a component to c's project, whatever the environment says.
var Connections = map[string]func(c *Cluster, s *Stack){
	"provider": func(c *Cluster, s *Stack) {
		s.DeclareAll(Resources{
			"hetzner": c.ExplicitProvider(),
			"api":     WithOptions(c.Component(nil), Inputs{"provider": "${hetzner}"}),
		})
	},
	"providers": func(c *Cluster, s *Stack) {
		s.DeclareAll(Resources{
			"hetzner": c.ExplicitProvider(),
			"api":     WithOptions(c.Component(nil), Inputs{"providers": []string{"${hetzner}"}}),
		})
	},
	"a parent's providers": func(c *Cluster, s *Stack) {
		s.DeclareAll(Resources{
			"hetzner": c.ExplicitProvider(),
			"parent":  WithOptions(c.Component(Inputs{"name": "parent", "subnetId": nil}), Inputs{"providers": []string{"${hetzner}"}}),
			"api":     WithOptions(c.Component(nil), Inputs{"parent": "${parent}"}),
		})
	},
	"a parent's provider": func(c *Cluster, s *Stack) {
		parent := sandbox.Resource{Type: "hcloud:PlacementGroup", Properties: Inputs{"type": "spread"}}
		s.DeclareAll(Resources{
			"hetzner": c.ExplicitProvider(),
			"parent":  WithOptions(parent, Inputs{"provider": "${hetzner}"}),
			"api":     WithOptions(c.Component(nil), Inputs{"parent": "${parent}"}),
		})
	},
	"stack configuration": func(c *Cluster, s *Stack) {
		s.config("hcloud:token", c.Token, "--secret")
		s.config("hcloud:endpoint", c.Endpoint())
		s.Declare(nil)
	},
}

func (c *Cluster) ExplicitProvider() sandbox.Resource {
	return sandbox.Resource{
		Type:       "pulumi:providers:hcloud",
		Properties: Inputs{"token": sandbox.Secret(c.Token), "endpoint": c.Endpoint()},
	}
}

func WithOptions(r sandbox.Resource, options Inputs) sandbox.Resource {
	r.Options = options
	return r
}

var SpareNetwork = sandbox.Resource{Type: "hcloud:index/network:Network", Properties: Inputs{"name": "spare", "ipRange": "192.168.0.0/16"}}

// Gate returns a HealthGate on the load balancer of "api", unless in names another.
func Gate(in Inputs) sandbox.Resource {
	properties := Inputs{"loadBalancerId": "${api.loadBalancerId}"}
	maps.Copy(properties, in)
	return sandbox.Resource{Type: "hcloudx:index:HealthGate", Properties: properties}
}

func DependingOn(r sandbox.Resource, names ...string) sandbox.Resource {
	var references []string
	for _, name := range names {
		references = append(references, "${"+name+"}")
	}
	options := Inputs{"dependsOn": references}
	maps.Copy(options, r.Options)
	return WithOptions(r, options)
}

func Merged(all ...Inputs) Inputs {
	in := Inputs{}
	for _, more := range all {
		maps.Copy(in, more)
	}
	return in
}

var Secured = Inputs{"services": []Inputs{{"listenPort": 443, "protocol": "https", "managedCertificateDomains": []string{"example.com"}}}}

const AnyAttach = "/load_balancers/*/actions/attach_to_network"

// BootingServer declares a node of the cluster in the network.
func (c *Cluster) BootingServer(name, role, userData string) sandbox.Resource {
	return sandbox.Resource{Type: "hcloud:index/server:Server", Properties: Inputs{
		"name": name, "serverType": "cx23", "image": "debian-13", "location": "fsn1", "userData": userData,
		"labels":   Inputs{"cluster": ClusterName, "role": role},
		"networks": []Inputs{{"networkId": c.Network}},
	}, Options: Inputs{
		"ignoreChanges": []string{"networks"}, // The hcloud provider shows a change there in every preview.
	}}
}

// NodeGroup returns a group of small servers in the cluster's subnet, behind the load balancer of "api". nil leaves an
// input out.
func (c *Cluster) NodeGroup(in ...Inputs) sandbox.Resource {
	properties := Merged(Inputs{
		"loadBalancerIds": []string{"${api.loadBalancerId}"}, "subnetId": c.SubnetID, "serverType": "cx23", "image": "debian-13",
		"location": "fsn1", "userData": "v1", "labels": Inputs{"cluster": ClusterName}, "drainTime": "1s",
	}, Merged(in...))
	maps.DeleteFunc(properties, func(_ string, value any) bool { return value == nil })
	return sandbox.Resource{Type: "hcloudx:index:NodeGroup", Properties: properties}
}

// Nodes declares the nodes prefix-1, prefix-2 and so on.
func Nodes(prefix string, count int) []Inputs {
	nodes := make([]Inputs, count)
	for i := range nodes {
		nodes[i] = Inputs{"name": fmt.Sprint(prefix, "-", i+1)}
	}
	return nodes
}

// InNetwork gives the network in place of the subnet.
func InNetwork(network any, more ...Inputs) Inputs {
	return Merged(Inputs{"subnetId": nil, "network": network}, Merged(more...))
}

// PoolNames are those of [Cluster.Pool], within their zone.
var PoolNames = []string{"@", "*.apps"}

// Pool returns an ingress pool in fsn1 and nbg1, with the shortest TTL that Hetzner allows.
func (c *Cluster) Pool(in Inputs) sandbox.Resource {
	properties := Inputs{
		"role": "ingress", "locations": []string{"fsn1", "nbg1"},
		"hostname": "example.com", "additionalHostnames": []string{"*.apps.example.com"}, "dnsZone": "example.com", "dnsTtl": 60,
	}
	maps.Copy(properties, in)
	pool := c.Component(properties)
	pool.Type += "Pool"
	return pool
}

// DeclarePool makes the program one pool, "web", and exports its outputs.
func (s *Stack) DeclarePool(in Inputs) {
	s.T.Helper()
	outputs := map[string]any{}
	for _, name := range []string{"endpoint", "privateEndpoint", "joinEndpoint", "networkId", "certSans", "loadBalancerIds", "ipv4s", "ipv6s", "privateIps"} {
		outputs[name] = "${web." + name + "}"
	}
	s.DeclareProgram(sandbox.Program{Resources: Resources{"web": s.Cluster.Pool(in)}, Outputs: outputs})
}

func (s *Stack) DeclareThrough(provider sandbox.Resource, in Inputs) {
	s.T.Helper()
	s.DeclareAll(Resources{
		"hetzner": provider,
		"api":     WithOptions(s.Cluster.Component(in), Inputs{"providers": []string{"${hetzner}"}}),
	})
}

func OwnSubnet(networkID any, cidr string) sandbox.Resource {
	return sandbox.Resource{
		Type:       "hcloud:index/networkSubnet:NetworkSubnet",
		Properties: Inputs{"networkId": networkID, "type": "cloud", "networkZone": "eu-central", "ipRange": cidr},
	}
}

func IDText(id int64) string { return strconv.FormatInt(id, 10) }

func IDTexts(ids ...int64) []string {
	texts := make([]string, len(ids))
	for i, id := range ids {
		texts[i] = IDText(id)
	}
	return texts
}

// Upstream is the resource that [Late] values come from. A program declares it under that name.
var Upstream = sandbox.Resource{
	Type:       "hcloud:index/primaryIp:PrimaryIp",
	Properties: Inputs{"name": "upstream", "type": "ipv4", "location": "fsn1", "autoDelete": false},
}

// Late makes any value an output of [Upstream], whose assignee is unknown until it exists and 0 from then on.
func Late(value any) Inputs {
	return Inputs{"fn::select": []any{"${upstream.assigneeId}", []any{value}}}
}

// PortableState is the stack's export without what ties it to this machine.
func (s *Stack) PortableState() []byte {
	s.T.Helper()
	state, err := s.State()
	require.NoError(s.T, err)
	state.Manifest.Plugins = nil
	for i := range state.Resources {
		state.Resources[i].SourcePosition, state.Resources[i].StackTrace = "", nil
	}
	for i := range state.PendingOperations {
		state.PendingOperations[i].Resource.SourcePosition, state.PendingOperations[i].Resource.StackTrace = "", nil
	}
	export := IndentedJSON(s.T, apitype.UntypedDeployment{Version: apitype.DeploymentSchemaVersionCurrent, Deployment: IndentedJSON(s.T, state)})

	root, err := filepath.Abs(Checkout)
	require.NoError(s.T, err)
	for _, local := range []string{root, filepath.Dir(s.Dir()), "127.0.0.1"} {
		require.NotContains(s.T, string(export), local)
	}
	return export
}

func IndentedJSON(t *testing.T, value any) []byte {
	t.Helper()
	content, err := json.MarshalIndent(value, "", "  ")
	require.NoError(t, err)
	return append(content, '\n')
}
