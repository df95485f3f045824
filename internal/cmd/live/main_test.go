package main

import (
	"fmt"
	"io"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/common/slice"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

const checkout = "../../.."

func environment(variables map[string]string) func(string) string {
	return func(name string) string { return variables[name] }
}

// startHetzner returns a simulator, and the project that a user with its token would get.
func startHetzner(t *testing.T) (*simulator.Cloud, project) {
	t.Helper()
	require.NoError(t, sandbox.BuildPlugin(t.Context(), checkout))
	cloud := simulator.Start(simulator.Options{})
	t.Cleanup(cloud.Close)
	p, _ := chooseProject(func(name string) string { return map[string]string{tokenVariable: " " + simulator.Token + "\n"}[name] }, cloud.Endpoint())
	require.Equal(t, cloud.Endpoint(), p.endpoint)
	p.dial, p.pause, p.settleTime = cloud.DialContext, 10*time.Millisecond, 0
	return cloud, p
}

func TestTheUsualTokenLeadsToASimulator(t *testing.T) {
	t.Parallel()
	hetzner := simulator.Start(simulator.Options{})
	defer hetzner.Close()
	env := map[string]string{"HCLOUD_TOKEN": simulator.Token, "HCLOUD_ENDPOINT": hetzner.Endpoint()}

	p, release := chooseProject(func(name string) string { return env[name] }, hetzner.Endpoint())
	defer release()

	require.NoError(t, p.requireEmpty(t.Context()))
	assert.False(t, p.real)
	assert.Empty(t, hetzner.Requests())
}

func TestAProjectThatIsNotEmptyIsRefusedAfterTheBill(t *testing.T) {
	t.Parallel()
	cloud, p := startHetzner(t)
	server := cloud.AddServer(simulator.Server{Name: "precious", Labels: map[string]string{label: ""}})
	var out strings.Builder

	err := run(t.Context(), p, environment(nil), checkout, &out)

	require.ErrorContains(t, err, fmt.Sprint("not empty, so nothing was changed: it has /servers/", server))
	assert.Contains(t, out.String(), "5 cpx12 servers")
	assert.Contains(t, out.String(), "in hel1")
	assert.Empty(t, cloud.Writes())
}

// It is not parallel, since the signal goes to the whole process.
func TestWhatTheCheckMadeIsRemovedHoweverItEnds(t *testing.T) {
	for name, mishap := range map[string]simulator.Fault{
		"a failure": {Code: "invalid_input", Times: -1},
		"Ctrl-C":    {After: func() { _ = syscall.Kill(os.Getpid(), syscall.SIGINT) }},
	} {
		t.Run(name, func(t *testing.T) {
			cloud, p := startHetzner(t)
			var stranger int64
			made := 0
			mishap.Path, mishap.Before = "/load_balancers/*/actions/add_target", sync.OnceFunc(func() {
				made, stranger = len(cloud.Servers())+len(cloud.LoadBalancers()), cloud.AddZone("example.com")
			})
			cloud.Inject(mishap)

			require.ErrorContains(t, run(t.Context(), p, environment(nil), checkout, io.Discard), "deploying")

			left, err := p.list(t.Context(), "")
			require.NoError(t, err)
			assert.GreaterOrEqual(t, made, 2)
			assert.Equal(t, []string{fmt.Sprint("/zones/", stranger)}, left)
		})
	}
}

func TestEveryGuessOfTheSimulatorIsAskedOrExcused(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile(checkout + "/docs/simulator.md")
	require.NoError(t, err)
	var topics []string
	for _, table := range regexp.MustCompile(`(?m)^\| (?:Case|Flag and option) \|.*\n.*\n((?:\|.*\n)+)`).FindAllStringSubmatch(string(page), -1) {
		for row := range strings.Lines(table[1]) {
			topics = append(topics, strings.TrimSpace(strings.Split(row, "|")[1]))
		}
	}

	asked := slice.Map(questions, func(q question) string { return q.topic })
	assert.ElementsMatch(t, topics, slices.AppendSeq(asked, maps.Keys(notAsked)))
}

// assertAnswers requires an answer to every question. Of those about health, only one may depend on the readings.
func assertAnswers(t *testing.T, answers []string, aboutANewTarget string) {
	t.Helper()
	require.Len(t, answers, len(questions))
	byTopic := map[string]string{}
	for i, answer := range answers {
		assert.NotRegexp(t, "^$|could not be asked|json_error|not_simulated", answer, questions[i].topic)
		byTopic[questions[i].topic] = answer
	}
	for _, want := range [][2]string{
		{"`-hopeful-health`, `HopefulHealth`", aboutANewTarget},
		{"A target is added beside others", "the others keep their health; no request fails"},
		{"A service is updated", "its targets keep their health"},
		{"A target or service is removed and added again", "its health starts afresh"},
		{"A target turns unhealthy", "open connections go on"},
		{"A `tcp` service has no healthy target", "the dial fails"},
		{"A load balancer gets another type", "no request fails; open connections go on"},
		{"A target is removed during an HTTPS request through a `tcp` service", "the request is answered"},
		{"A target is removed during a request to an `https` service", "the request is answered"},
		{"Deleting a certificate that is in use", "resource_in_use"},
		{"A service uses the PROXY protocol", "a server that does not expect it is unhealthy"},
		{"A health check without a domain", "a server that needs a Host header is unhealthy"},
		{"A health check with `tls`", "a server with a self-signed certificate is healthy"},
		{
			"A service listens on port 65535, forwards to port 4, and checks another port",
			"it is accepted, probes the check's port, and forwards nothing",
		},
	} {
		assert.Equal(t, want[1], byTopic[want[0]], want[0])
	}
}

func TestTheSimulatorAnswersEveryQuestionAndTheTableHasWhatDiffers(t *testing.T) {
	t.Parallel()
	guesses, err := askSimulator(t.Context())
	require.NoError(t, err)
	assertAnswers(t, guesses, "a dead new target is never reported healthy, and gets no traffic")

	table := compare(guesses, slices.Concat([]string{"open connections are cut"}, guesses[1:]))

	assert.Contains(t, table, "1 of ")
	assert.Contains(t, table, "| A target is removed | open connections go on | open connections are cut |")
	assert.Contains(t, table, "Counting targets: resource_limit_exceeded after 12 selectors")
}
