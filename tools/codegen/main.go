// Command codegen turns schema.json into the SDKs and docs/reference.md. It runs from the root of the repository.
//
// It calls Pulumi's generators as libraries, so it needs no CLI, language host or network.
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"os"

	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
)

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	text, err := os.ReadFile("schema.json")
	if err != nil {
		return err
	}
	var spec schema.PackageSpec
	if err := json.Unmarshal(text, &spec); err != nil {
		return fmt.Errorf("reading schema.json: %w", err)
	}
	for _, sdk := range sdks {
		if err := sdk.write(spec); err != nil {
			return fmt.Errorf("generating %s: %w", sdk.dir, err)
		}
	}
	return os.WriteFile("docs/reference.md", reference(spec), 0o644)
}
