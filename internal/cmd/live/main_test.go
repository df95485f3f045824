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

	err := run(t.Context(), p, checkout, &out)

	require.ErrorContains(t, err, fmt.Sprint("not empty, so nothing was changed: it has /servers/", server))
	assert.Contains(t, out.String(), "two cx23 servers")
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

			require.ErrorContains(t, run(t.Context(), p, checkout, io.Discard), "deploying")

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

func TestTheSimulatorAnswersEveryQuestionAndTheTableHasWhatDiffers(t *testing.T) {
	t.Parallel()
	guesses, err := askSimulator(t.Context())
	require.NoError(t, err)
	for i, guess := range guesses {
		assert.NotRegexp(t, "^$|could not be asked|json_error|not_simulated", guess, questions[i].topic)
		t.Log(questions[i].topic, ": ", guess)
	}

	table := compare(guesses, slices.Concat([]string{"open connections are cut"}, guesses[1:]))

	assert.Contains(t, table, "1 of ")
	assert.Contains(t, table, "| A target is removed, or turns unhealthy | open connections go on | open connections are cut |")
	assert.Contains(t, table, "Counting targets: resource_limit_exceeded after 12 selectors")
}
