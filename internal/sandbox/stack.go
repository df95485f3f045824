package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
)

// The names that appear in a sandbox's URNs.
const (
	ProjectName = "sandbox"
	StackName   = "dev"
)

// Options configure a [Stack].
type Options struct {
	// Bin is the folder that holds the plugins. If it lacks the CLI, the one on PATH is used.
	Bin string
	// CLI is the path of another Pulumi CLI to use.
	CLI string
	// Plugin is a folder with another build of the hcloudx plugin to use.
	Plugin string
	// Env adds to the commands' environment, or overrides it.
	Env map[string]string
}

// Stack is one Pulumi stack, alone in its project and its backend.
type Stack struct {
	root, bin, cli, plugin string
	env                    map[string]string
	servers                []*httptest.Server
}

// New creates an empty stack in dir, which the caller removes after [Stack.Close].
func New(dir string, opts Options) (*Stack, error) {
	root, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	bin, err := filepath.Abs(opts.Bin)
	if err != nil {
		return nil, err
	}
	cli, err := findCLI(opts.CLI, bin)
	if err != nil {
		return nil, err
	}

	s := &Stack{root: root, bin: bin, cli: cli, plugin: cmp.Or(opts.Plugin, bin)}
	if err := errors.Join(os.MkdirAll(s.tempDir(), 0o700), s.initBackend(), s.SetProgram(Program{})); err != nil {
		return nil, fmt.Errorf("creating the stack: %w", err)
	}
	s.env = s.isolatedEnv()
	for name, value := range opts.Env {
		s.Setenv(name, value)
	}
	return s, nil
}

// Close releases the stack's listeners. It destroys no resource.
func (s *Stack) Close() {
	for _, server := range s.servers {
		server.Close()
	}
}

// serve answers on loopback until the stack is closed, and returns the URL.
func (s *Stack) serve(handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	s.servers = append(s.servers, server)
	return server.URL
}

// CLI is the path of the Pulumi CLI that runs the commands.
func (s *Stack) CLI() string { return s.cli }

// Dir is the project's folder, in which commands run.
func (s *Stack) Dir() string { return filepath.Join(s.root, "project") }

func (s *Stack) backendDir() string { return filepath.Join(s.root, "backend") }

func (s *Stack) tempDir() string { return filepath.Join(s.root, "tmp") }

// Preview runs `pulumi preview`.
func (s *Stack) Preview(ctx context.Context, flags ...string) Result {
	return s.Run(ctx, append([]string{"preview"}, flags...)...)
}

// Up runs `pulumi up` without its preview, unless the flags include --skip-preview=false.
func (s *Stack) Up(ctx context.Context, flags ...string) Result {
	return s.Run(ctx, Unattended("up", flags...)...)
}

// Refresh runs `pulumi refresh`, without its preview like [Stack.Up].
func (s *Stack) Refresh(ctx context.Context, flags ...string) Result {
	return s.Run(ctx, Unattended("refresh", flags...)...)
}

// Destroy runs `pulumi destroy`, without its preview like [Stack.Up].
func (s *Stack) Destroy(ctx context.Context, flags ...string) Result {
	return s.Run(ctx, Unattended("destroy", flags...)...)
}

// Unattended returns the arguments that run up, refresh or destroy with no preview and no question.
func Unattended(command string, flags ...string) []string {
	return slices.Concat([]string{command, "--yes", "--skip-preview"}, flags)
}

// SetConfig sets a configuration value such as hcloud:endpoint. The flag --secret encrypts it.
func (s *Stack) SetConfig(ctx context.Context, key, value string, flags ...string) error {
	return s.Run(ctx, slices.Concat([]string{"config", "set"}, flags, []string{key, "--", value})...).Err
}

func writeFile(path string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return os.WriteFile(path, content, 0o600)
}
