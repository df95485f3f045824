package model_test

import (
	"net/http"
	"slices"
	"time"

	"github.com/stretchr/testify/require"
)

// A run on a group has no long wait without requests. These are generous, since a busy machine starts the engine slowly.
const (
	patienceAfterFault = 30 * time.Second
	patience           = 3 * time.Minute
)

// endIfSilent presses Ctrl-C on a run that has stopped sending requests, and kills it if that does not help.
func (s *saboteur) endIfSilent() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if silence := time.Since(s.lastHeard); silence < patienceAfterFault || s.damage.struck == "" && silence < patience {
		return
	}
	if s.damage.hung {
		s.damage.struck = killed
		_ = s.command.Kill() // The run may be ending anyway.
		return
	}
	s.damage.hung, s.lastHeard = true, time.Now()
	_ = s.command.Interrupt()
}

// watch calls endIfSilent until stop is called.
func (s *saboteur) watch() (stop func()) {
	ticker, stopped := time.NewTicker(time.Second), make(chan struct{})
	go func() {
		for {
			select {
			case <-ticker.C:
				s.endIfSilent()
			case <-stopped:
				ticker.Stop()
				return
			}
		}
	}()
	return func() { stopped <- struct{}{} }
}

// allowHang accepts one hang, which is Pulumi's. Under --continue-on-error, the engine never answers the registration
// of a resource if the deletion before its replacement fails.
func (g *group) allowHang(c command, o outcome) {
	deleting := []string{"remove_target", "shutdown", http.MethodDelete}
	hasFailedToDelete := o.firstAt > 0 && slices.Contains(deleting, o.writes[o.firstAt-1].Action)
	require.True(g.t, c.has("--continue-on-error") && hasFailedToDelete, "`%s` hangs", c)
	g.allow("Pulumi hangs after a failed deletion under --continue-on-error, until " + map[bool]string{
		false: interrupted, true: "it is killed",
	}[o.struck == killed])
}
