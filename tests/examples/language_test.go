//go:build examples

package examples

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

// A program is an example that is ready to run.
type program struct {
	// project is the folder under examples/ that holds its Pulumi.yaml.
	project string
	// inline is the command that runs it, given an operation. It is nil for YAML, which the CLI runs itself.
	inline []string
}

func yamlProgram(t *testing.T) program {
	t.Helper()
	require.NoError(t, prepare())
	return program{project: "yaml"}
}

// goProgram builds the one file of a program in a copy of the Go example's module.
func goProgram(t *testing.T, source string) program {
	t.Helper()
	require.NoError(t, prepare())
	// Beside the example, so that its replace directive still finds the SDK.
	dir, err := os.MkdirTemp(copied("examples"), "go")
	require.NoError(t, err)
	require.NoError(t, os.CopyFS(dir, os.DirFS(copied("examples/go"))))
	require.NoError(t, copyFile(copied(source), dir+"/main.go"))
	require.NoError(t, copyFile(testdata("inline_test.go"), dir+"/main_test.go"))
	// The Automation API needs modules that the example does not, so -mod=mod adds them to the copy's go.mod.
	require.NoError(t, run(dir, "go", "test", "-c", "-mod=mod", "-vet=off", "-ldflags=-s -w", "-o", "inline"))
	return program{project: "go", inline: []string{dir + "/inline"}}
}

func pythonProgram(t *testing.T) program {
	t.Helper()
	require.NoError(t, prepare())
	project := copied("examples/python")
	python := project + "/venv/bin/python"
	require.NoError(t, run(project, "python3", "-m", "venv", "venv"))
	require.NoError(t, run(project, python, "-m", "pip", "wheel", "--no-deps", "../../sdk/python"))
	wheel, err := only(project + "/*.whl")
	require.NoError(t, err)

	requirements := strings.Replace(read(t, project+"/requirements.txt"), "../../sdk/python", wheel, 1)
	require.NoError(t, run(project, append([]string{python, "-m", "pip", "install"}, strings.Fields(requirements)...)...))
	return program{project: "python", inline: []string{python, testdata("inline.py"), project + "/__main__.py"}}
}

// typescriptProgram takes a source file, and the example whose Pulumi.yaml and dependencies it runs with.
func typescriptProgram(t *testing.T, project, source string) program {
	t.Helper()
	require.NoError(t, compileTypeScript())
	for _, name := range []string{"package.json", "tsconfig.json", ".npmrc"} {
		require.Equal(t, read(t, copied("examples/typescript", name)), read(t, copied("examples", project, name)),
			"the TypeScript examples are installed and compiled together, so they must agree on %s", name)
	}
	return program{project: project, inline: []string{"node", testdata("inline.js"), copied(strings.TrimSuffix(source, ".ts") + ".js")}}
}

// compileTypeScript works at the top of the copy. Node.js looks for modules in parent folders, so that serves every program.
var compileTypeScript = sync.OnceValue(func() error {
	const tsconfig = `{"extends": "./examples/typescript/tsconfig.json", "include": ["examples", "tests"]}`
	if err := prepare(); err != nil {
		return err
	}
	if err := run(scratch, "npm", "pack", "./sdk/nodejs"); err != nil {
		return err
	}
	tarball, err := only(copied("*.tgz"))
	if err != nil {
		return err
	}
	return errors.Join(
		copyFile(copied("examples/typescript/package.json"), copied("package.json")),
		os.WriteFile(copied("tsconfig.json"), []byte(tsconfig), 0o600),
		run(scratch, "npm", "install", "--no-audit", tarball),
		run(scratch, "node_modules/.bin/tsc"),
	)
})

// only returns the one file that matches a pattern.
func only(pattern string) (string, error) {
	matches, err := filepath.Glob(pattern)
	if len(matches) != 1 {
		return "", errors.Join(err, errors.New("expected exactly one "+pattern))
	}
	return matches[0], nil
}
