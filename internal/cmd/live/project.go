package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"strings"
	"time"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/hetznercloud/hcloud-go/v2/hcloud/schema"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/visitor"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

// label marks everything that the check makes, and is all that it deletes.
const label = "hcloudx-live"

// collections are in the order in which they can be deleted.
var collections = []string{
	"load_balancers", "servers", "volumes", "floating_ips", "primary_ips", "firewalls", "certificates", "zones", "networks", "placement_groups",
}

// A project is Hetzner's or a simulated one.
type project struct {
	site
	endpoint, token string
	client          *hcloud.Client
	dial            visitor.Dialer
	real            bool
	// pause is the time between two looks, and settleTime how long a change may take to reach the traffic.
	pause, settleTime time.Duration
	// drainTime is how long a request stays in flight after its target is removed.
	drainTime time.Duration
	// probeInterval is what a simulator shortens every check's interval to. It is zero for Hetzner.
	probeInterval time.Duration
}

func newProject(endpoint, token string, pause time.Duration) project {
	return project{endpoint: endpoint, token: token, pause: pause, client: hcloud.NewClient(
		hcloud.WithEndpoint(endpoint), hcloud.WithToken(token), hcloud.WithPollOpts(hcloud.PollOpts{BackoffFunc: hcloud.ConstantBackoff(pause)}),
	)}
}

func realProject(endpoint, token string) project {
	p := newProject(endpoint, token, time.Second)
	p.real, p.dial, p.settleTime = true, (&net.Dialer{Timeout: 5 * time.Second}).DialContext, 10*time.Second
	p.drainTime = 30 * time.Second
	return p
}

// simulatedProbeInterval still leaves a check with five retries undecided for two seconds, which some questions need.
const simulatedProbeInterval = 500 * time.Millisecond

func simulatedProject(readings simulator.Options) (_ project, release func()) {
	cloud, release := startSimulator(readings)
	return projectOf(cloud), release
}

func startSimulator(options simulator.Options) (_ *simulator.Cloud, release func()) {
	options.ActionTime, options.RateLimit, options.ProbeInterval = 200*time.Millisecond, -1, simulatedProbeInterval
	cloud := simulator.Start(options)
	stopNodes := simulateNodes(cloud)
	return cloud, func() { cloud.Close(); stopNodes() }
}

// projectOf returns the project of a simulator from [startSimulator].
func projectOf(cloud *simulator.Cloud) project {
	p := newProject(cloud.Endpoint(), simulator.Token, 40*time.Millisecond)
	p.dial, p.drainTime, p.probeInterval = cloud.DialContext, 2*time.Second, simulatedProbeInterval
	return p
}

// A reply has what the check reads of any of the API's answers.
type reply struct {
	fields       map[string]json.RawMessage
	action       *schema.Action
	loadBalancer schema.LoadBalancer
}

// send makes a request such as `POST /networks {"name": "a"}`, and does not wait for its action.
func (p project) send(ctx context.Context, request string) (r reply, err error) {
	method, rest, _ := strings.Cut(request, " ")
	path, body, _ := strings.Cut(rest, " ")
	prepared, err := p.client.NewRequest(ctx, method, path, strings.NewReader(body))
	var answer bytes.Buffer
	if err == nil {
		_, err = p.client.Do(prepared, &answer)
	}
	// A reply may have any of these, or no body.
	_ = json.Unmarshal(answer.Bytes(), &r.fields)
	_, _ = json.Unmarshal(r.fields["action"], &r.action), json.Unmarshal(r.fields["load_balancer"], &r.loadBalancer)
	return r, err
}

// do is [project.send] and the wait.
func (p project) do(ctx context.Context, request string) (reply, error) {
	r, err := p.send(ctx, request)
	if err == nil && r.action != nil {
		err = p.client.Action.WaitFor(ctx, hcloud.ActionFromSchema(*r.action))
	}
	return r, err
}

// create makes a labelled resource of a kind, such as "network", from the members of a JSON object.
func (p project) create(ctx context.Context, kind, members string) (id int64, err error) {
	r, err := p.do(ctx, fmt.Sprintf(`POST /%ss {"labels": {%q: ""}, %s}`, kind, label, members))
	var made struct{ ID int64 }
	_ = json.Unmarshal(r.fields[kind], &made) // A refusal has none.
	return made.ID, err
}

// list returns the paths of the first page of every collection's resources that match a selector.
func (p project) list(ctx context.Context, selector string) (paths []string, err error) {
	for _, collection := range collections {
		r, err := p.send(ctx, "GET /"+collection+"?per_page=50"+selector)
		var all []struct{ ID int64 }
		if err := cmp.Or(err, json.Unmarshal(r.fields[collection], &all)); err != nil {
			return nil, fmt.Errorf("listing the project's %s: %w", collection, err)
		}
		for _, resource := range all {
			paths = append(paths, fmt.Sprint("/", collection, "/", resource.ID))
		}
	}
	return paths, nil
}

func (p project) requireEmpty(ctx context.Context) error {
	found, err := p.list(ctx, "")
	if len(found) > 0 {
		return fmt.Errorf("the project is not empty, so nothing was changed: it has %s. Make a new project for the check, and put its token in %s",
			strings.Join(found, ", "), tokenVariable)
	}
	return err
}

// sweep goes on until it has twice found nothing, since a request that was cut off may still take effect.
func (p project) sweep(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Minute)
	defer cancel()
	var failure error
	for clean := 0; clean < 2; clean++ {
		left, err := p.list(ctx, "&label_selector="+label)
		for _, path := range left {
			if strings.HasPrefix(path, "/firewalls/") { // One that applies to a selector cannot be deleted. The others refuse this.
				_, _ = p.do(ctx, "POST "+path+`/actions/remove_from_resources {"remove_from": [`+selectorTarget(walled, false)+`]}`)
			}
			_, deletionErr := p.do(ctx, "DELETE "+path)
			err = errors.Join(err, deletionErr)
		}
		if len(left) > 0 || err != nil {
			clean, failure = -1, cmp.Or(err, failure)
		}
		if err := sleep(ctx, 3*p.pause); err != nil {
			return fmt.Errorf("the cleanup has failed: delete whatever has the label %s, which is still billed: %w", label, cmp.Or(failure, err))
		}
	}
	return nil
}
