//go:build examples

package examples

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
)

// A reader follows the manual in one folder and one shell, which reaches nothing but loopback.
type reader struct {
	t      *testing.T
	folder string
	// desk holds what a real reader's folder would not: the output of the last command.
	desk     string
	keyboard io.Writer
	statuses *bufio.Scanner
	program  string
	edits    int
}

func newReader(t *testing.T, clone, project string) *reader {
	t.Helper()
	r := &reader{t: t, folder: t.TempDir(), desk: t.TempDir()}
	entries, err := os.ReadDir(project)
	require.NoError(t, err)
	for _, entry := range entries {
		take := copyFile
		if entry.IsDir() {
			take = os.Symlink
		}
		require.NoError(t, take(filepath.Join(project, entry.Name()), filepath.Join(r.folder, entry.Name())))
	}
	box, err := sandbox.New(t.TempDir(), sandbox.Options{Bin: binDir, Env: map[string]string{
		"HCLOUDX": clone, "PULUMI_SKIP_CONFIRMATIONS": "true", "NODE_PATH": project + "/node_modules",
	}})
	require.NoError(t, err)
	t.Cleanup(box.Close)
	r.openShell(box.Environ())
	r.mustType(fmt.Sprintf(`set -o pipefail
pulumi() { case $1 in up | preview) node %q "$@" ;; *) command pulumi "$@" ;; esac; }`, testdata("hosted.cjs")))
	return r
}

func (r *reader) openShell(env []string) {
	r.t.Helper()
	shell := exec.Command("bash")
	shell.Dir, shell.Env, shell.SysProcAttr = r.folder, env, &syscall.SysProcAttr{Setpgid: true}
	keyboard, err := shell.StdinPipe()
	require.NoError(r.t, err)
	statuses, err := shell.StdoutPipe()
	require.NoError(r.t, err)
	require.NoError(r.t, shell.Start())
	r.keyboard, r.statuses = keyboard, bufio.NewScanner(statuses)
	r.t.Cleanup(func() {
		_ = syscall.Kill(-shell.Process.Pid, syscall.SIGKILL) // The shell's group holds the simulator.
		_ = shell.Wait()
	})
}

func (r *reader) follow(b block) {
	r.t.Helper()
	switch b.language {
	case "json":
		r.save("scene.json", b.text)
	case "ts", "diff":
		r.setProgram(edited(r.t, r.program, b))
	case "sh":
		r.mustType(b.text)
	case "console":
		for _, c := range commandsOf(b.text) {
			printed, failed := r.enter(c.typed)
			require.Equal(r.t, c.fails(), failed, "whether this fails: %s\n%s", c.typed, printed)
			assert.NotContains(r.t, printed, "code = Canceled", "a failure is reported once: %s", c.typed)
			if len(c.shown) > 0 {
				assert.Regexp(r.t, c.pattern(), printed, c.typed)
			}
		}
	default:
		require.Fail(r.t, "a reader cannot follow a block of "+b.language)
	}
}

// edited returns the program after a block. Only blocks of TypeScript and diffs change it.
func edited(t *testing.T, program string, b block) string {
	t.Helper()
	switch b.language {
	case "ts":
		return program + b.text
	case "diff":
		before, after := sidesOf(b.text)
		require.Equal(t, 1, strings.Count("\n"+program, before), "the edit must fit in one place:\n%s\n%s", b.text, program)
		return strings.Replace("\n"+program, before, after, 1)
	default:
		return program
	}
}

// sidesOf returns the whole lines that a diff looks for, and those that it leaves.
func sidesOf(diff string) (before, after string) {
	before, after = "\n", "\n"
	for line := range strings.Lines(diff) {
		if line[0] != '+' {
			before += line[1:]
		}
		if line[0] != '-' {
			after += line[1:]
		}
	}
	return before, after
}

// setProgram also keeps each version for typeCheck.
func (r *reader) setProgram(program string) {
	r.t.Helper()
	r.program, r.edits = program, r.edits+1
	r.save("index.ts", program)
	r.save(fmt.Sprintf("version-%d.ts", r.edits), program)
}

// typeCheck does at once what Pulumi's language host does before each run.
func (r *reader) typeCheck() {
	r.t.Helper()
	r.mustType("node_modules/.bin/tsc --noEmit")
}

func (r *reader) save(name, content string) {
	r.t.Helper()
	require.NoError(r.t, os.WriteFile(filepath.Join(r.folder, name), []byte(content), 0o600))
}

func (r *reader) mustType(commands string) {
	r.t.Helper()
	printed, failed := r.enter(commands)
	require.False(r.t, failed, "%s\n%s", commands, printed)
}

// enter reports whether any of the commands failed.
func (r *reader) enter(commands string) (printed string, failed bool) {
	r.t.Helper()
	log := filepath.Join(r.desk, "output")
	_, err := fmt.Fprintf(r.keyboard, "failed=no; trap failed=yes ERR; {\n%s\n} </dev/null >%q 2>&1; echo $failed\n", commands, log)
	require.NoError(r.t, err)
	require.True(r.t, r.statuses.Scan(), "the shell ended at: %s", commands)
	printed = read(r.t, log)
	r.t.Logf("$ %s\n%s", commands, printed)
	return printed, r.statuses.Text() == "yes"
}
