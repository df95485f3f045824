package harness

import (
	"fmt"
	"slices"
	"testing"
)

// NewFurnishedCluster starts a project that has all that [FurnishedCluster.Everything] refers to.
func NewFurnishedCluster(t *testing.T) FurnishedCluster {
	t.Helper()
	c := NewCluster(t, WithNodes(0, 0))
	c.Network = c.AddHybridNetwork()
	c.SubnetID = c.Subnet("10.1.1.0/24")
	c.AddNode("edge-1", "quokka")
	c.AddZone("wombat.example")
	return FurnishedCluster{Cluster: c, server: c.AddNode("spare-1", "spare"), Certificate: c.AddCertificate("uploaded")}
}

type FurnishedCluster struct {
	*Cluster
	server, Certificate int64
}

// Everything returns a value for each input of a new load balancer, with one entry in each list.
// The values are odd enough to be searched for, and components with different numbers can share a stack.
func (c FurnishedCluster) Everything(number int) Inputs {
	return Inputs{
		"clusterName": "numbat", "role": "control-plane", "distribution": "talos", "name": fmt.Sprint("bilby", number),
		"subnetId": c.SubnetID, "privateIp": fmt.Sprint("10.1.1.", 100+number), "excludeIps": []any{"10.1.1.77"},
		"location": "hel1", "type": "lb21", "algorithm": "least_connections", "publicInterface": true,
		"labels": Inputs{"team": "dingo"}, "deleteProtection": false,
		"defaultServices": true, "includeControlPlanes": false, "cloudControllerManaged": false,
		"labelSelectors": []any{"role=quokka"}, "serverIds": []any{IDText(c.server)}, "targetIps": []any{"10.1.9.55"},
		"hostname": fmt.Sprintf("api%d.wombat.example", number), "dnsZone": "wombat.example",
		"additionalHostnames": []any{fmt.Sprintf("*.possum%d.wombat.example", number)}, "dnsTtl": 777, "overwriteDns": true,
		"services": []any{Inputs{
			"listenPort": 443, "destinationPort": 30443, "protocol": "https", "proxyProtocol": true,
			"certificateIds": []any{IDText(c.Certificate)}, "managedCertificateDomains": []any{"emu.wombat.example"},
			"http": Inputs{"stickySessions": true, "cookieName": "KOALA", "cookieLifetime": 600, "redirectHttp": true, "timeoutIdle": 120},
			"healthCheck": Inputs{
				"protocol": "http", "port": 10254, "interval": 7, "timeout": 4, "retries": 2,
				"path": "/platypus", "domain": "echidna.example", "response": "wallaby", "statusCodes": []any{"204"}, "tls": true,
			},
		}},
	}
}

// Shape is what the inputs decide about a load balancer, apart from what must differ between two in one project.
func (lb LoadBalancer) Shape() map[string]any {
	return map[string]any{
		"location": lb.Location.Name, "type": lb.LoadBalancerType.Name, "algorithm": lb.Algorithm.Type,
		"public": lb.PublicNet.Enabled, "cluster": lb.Labels["cluster"], "team": lb.Labels["team"],
		"targets": slices.Sorted(slices.Values(lb.Routes())), "ports": lb.Ports(), "api": lb.ServiceOn(6443),
		"check": lb.ServiceOn(443).HealthCheck, "cookie": lb.ServiceOn(443).HTTP.CookieName,
		"certificates": len(lb.ServiceOn(443).HTTP.Certificates),
	}
}
