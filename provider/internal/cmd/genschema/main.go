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
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/dns"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/gate"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/group"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/guard"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/identity"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/node"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/privateaddress"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/recorder"
)

const (
	owner   = "pulumihcloudx"
	project = owner + "/pulumi-hcloudx"
	module  = "github.com/" + project

	// The registry wants displayName to be the title of docs/_index.md too.
	displayName = "Hetzner Cloud Load Balancers and Node Groups"
	summary     = "Load balancers for a Kubernetes cluster's API and ingress on Hetzner Cloud, " +
		"and node groups that replace the servers behind them a few at a time."
	// pluginDownloadURL makes Pulumi look in the GitHub release v<version> for the archives of .goreleaser.yaml.
	pluginDownloadURL = "github://api.github.com/" + project

	loadBalancerSummary = "A Kubernetes cluster's API or ingress load balancer on Hetzner Cloud, " +
		"at a private address that is free and stays put."
	poolSummary = "One name served from several locations, by a ClusterLoadBalancer in each. " +
		"Changing `locations` moves it with no failed request."
	groupSummary = "A set of servers behind load balancers. It replaces, resizes and repairs them a few at a time, " +
		"and drains each before anything is done to it."
	nodeSummary = "One server's place behind a load balancer. " +
		"It adds the target, waits until that is healthy, and drains it before the server goes."
	gateSummary = "Something to depend on: it waits until a load balancer's targets are healthy, " +
		"and fails the run if they never are."
)

func main() {
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(packageSpec()); err != nil {
		log.Fatal(err)
	}
}

// must exits on an error, so that no incomplete schema is printed.
func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func packageSpec() schema.PackageSpec {
	source := parseSource("provider/internal/spec")
	withExample := loadBalancerSummary + "\n\n" + exampleUsage()
	return schema.PackageSpec{
		Name:        provider.Name,
		Version:     provider.Version,
		DisplayName: displayName,
		Description: summary,
		Keywords: []string{
			"pulumi", "hetzner", "hcloud", "kubernetes", "load-balancer", "node-group",
			"category/cloud", "kind/component",
		},
		License:    "Apache-2.0",
		Namespace:  owner,
		Publisher:  owner,
		Homepage:   "https://" + module,
		Repository: "https://" + module,
		LogoURL:    "https://raw.githubusercontent.com/" + project + "/main/docs/logo.svg",

		PluginDownloadURL: pluginDownloadURL,

		Language: languageSettings(),
		Types:    source.types,
		Resources: map[string]schema.ResourceSpec{
			component.Token:      source.component(withExample, "Outputs", source.fields("Args")),
			component.PoolToken:  source.pool(poolSummary),
			component.GateToken:  source.component(gateSummary, "GateOutputs", source.fields("GateArgs")),
			component.NodeToken:  source.component(nodeSummary, "NodeOutputs", source.fields("NodeArgs")),
			component.GroupToken: source.component(groupSummary, "GroupOutputs", source.fields("GroupArgs")),

			recorder.Token:       internal("stores a ClusterLoadBalancer's owner label and the choices it makes once"),
			privateaddress.Token: internal("holds a ClusterLoadBalancer's private address, and attaches it there"),
			guard.Token:          internal("waits for a ClusterLoadBalancer's targets, and guards against deletion"),
			gate.Token:           internal("does a HealthGate's waiting"),
			node.Token:           internal("adds a NodeTarget's target, waits for it and drains it"),
			dns.PublisherToken:   internal("writes a component's DNS records"),
			dns.NameToken:        internal("deletes the records that a component created for a DNS name that it drops"),
			dns.WithdrawalToken:  internal("delays a load balancer's deletion until no DNS name points to it"),
			identity.PoolToken:   internal("stores the owner label of a pool's DNS records"),
			identity.GroupToken:  internal("stores the owner label of a NodeGroup's servers"),
			group.PlaceToken:     internal("puts one node of a NodeGroup behind its load balancers, and waits for it"),
			group.DrainToken:     internal("drains the nodes that leave a NodeGroup, all at once"),
		},
	}
}

// internal describes a resource that users see in previews but never declare. Marking it as an overlay keeps it out of
// the SDKs.
func internal(purpose string) schema.ResourceSpec {
	return schema.ResourceSpec{ObjectTypeSpec: schema.ObjectTypeSpec{
		Type:        "object",
		Description: fmt.Sprintf("Internal, not for direct use. It %s.", purpose),
		IsOverlay:   true,
	}}
}
