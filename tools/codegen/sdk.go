package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"

	dotnet "github.com/pulumi/pulumi-dotnet/pulumi-language-dotnet/v3/codegen"
	golang "github.com/pulumi/pulumi/pkg/v3/codegen/go"
	"github.com/pulumi/pulumi/pkg/v3/codegen/python"
	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
)

// tool is named in the header of each generated file.
const tool = "`make generate`"

// files maps relative paths to their contents.
type files = map[string][]byte

// An sdk is a folder that holds nothing but a generator's output.
type sdk struct {
	dir      string
	generate func(*schema.Package) (files, error)
}

var sdks = []sdk{
	{"sdk/go/hcloudx", generateGo}, // The module's go.mod and go.sum are one level up, and are not generated.
	{"sdk/nodejs", generateNodeJS},
	{"sdk/python", generatePython},
	{"sdk/dotnet", generateDotnet},
	{"sdk/java", generateJava},
}

// write replaces the folder, so that a file which is no longer generated goes away.
func (s sdk) write(spec schema.PackageSpec) error {
	// Generators change the package that they are given, so each gets its own.
	pkg, diagnostics, err := schema.BindSpec(spec, nil, schema.ValidationOptions{})
	if err != nil {
		return err
	}
	if len(diagnostics) > 0 {
		return diagnostics
	}
	generated, err := s.generate(pkg)
	if err != nil {
		return err
	}

	if err := os.RemoveAll(s.dir); err != nil {
		return err
	}
	for name, content := range generated {
		path := filepath.Join(s.dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, content, 0o644); err != nil {
			return err
		}
	}
	return nil
}

func generateGo(pkg *schema.Package) (files, error) {
	module, err := golang.GeneratePackage(tool, pkg, nil)
	inPackage := files{}
	for name, content := range module {
		inPackage[strings.TrimPrefix(name, pkg.Name+"/")] = content
	}
	return inPackage, err
}

func generatePython(pkg *schema.Package) (files, error) {
	generated, err := python.GeneratePackage(tool, pkg, nil, nil)
	if err != nil {
		return nil, err
	}
	// Pulumi writes the licence as a table, which setuptools has deprecated in favour of a string since version 77.
	generated["pyproject.toml"] = []byte(strings.NewReplacer(
		"[project.license]\n    text =", "license =",
		"setuptools>=61.0", "setuptools>=77.0",
	).Replace(string(generated["pyproject.toml"])))
	return withReadmeAndLicense(generated, pkg)
}

const readmeFormat = `# %s

%s

This is the SDK of a [Pulumi](https://www.pulumi.com) package. Pulumi downloads the package's plugin when a program first uses it.
The manual and the examples are in [the repository](%s).
`

// withReadmeAndLicense adds the two files that a published package needs, and that Pulumi leaves to the publisher.
func withReadmeAndLicense(generated files, pkg *schema.Package) (files, error) {
	license, err := os.ReadFile("LICENSE")
	generated["LICENSE"] = license
	generated["README.md"] = fmt.Appendf(nil, readmeFormat, pkg.DisplayName, pkg.Description, pkg.Repository)
	return generated, err
}

func generateDotnet(pkg *schema.Package) (files, error) {
	// The generator downloads the logo, which NuGet does not accept as an SVG.
	docs := httptest.NewServer(http.FileServer(http.Dir("docs")))
	defer docs.Close()
	pkg.LogoURL = docs.URL + "/logo.png"
	return dotnet.GeneratePackage(tool, pkg, nil, nil)
}
