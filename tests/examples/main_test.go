//go:build examples

package examples

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
)

const binDir = checkout + "/bin"

// scratch is where the copy of the checkout goes.
var scratch string

func TestMain(m *testing.M) {
	var err error
	if scratch, err = os.MkdirTemp("", "hcloudx-examples"); err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	m.Run()
}

// prepare builds the engine's plugins, and copies the SDKs and the programs to scratch.
var prepare = sync.OnceValue(func() error {
	if _, err := os.Stat(binDir + "/pulumi-resource-hcloud"); err != nil {
		if err := run(checkout, "make", "tools"); err != nil {
			return err
		}
	}
	// `go test` notes what a test reads, so it caches no result across an edit to the plugin.
	watched := filepath.WalkDir(checkout+"/provider", func(_ string, _ fs.DirEntry, err error) error { return err })
	return errors.Join(watched, sandbox.BuildPlugin(context.Background(), checkout), copySources())
})

func copySources() error {
	names, err := sourceFiles("sdk", "examples", "tests/examples/testdata")
	for _, name := range names {
		err = errors.Join(err, copyFile(filepath.Join(checkout, name), copied(name)))
	}
	return err
}

// copied returns where a path of the checkout is in the copy.
func copied(path ...string) string { return filepath.Join(scratch, filepath.Join(path...)) }

func testdata(name string) string { return copied("tests/examples/testdata", name) }

func copyFile(from, to string) error {
	content, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return errors.Join(os.MkdirAll(filepath.Dir(to), 0o700), os.WriteFile(to, content, 0o600))
}

func run(dir string, command ...string) error {
	_, err := output(dir, nil, command...)
	return err
}

// output returns what a command prints. With a nil env, it gets the test's.
func output(dir string, env []string, command ...string) ([]byte, error) {
	var stderr bytes.Buffer
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Dir, cmd.Env, cmd.Stderr = dir, env, &stderr
	stdout, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w\n%s%s", strings.Join(command, " "), err, stdout, &stderr)
	}
	return stdout, nil
}
