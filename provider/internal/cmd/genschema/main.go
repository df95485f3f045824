// Command genschema prints the package's Pulumi schema. It runs from the root of the repository.
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"os"

	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/component"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/guard"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/privateaddress"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/record"
)

const (
	owner   = "pulumihcloudx"
	project = owner + "/pulumi-hcloudx"
	module  = "github.com/" + project
	summary = "A Kubernetes cluster's API or ingress load balancer on Hetzner Cloud, at a private address that is free and stays put."
)

func main() {
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(packageSpec()); err != nil {
		log.Fatal(err)
	}
}

// must ends the command at an error, since half a schema is of no use.
func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func packageSpec() schema.PackageSpec {
	source := parseSource("provider/internal/spec")
	inputs, outputs := source.object("Args"), source.object("Outputs")
	outputs.Description, outputs.Required = summary+"\n\n"+exampleUsage(), source.names("Outputs")

	return schema.PackageSpec{
		Name:        provider.Name,
		Version:     provider.Version,
		DisplayName: "Hetzner Cloud cluster load balancers",
		Description: summary,
		Keywords:    []string{"pulumi", "hetzner", "hcloud", "kubernetes", "category/cloud", "kind/component"},
		License:     "Apache-2.0",
		Namespace:   owner,
		Publisher:   owner,
		Homepage:    "https://" + module,
		Repository:  "https://" + module,
		LogoURL:     "https://raw.githubusercontent.com/" + project + "/main/docs/logo.png",
		Language:    languageSettings(),
		Types:       source.types,
		Resources: map[string]schema.ResourceSpec{
			component.Token:      {IsComponent: true, ObjectTypeSpec: outputs, InputProperties: inputs.Properties, RequiredInputs: inputs.Required},
			record.Token:         internalResource("remembers a ClusterLoadBalancer's identity and what it has decided once"),
			privateaddress.Token: internalResource("holds a ClusterLoadBalancer's private address, and attaches it there"),
			guard.Token:          internalResource("waits for a ClusterLoadBalancer's targets, and protects it against deletion"),
		},
	}
}

// internalResource describes a resource that users meet in previews. As an overlay it stays out of the SDKs.
func internalResource(purpose string) schema.ResourceSpec {
	return schema.ResourceSpec{ObjectTypeSpec: schema.ObjectTypeSpec{
		Type:        "object",
		Description: fmt.Sprintf("Internal, not for direct use. It %s.", purpose),
		IsOverlay:   true,
	}}
}
