package model_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"time"

	"github.com/hetznercloud/hcloud-go/v2/hcloud/schema"

	"github.com/pulumihcloudx/pulumi-hcloudx/tests/model/harm"
)

// The simulator takes every server to be healthy unless it is told otherwise, or makes real probes, which a busy machine
// would fail by chance. So the saboteur adds the one thing that is missing: a port on which nothing listens.
const (
	deadPort = 31999
	// timeToFail is how long a check needs to fail, since each has one retry. Until then a dead port may look healthy.
	timeToFail = 300 * time.Millisecond
	// healthPeriod is how long a wait wants health to last.
	healthPeriod = "400ms"
	// trialPort is where the component tries a change. It is no part of any declaration.
	trialPort = 65535
)

// traffic is what truly serves, whatever the API says yet.
func (s *saboteur) traffic() harm.Traffic {
	traffic := harm.Traffic{}
	for _, lb := range s.cloud.LoadBalancers() {
		lb.Targets = s.withoutSick(lb.Targets)
		traffic[lb.ID] = harm.PortsOf(lb)
		for _, service := range lb.Services {
			if service.DestinationPort == deadPort {
				traffic[lb.ID][service.ListenPort] = false
			}
		}
	}
	return traffic
}

func (s *saboteur) withoutSick(targets []schema.LoadBalancerTarget) []schema.LoadBalancerTarget {
	for i := range targets {
		targets[i].Targets = s.withoutSick(targets[i].Targets)
	}
	return slices.DeleteFunc(targets, func(t schema.LoadBalancerTarget) bool { return t.Server != nil && s.sick[t.Server.ID] })
}

// setHealth must not be called during a run, except by the census.
func (s *saboteur) setHealth(server int64, status string) {
	s.cloud.SetHealth(server, 0, status, "")
	s.sick[server] = status != "healthy"
}

func serviceKey(loadBalancer, port any) string { return fmt.Sprint(loadBalancer, "/", port) }

// noteStaleHealth follows a write. A service that served keeps its health for a while, and a new one may start out healthy.
func (s *saboteur) noteStaleHealth(before harm.Traffic, w harm.Write) {
	for port := range w.After[w.ID] {
		stale := w.Action == "update_service" && before[w.ID][port] || w.Action == "add_service" && s.hopeful
		if stale && w.Part == harm.Service.Of(port) {
			s.looksHealthyUntil[serviceKey(w.ID, port)] = w.Time.Add(timeToFail)
		}
	}
}

// answer passes on the simulator's reply, with every target unhealthy where a check probes the dead port.
func (s *saboteur) answer(w http.ResponseWriter, r *http.Request) {
	reply := httptest.NewRecorder()
	s.cloud.ServeHTTP(reply, r)
	maps.Copy(w.Header(), reply.Header())
	w.WriteHeader(reply.Code)

	var body any
	decoder := json.NewDecoder(bytes.NewReader(reply.Body.Bytes()))
	decoder.UseNumber()
	if decoder.Decode(&body) == nil { // Some replies have none.
		s.markUnhealthy(body, nil)
		_ = json.NewEncoder(w).Encode(body) // The client may have been killed.
	}
}

// markUnhealthy walks a reply. dead has the listen ports of the load balancer that node is part of.
func (s *saboteur) markUnhealthy(node any, dead []any) {
	switch node := node.(type) {
	case []any:
		for _, item := range node {
			s.markUnhealthy(item, dead)
		}
	case map[string]any:
		services, _ := node["services"].([]any)
		for _, item := range services {
			service, _ := item.(map[string]any)
			check, _ := service["health_check"].(map[string]any)
			port := service["listen_port"]
			if check["port"] == json.Number(fmt.Sprint(deadPort)) && time.Now().After(s.looksHealthyUntil[serviceKey(node["id"], port)]) {
				dead = append(dead, port)
			}
		}
		if node["status"] != nil && slices.Contains(dead, node["listen_port"]) {
			node["status"], node["detail"] = "unhealthy", "layer4_no_connection"
		}
		for _, value := range node {
			s.markUnhealthy(value, dead)
		}
	}
}
