package tests_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
)

// newFurnishedCluster starts a project that has all that [furnishedCluster.everything] refers to.
func newFurnishedCluster(t *testing.T) furnishedCluster {
	t.Helper()
	c := newCluster(t, withNodes(0, 0))
	c.network = c.addHybridNetwork()
	c.subnetID = c.subnet("10.1.1.0/24")
	c.addNode("edge-1", "quokka")
	c.AddZone("wombat.example")
	return furnishedCluster{cluster: c, server: c.addNode("spare-1", "spare"), certificate: c.AddCertificate("uploaded")}
}

type furnishedCluster struct {
	*cluster
	server, certificate int64
}

// everything returns a value for each input of a new load balancer, with one entry in each list.
// The values are odd enough to be searched for, and components with different numbers can share a stack.
func (c furnishedCluster) everything(number int) inputs {
	return inputs{
		"clusterName": "numbat", "role": "control-plane", "distribution": "talos", "name": fmt.Sprint("bilby", number),
		"subnetId": c.subnetID, "privateIp": fmt.Sprint("10.1.1.", 100+number), "excludeIps": []any{"10.1.1.77"},
		"location": "hel1", "type": "lb21", "algorithm": "least_connections", "publicInterface": true,
		"labels": inputs{"team": "dingo"}, "deleteProtection": false,
		"defaultServices": true, "includeControlPlanes": false, "cloudControllerManaged": false,
		"labelSelectors": []any{"role=quokka"}, "serverIds": []any{idText(c.server)}, "targetIps": []any{"10.1.9.55"},
		"hostname": fmt.Sprintf("api%d.wombat.example", number), "dnsZone": "wombat.example",
		"additionalHostnames": []any{fmt.Sprintf("*.possum%d.wombat.example", number)}, "dnsTtl": 777, "overwriteDns": true,
		"services": []any{inputs{
			"listenPort": 443, "destinationPort": 30443, "protocol": "https", "proxyProtocol": true,
			"certificateIds": []any{idText(c.certificate)}, "managedCertificateDomains": []any{"emu.wombat.example"},
			"http": inputs{"stickySessions": true, "cookieName": "KOALA", "cookieLifetime": 600, "redirectHttp": true, "timeoutIdle": 120},
			"healthCheck": inputs{
				"protocol": "http", "port": 10254, "interval": 7, "timeout": 4, "retries": 2,
				"path": "/platypus", "domain": "echidna.example", "response": "wallaby", "statusCodes": []any{"204"}, "tls": true,
			},
		}},
	}
}

// A depth says which values of a set of inputs to mark as unknown or secret.
type depth func(path string, value any) bool

var depths = map[string]depth{
	"whole inputs": func(string, any) bool { return true },
	"entries":      func(path string, _ any) bool { return strings.Contains(path, ".") },
	"single values": func(_ string, value any) bool {
		_, isObject := value.(inputs)
		_, isList := value.([]any)
		return !isObject && !isList
	},
}

// marked returns a copy of in with mark applied to the outermost values that chosen accepts.
// A path reads like services.0.http.
func marked(in inputs, chosen depth, mark func(any) inputs) inputs {
	var walk func(path string, value any) any
	walk = func(path string, value any) any {
		if path != "" && chosen(path[1:], value) {
			return mark(value)
		}
		switch value := value.(type) {
		case inputs:
			members := maps.Clone(value)
			for key, member := range value {
				members[key] = walk(path+"."+key, member)
			}
			return members
		case []any:
			items := slices.Clone(value)
			for i, item := range value {
				items[i] = walk(fmt.Sprint(path, ".", i), item)
			}
			return items
		default:
			return value
		}
	}
	return walk("", in).(inputs)
}

// pathsIn returns the path of every value, list and object in in, sorted.
func pathsIn(in inputs) []string {
	var paths []string
	marked(in, func(path string, _ any) bool { paths = append(paths, path); return false }, nil)
	slices.Sort(paths)
	return paths
}

// shape is what the inputs decide about a load balancer, apart from what must differ between two in one project.
func (lb loadBalancer) shape() map[string]any {
	return map[string]any{
		"location": lb.Location.Name, "type": lb.LoadBalancerType.Name, "algorithm": lb.Algorithm.Type,
		"public": lb.PublicNet.Enabled, "cluster": lb.Labels["cluster"], "team": lb.Labels["team"],
		"targets": slices.Sorted(slices.Values(lb.routes())), "ports": lb.ports(), "api": lb.serviceOn(6443),
		"check": lb.serviceOn(443).HealthCheck, "cookie": lb.serviceOn(443).HTTP.CookieName,
		"certificates": len(lb.serviceOn(443).HTTP.Certificates),
	}
}
