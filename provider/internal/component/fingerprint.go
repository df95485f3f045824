package component

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/slice"
	"github.com/pulumi/pulumi/sdk/v3/go/property"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/stack"
)

// harmlessOutputs are those of hcloud's Server that change without a restart and without touching its networks. A
// server with new userData is replaced, and status and datacenter change only in a refresh.
var harmlessOutputs = []string{
	"name", "labels", "deleteProtection", "rebuildProtection", "backups", "backupWindow", "keepDisk",
	"allowDeprecatedImages", "ignoreRemoteFirewallIds", "shutdownBeforeDeletion",
	"userData", "status", "datacenter", "id", "urn",
}

// fingerprints describe the servers that an input comes from. The engine knows them in a preview too, at no request.
func (c *component) fingerprints(inputName string) (all spec.Fingerprints, err error) {
	for _, urn := range slices.Sorted(slices.Values(slice.Map(c.sourcesOf([]string{inputName}, "Server"), c.urnOf))) {
		fingerprint, err := c.fingerprint(urn)
		if err != nil {
			return nil, err
		}
		all = append(all, fingerprint)
	}
	return all, nil
}

func (c *component) fingerprint(server resource.URN) (spec.Fingerprint, error) {
	id, outputs, err := stack.OutputsOf(c.ctx.Context(), c.request.MonitorEndpoint, server)
	if err != nil {
		return spec.Fingerprint{}, err
	}
	attachments, err := c.attachmentsOf(id)
	covered := significant(outputs)
	for _, urn := range slice.Map(attachments, c.urnOf) {
		_, attachment, attachmentErr := stack.OutputsOf(c.ctx.Context(), c.request.MonitorEndpoint, urn)
		covered = covered.Set("network "+urn.Name(), property.New(significant(attachment)))
		err = cmp.Or(err, attachmentErr)
	}
	machine, _ := input.Decode[struct {
		Type  input.Field[string] `pulumi:"serverType"`
		Image input.Field[string] `pulumi:"image"`
	}](outputs)
	digest := spec.Digest(fmt.Sprint(plain(resource.ToResourcePropertyMap(covered))))
	return spec.Fingerprint{
		ID:           input.Of(id, input.Mark{Unknown: id == ""}),
		TypeAndImage: input.Of(machine.Type.Value+" "+machine.Image.Value, machine.Type.Mark, machine.Image.Mark),
		Digest:       input.Of(digest, input.Mark{Unknown: covered.HasComputed()}),
	}, err
}

// significant leaves out harmless outputs, the provider's own notes, and empty values, which a refresh may add or drop.
func significant(outputs property.Map) property.Map {
	for name, value := range outputs.All {
		if slices.Contains(harmlessOutputs, name) || strings.HasPrefix(name, "__") || isEmpty(value) {
			outputs = outputs.Delete(name)
		}
	}
	return outputs
}

func isEmpty(value property.Value) bool {
	return value.IsNull() || value.IsString() && value.AsString() == "" || value.IsNumber() && value.AsNumber() == 0 ||
		value.IsArray() && value.AsArray().Len() == 0
}

// attachmentsOf returns a server's ServerNetwork resources, of those that the component depends on.
func (c *component) attachmentsOf(serverID string) (attachments []pulumi.Resource, err error) {
	for _, upstream := range c.upstream {
		urn := c.urnOf(upstream)
		if urn.Type().Package() != "hcloud" || urn.Type().Name() != "ServerNetwork" {
			continue
		}
		_, outputs, err := stack.OutputsOf(c.ctx.Context(), c.request.MonitorEndpoint, urn)
		if err != nil {
			return nil, err
		}
		if id := outputs.Get("serverId"); id.IsNumber() && int64(id.AsNumber()) == spec.ID(serverID) {
			attachments = append(attachments, upstream)
		}
	}
	return attachments, nil
}
