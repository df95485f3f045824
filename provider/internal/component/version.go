package component

import (
	"fmt"
	"slices"

	"github.com/blang/semver"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// oldestEngine is the first version of Pulumi that we know to stop at a failed step. Version 3.246 can start to delete
// old targets after a wait for health has failed.
const oldestEngine = "3.277.0"

func requireEngine(ctx *pulumi.Context) error {
	if err := ctx.RequirePulumiVersion(">=" + oldestEngine); err != nil {
		return fmt.Errorf("hcloudx needs Pulumi %s or later, since older versions can delete old targets after a "+
			"wait for health has failed: upgrade the Pulumi CLI (%w)", oldestEngine, err)
	}
	return nil
}

// The first versions of the hcloud provider that take what the children are given.
const (
	timeoutIdleSince = "1.38.0"
	primaryIPsSince  = "1.43.0"
)

// checkProviderVersion refuses what an explicit hcloud provider is too old for. The default one has the SDK's version.
func (b *builder) checkProviderVersion() error {
	explicit, ok := b.request.Providers["hcloud"]
	if !ok {
		return nil
	}
	configuration, err := b.configurationOf(explicit.Urn)
	stated, _ := configuration.Value["version"].(string)
	version, parseErr := semver.ParseTolerant(stated)
	needs := func(at input.Meta, what, since string) {
		if parseErr == nil && version.LT(semver.MustParse(since)) {
			b.report.Refuse(at, what+" needs version "+since+" of the hcloud provider, and provider %q has %s. "+
				"Upgrade your program's hcloud package, and the provider's version option if it has one.",
				explicit.Urn.Name(), version)
		}
	}

	s := b.spec
	for _, id := range []input.Meta{s.PrimaryIPv4ID.Meta, s.PrimaryIPv6ID.Meta} {
		if id.Set {
			needs(id, "a Primary IP", primaryIPsSince)
		}
	}
	// Every HTTP service is given a timeoutIdle, whether or not the user has set it.
	isHTTP := func(service spec.Service) bool { return service.Protocol.Known() && service.Protocol.Value != spec.TCP }
	if slices.ContainsFunc(s.Listeners, isHTTP) {
		needs(s.Services.Meta, `an "http" or "https" service`, timeoutIdleSince)
	}
	return err
}
