package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/hetznercloud/hcloud-go/v2/hcloud/schema"
	"github.com/pulumi/pulumi/sdk/v3/go/common/slice"

	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

const accepted = "accepted"

// A question is one that docs/simulator.md answers with a guess or a reading. Its topic is the first cell of that row.
type question struct {
	topic string
	// ask starts with a bare load balancer, and returns an answer that has no ID in it.
	ask func(*asker) string
}

// An asker has a load balancer of its own to ask with. In its requests, $a and $b are the servers' IDs, $network is theirs,
// and $lb is the load balancer's path. Each field of the site is a variable too, such as $location.
// A request that has no method is one of the load balancer's actions.
type asker struct {
	project
	ctx  context.Context
	vars map[string]string
	// failure is why the question at hand could not be set up.
	failure error
}

// askAll answers each question, if only with why it could not be asked.
func askAll(ctx context.Context, p project, s scene) (answers []string) {
	a := &asker{project: p, ctx: ctx, vars: map[string]string{
		"a": fmt.Sprint(s.servers[0]), "b": fmt.Sprint(s.servers[1]), "network": fmt.Sprint(s.network),
		"serverType": p.serverType, "location": p.location, "networkZone": p.networkZone,
		"otherLocation": p.otherLocation, "otherNetworkZone": p.otherNetworkZone,
	}}
	a.vars["lb"] = "/load_balancers/" +
		a.make("load_balancer", `"name": "questions", "load_balancer_type": "lb11", "location": "$location"`)
	for _, q := range questions {
		a.failure = nil
		a.clear()
		answer := q.ask(a)
		if a.failure != nil {
			answer = "could not be asked: " + a.failure.Error()
		}
		answers = append(answers, answer)
	}
	return answers
}

// askSimulator returns the simulator's answers under its default readings. They are the same at every site. It uses the
// default one, since the user may choose a type or location that is newer than the simulator.
func askSimulator(ctx context.Context) (_ []string, err error) {
	p, release := simulatedProject(simulator.Options{})
	defer release()
	if p.site, err = chooseSite(ctx, p.client, func(string) string { return "" }); err != nil {
		return nil, err
	}
	network, err := p.createNetwork(ctx)
	s := scene{network: network}
	for _, name := range nodeNames {
		id, createErr := p.create(ctx, "server", fmt.Sprintf(`"name": %[1]q, "labels": {"node": %[1]q}, `+
			`"server_type": %[2]q, "image": "ubuntu-24.04", "location": %[3]q, "networks": [%[4]d]`,
			name, p.serverType, p.location, network))
		s.servers, err = append(s.servers, id), errors.Join(err, createErr)
	}
	if err != nil {
		return nil, err
	}
	return askAll(ctx, p, s), ctx.Err()
}

// compare has a row for each answer that differs from the guess.
func compare(guesses, answers []string) string {
	var rows []string
	for i, q := range questions {
		if guesses[i] != answers[i] {
			rows = append(rows, fmt.Sprintf("| %s | %s | %s |\n", q.topic, guesses[i], answers[i]))
		}
	}
	text := fmt.Sprintf("%d of %d answers differ from the simulator's.\n\n| Question | The simulator | This project |\n| --- | --- | --- |\n%s",
		len(rows), len(questions), strings.Join(rows, ""))
	text += fmt.Sprintf("\nThe two that matter most:\n- %s: %s.\n- %s: %s.\n\nNot asked:\n", questions[0].topic, answers[0], questions[1].topic, answers[1])
	for _, topic := range slices.Sorted(maps.Keys(notAsked)) {
		text += "- " + topic + ": " + notAsked[topic] + ".\n"
	}
	return text
}

func (a *asker) expand(request string) string {
	if method, _, _ := strings.Cut(request, " "); method != strings.ToUpper(method) {
		request = "POST $lb/actions/" + request
	}
	return os.Expand(request, func(name string) string { return a.vars[name] })
}

// outcome is Hetzner's error code, if it has refused.
func (a *asker) outcome(err error) string {
	if refusal, ok := errors.AsType[hcloud.Error](err); ok {
		return string(refusal.Code)
	} else if failed, ok := errors.AsType[hcloud.ActionError](err); ok {
		return "the action fails with " + failed.Code
	}
	a.note(err)
	return accepted
}

func (a *asker) note(err error) { a.failure = cmp.Or(a.failure, err) }

// try makes each request, and returns what became of them.
func (a *asker) try(requests ...string) string {
	return strings.Join(slice.Map(requests, func(request string) string {
		_, err := a.do(a.ctx, a.expand(request))
		return a.outcome(err)
	}), "; ")
}

// given makes requests that the question builds on.
func (a *asker) given(requests ...string) (last reply) {
	for _, request := range requests {
		var err error
		last, err = a.do(a.ctx, a.expand(request))
		a.note(err)
	}
	return last
}

// during makes a request while the action of another is running.
func (a *asker) during(first string, second func() string) string {
	r, err := a.send(a.ctx, a.expand(first))
	answer := second()
	if a.note(err); r.action != nil {
		a.note(a.client.Action.WaitFor(a.ctx, hcloud.ActionFromSchema(*r.action)))
	}
	return answer
}

func (a *asker) make(kind, members string) (id string) {
	made, err := a.create(a.ctx, kind, os.Expand(members, func(name string) string { return a.vars[name] }))
	a.note(err)
	return fmt.Sprint(made)
}

func (a *asker) tryToMake(kind, members string) string {
	_, err := a.create(a.ctx, kind, os.Expand(members, func(name string) string { return a.vars[name] }))
	return a.outcome(err)
}

func (a *asker) loadBalancer() schema.LoadBalancer { return a.given("GET $lb").loadBalancer }

// clear takes off the load balancer what the last question has left.
func (a *asker) clear() {
	lb := a.loadBalancer()
	for _, service := range lb.Services {
		a.given(fmt.Sprintf(`delete_service {"listen_port": %d}`, service.ListenPort))
	}
	for _, target := range lb.Targets {
		if target.Server != nil {
			a.given("remove_target " + serverTarget(fmt.Sprint(target.Server.ID), false))
		} else {
			a.given("remove_target " + selectorTarget(target.LabelSelector.Selector, false))
		}
	}
	if !lb.PublicNet.Enabled {
		a.given("enable_public_interface")
	}
	for _, attached := range lb.PrivateNet {
		a.given(fmt.Sprintf(`detach_from_network {"network": %d}`, attached.Network))
	}
}

func serverTarget(id string, private bool) string {
	return fmt.Sprintf(`{"type": "server", "server": {"id": %s}%s}`, id, route(private))
}

func selectorTarget(selector string, private bool) string {
	return fmt.Sprintf(`{"type": "label_selector", "label_selector": {"selector": %q}%s}`, selector, route(private))
}

func route(private bool) string {
	if private {
		return `, "use_private_ip": true`
	}
	return ""
}
