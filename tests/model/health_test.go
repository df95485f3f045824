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

	"github.com/pulumihcloudx/pulumi-hcloudx/tests/model/harm"
)

// The simulator takes every server to be healthy unless it is told otherwise, or makes real probes, which a busy machine
// would fail by chance. So the saboteur adds the one thing that is missing: a port on which nothing listens.
const (
	deadPort = 31999
	// staleHealth is how long a service that moves to the dead port still looks healthy. It is within the check's interval.
	staleHealth = 2 * time.Second
)

// traffic is what truly serves, whatever the API says yet.
func (s *saboteur) traffic() harm.Traffic {
	traffic := harm.Traffic{}
	for _, lb := range s.cloud.LoadBalancers() {
		traffic[lb.ID] = harm.PortsOf(lb)
		for _, service := range lb.Services {
			if service.DestinationPort == deadPort {
				traffic[lb.ID][service.ListenPort] = false
			}
		}
	}
	return traffic
}

func serviceKey(loadBalancer, port any) string { return fmt.Sprint(loadBalancer, "/", port) }

// noteStaleHealth follows a write.
func (s *saboteur) noteStaleHealth(before harm.Traffic, w harm.Write) {
	for port, serves := range w.After[w.ID] {
		if !serves && before[w.ID][port] && w.Action == "update_service" {
			s.looksHealthyUntil[serviceKey(w.ID, port)] = w.Time.Add(staleHealth)
		}
	}
}

// answer passes on the simulator's reply, with every target unhealthy on the dead port.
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
			port := service["listen_port"]
			if service["destination_port"] == json.Number(fmt.Sprint(deadPort)) && time.Now().After(s.looksHealthyUntil[serviceKey(node["id"], port)]) {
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
