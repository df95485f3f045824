package main

import (
	"context"
	"fmt"
	"net/http/httptest"
	"slices"
	"strings"
	"time"

	"github.com/hetznercloud/hcloud-go/v2/hcloud/schema"
	"golang.org/x/sync/errgroup"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	"github.com/pulumihcloudx/pulumi-hcloudx/internal/visitor"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

const (
	requestTime     = 5 * time.Second
	requestInterval = 500 * time.Millisecond
	// bootTime is short of a real server's. It is enough for a new target to fail its check before it answers.
	bootTime     = 20 * time.Second
	lookInterval = 100 * time.Millisecond
)

// A wiring is one way to put a server behind a load balancer.
type wiring struct {
	name string
	// resources returns what a server needs. The next server waits for the one called "done", if there is one.
	resources func(server string, lb int64) map[string]sandbox.Resource
}

var wirings = []wiring{
	{"`NodeTarget`", func(server string, lb int64) map[string]sandbox.Resource {
		return map[string]sandbox.Resource{"done": {Type: "hcloudx:index:NodeTarget", Properties: object{
			"loadBalancerId": fmt.Sprint(lb), "serverId": "${" + server + ".id}",
		}}}
	}},
	{"hcloud targets, each with a `HealthGate`", func(server string, lb int64) map[string]sandbox.Resource {
		return map[string]sandbox.Resource{"target": plainTarget(server, lb), "done": {
			Type: "hcloudx:index:HealthGate", Options: object{"dependsOn": []string{"${" + server + "-target}"}},
			Properties: object{"loadBalancerId": fmt.Sprint(lb), "serverIds": []string{"${" + server + ".id}"}},
		}}
	}},
	{"Plain hcloud targets", func(server string, lb int64) map[string]sandbox.Resource {
		return map[string]sandbox.Resource{"target": plainTarget(server, lb)}
	}},
}

// plainTarget looks its server up, since the YAML host refuses a string ID where hcloud wants a number.
func plainTarget(server string, lb int64) sandbox.Resource {
	id := object{"fn::invoke": object{"function": "hcloud:getServer", "arguments": object{"name": "${" + server + ".name}"}, "return": "id"}}
	return sandbox.Resource{Type: "hcloud:LoadBalancerTarget", Properties: object{
		"type": "server", "usePrivateIp": true, "serverId": id, "loadBalancerId": lb,
	}}
}

// printRolls replaces three control planes and three workers under slow requests to both load balancers.
func printRolls(ctx context.Context, actionTime time.Duration) error {
	fmt.Printf("\nA roll of six nodes that boot in %s, with actions of %s, and a request of %s to each load balancer every %s. One run each.\n\n",
		bootTime, actionTime, requestTime, requestInterval)
	fmt.Println("| | A new target is at first | Requests failed | Fewest control planes that answer | Time |\n| --- | --- | --- | --- | --- |")
	// The rolls mostly wait, so they run side by side.
	var rolls errgroup.Group
	rows := make([]string, 2*len(wirings))
	for i := range rows {
		w, hopeful := wirings[i/2], i%2 == 1
		rolls.Go(func() (err error) {
			if rows[i], err = w.measureRoll(ctx, actionTime, hopeful); err != nil {
				return fmt.Errorf("%s: %w", w.name, err)
			}
			return nil
		})
	}
	err := rolls.Wait()
	fmt.Println(strings.Join(rows, "\n"))
	return err
}

// measureRoll returns a row of the table.
func (w wiring) measureRoll(ctx context.Context, actionTime time.Duration, hopeful bool) (row string, err error) {
	p := newProject(simulator.Options{BootTime: bootTime, HopefulHealth: hopeful}, nodes{})
	defer p.Close()
	api, site := httptest.NewTLSServer(visitor.Slow(requestTime)), httptest.NewServer(visitor.Slow(requestTime))
	defer api.Close()
	defer site.Close()
	p.AddBackend(simulator.Backend{Selector: "group=cp", Port: 6443, Address: api.Listener.Addr().String()})
	p.AddBackend(simulator.Backend{Selector: "group=worker", Port: 80, Address: site.Listener.Addr().String()})

	err = p.withStack(func(stack *sandbox.Stack) error {
		// The first run makes only the load balancers, whose IDs the hand-written targets need as numbers.
		for _, version := range []string{"", "v1"} {
			if err := deploy(ctx, stack, w.cluster(p, version)); err != nil {
				return err
			}
		}
		whole := func() bool { return p.answering("api") == 3 && p.answering("web") == 3 }
		for ctx.Err() == nil && !whole() {
			time.Sleep(lookInterval)
		}

		p.SetActionTime(actionTime)
		toAPI := visitor.StartOverlapping(p.DialContext, "https://10.0.1.254:6443"+visitor.SlowPath, requestInterval)
		toSite := visitor.StartOverlapping(p.DialContext, "http://10.0.1.253"+visitor.SlowPath, requestInterval)
		done, start, fewest := make(chan error, 1), time.Now(), 3
		go func() { done <- deploy(ctx, stack, w.cluster(p, "v2")) }()
		// A run that waits for nothing ends before its servers are healthy.
		for ctx.Err() == nil && (len(done) == 0 || !whole() && time.Since(start) < 2*time.Minute) {
			fewest = min(fewest, p.answering("api"))
			time.Sleep(lookInterval)
		}
		took, first, second := time.Since(start), toAPI.Stop(), toSite.Stop()
		row = fmt.Sprintf("| %s | %s | %d of %d | %d | %.0f s |", w.name, map[bool]string{false: "unknown", true: "healthy"}[hopeful],
			len(first.Failures)+len(second.Failures), first.Sent+second.Sent, fewest, took.Seconds())
		return <-done
	})
	return row, err
}

// cluster has no servers if version is empty.
func (w wiring) cluster(p project, version string) sandbox.Program {
	all := map[string]sandbox.Resource{}
	var previous []string
	for _, group := range []struct {
		name, lb, role string
		port           int
	}{{"cp", "api", "control-plane", 6443}, {"worker", "web", "ingress", 80}} {
		all[group.lb] = sandbox.Resource{Type: sandbox.ComponentType, Properties: object{
			"clusterName": "prod", "name": group.lb, "role": group.role, "subnetId": p.subnetID(),
			"defaultTargets": false, "defaultServices": false, "services": []object{{"listenPort": group.port}},
		}}
		for i := 1; i <= 3 && version != ""; i++ {
			name := fmt.Sprint(group.name, "-", i)
			all[name] = sandbox.Resource{Type: "hcloud:Server", Properties: object{
				"name": name, "serverType": "cx23", "image": "debian-13", "location": "fsn1", "userData": version,
				"labels": object{"group": group.name}, "networks": []object{{"networkId": p.network}},
			}, Options: object{"ignoreChanges": []string{"networks"}, "dependsOn": append([]string{"${" + group.lb + "}"}, previous...)}}
			for suffix, r := range w.resources(name, p.loadBalancer(group.lb).ID) {
				if all[name+"-"+suffix] = r; suffix == "done" {
					previous = []string{"${" + name + "-done}"}
				}
			}
		}
	}
	return sandbox.Program{Resources: all}
}

func (p project) loadBalancer(name string) schema.LoadBalancer {
	all := p.LoadBalancers()
	return all[slices.IndexFunc(all, func(lb schema.LoadBalancer) bool { return lb.Name == name })]
}

// answering counts the targets that have booted and are healthy. Under hopeful health, being reported healthy is not enough.
func (p project) answering(loadBalancer string) (count int) {
	servers := p.Servers()
	for _, target := range p.loadBalancer(loadBalancer).Targets {
		booted := func(s schema.Server) bool {
			return s.ID == target.Server.ID && time.Since(s.Created) > bootTime+time.Second
		}
		if target.HealthStatus[0].Status == "healthy" && slices.ContainsFunc(servers, booted) {
			count++
		}
	}
	return count
}
