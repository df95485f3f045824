package main

import (
	"bytes"
	"encoding/json"

	"github.com/pulumi/pulumi/pkg/v3/codegen/nodejs"
	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
)

func generateNodeJS(pkg *schema.Package) (files, error) {
	const local = false
	generated, err := nodejs.GeneratePackage(tool, pkg, nil, nil, local, nil)
	if err != nil {
		return nil, err
	}
	generated["package.json"], err = packable(generated["package.json"], pkg.Repository)
	if err != nil {
		return nil, err
	}
	return withReadmeAndLicense(generated, pkg)
}

// packable lets `npm pack` build the package from a fresh clone. Pulumi's manifest leaves that to a release script.
func packable(packageJSON []byte, repository string) ([]byte, error) {
	var manifest map[string]any
	if err := json.Unmarshal(packageJSON, &manifest); err != nil {
		return nil, err
	}
	manifest["main"], manifest["types"], manifest["files"] = "bin/index.js", "bin/index.d.ts", []string{"bin"}
	// Trusted publishing compares this with the workflow's repository. A package with a scope is private by default.
	manifest["repository"] = map[string]string{"type": "git", "url": "git+" + repository + ".git"}
	manifest["publishConfig"] = map[string]string{"access": "public"}
	manifest["scripts"] = map[string]string{
		// The compiled code reads its version from a package.json beside it.
		"build":   `tsc && node -e "fs.copyFileSync('package.json', 'bin/package.json')"`,
		"prepare": "npm install --include=dev --ignore-scripts --no-package-lock --no-audit --no-fund && npm run build",
	}

	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetIndent("", "    ")
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(manifest)
	return text.Bytes(), err
}
