package sandbox

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"
)

// orphanGrace is how long a plugin that outlives the CLI may hold its output open.
const orphanGrace = 5 * time.Second

// engineCommands are those that can write an event log.
var engineCommands = []string{"preview", "up", "refresh", "destroy"}

// colour matches the escapes that the YAML host prints whatever --color says.
var colour = regexp.MustCompile("\x1b\\[[0-9;]*m")

// Command is a running Pulumi command.
type Command struct {
	args     []string
	cmd      *exec.Cmd
	output   lockedBuffer
	stack    *Stack
	eventLog string // Empty for a command that does not run the engine.
}

// Run runs any Pulumi command on the stack.
func (s *Stack) Run(ctx context.Context, args ...string) Result {
	command, err := s.Start(ctx, args...)
	if err != nil {
		return Result{Err: err}
	}
	return command.Wait()
}

// Start starts a Pulumi command, which is killed if ctx ends. The caller must [Command.Wait] for it.
func (s *Stack) Start(ctx context.Context, args ...string) (*Command, error) {
	c := &Command{args: args, stack: s}
	args = slices.Concat([]string{"--non-interactive", "--color=never"}, args)
	if len(c.args) > 0 && slices.Contains(engineCommands, c.args[0]) {
		dir, err := os.MkdirTemp(s.tempDir(), c.args[0])
		if err != nil {
			return nil, err
		}
		c.eventLog = filepath.Join(dir, "events.jsonl")
		args = append(args, "--event-log", c.eventLog)
	}

	c.cmd = exec.CommandContext(ctx, s.cli, args...)
	c.cmd.Dir, c.cmd.Env = s.Dir(), s.Environ()
	c.cmd.Stdout, c.cmd.Stderr = &c.output, &c.output
	c.cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	c.cmd.Cancel, c.cmd.WaitDelay = c.Kill, orphanGrace
	if err := c.cmd.Start(); err != nil {
		return nil, fmt.Errorf("starting pulumi: %w", err)
	}
	return c, nil
}

// Wait waits for the command to end.
func (c *Command) Wait() Result {
	err := c.cmd.Wait()
	if !c.cmd.ProcessState.Exited() {
		c.stack.repairBackend()
	}
	result := Result{Output: c.Output()}
	if err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		result.Err = fmt.Errorf("pulumi %s: %w\n%s", strings.Join(c.args, " "), err, result.Output)
	}
	if c.eventLog != "" {
		result.Err = errors.Join(result.Err, result.readEvents(c.eventLog))
	}
	return result
}

// Output returns what the command has printed so far, without colour.
func (c *Command) Output() string {
	c.output.mu.Lock()
	defer c.output.mu.Unlock()
	return colour.ReplaceAllString(c.output.text.String(), "")
}

type lockedBuffer struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}

// Interrupt presses Ctrl-C. After one, the engine finishes the steps under way; a second abandons them.
func (c *Command) Interrupt() error { return signalGroup(c.cmd.Process.Pid, syscall.SIGINT) }

// Kill ends the CLI and its plugins at once, as a power cut would. The stack stays locked until
// `pulumi cancel --yes`.
func (c *Command) Kill() error {
	err := signalGroup(c.cmd.Process.Pid, syscall.SIGKILL)
	// Pulumi gives each plugin a process group of its own, but they stay in the CLI's session.
	for _, pid := range sessionMembers(c.cmd.Process.Pid) {
		_ = syscall.Kill(pid, syscall.SIGKILL) // It may have ended already.
	}
	return err
}

func signalGroup(leader int, signal syscall.Signal) error {
	err := syscall.Kill(-leader, signal)
	if errors.Is(err, syscall.ESRCH) {
		return os.ErrProcessDone
	}
	return err
}

// sessionMembers lists the processes of a session. Without /proc it finds none, and plugins end by
// themselves when they miss the engine.
func sessionMembers(session int) []int {
	entries, _ := os.ReadDir("/proc")
	var members []int
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		stat, _ := os.ReadFile(filepath.Join("/proc", entry.Name(), "stat"))
		// After the name in brackets come the state, the parent, the group and the session.
		fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
		if len(fields) > 3 && fields[3] == strconv.Itoa(session) {
			members = append(members, pid)
		}
	}
	return members
}
