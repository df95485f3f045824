package component

import (
	"cmp"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/slice"
	"github.com/pulumi/pulumi/sdk/v3/go/property"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/stack"
)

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
	covered := spec.Significant(outputs)
	for _, urn := range slice.Map(attachments, c.urnOf) {
		_, attachment, attachmentErr := stack.OutputsOf(c.ctx.Context(), c.request.MonitorEndpoint, urn)
		covered = covered.Set("network "+urn.Name(), property.New(spec.Significant(attachment)))
		err = cmp.Or(err, attachmentErr)
	}
	machine, _ := input.Decode[struct {
		Type  input.Field[string] `pulumi:"serverType"`
		Image input.Field[string] `pulumi:"image"`
	}](outputs)
	return spec.Fingerprint{
		ID:           input.Of(id, input.Mark{Unknown: id == ""}),
		TypeAndImage: input.Of(machine.Type.Value+" "+machine.Image.Value, machine.Type.Mark, machine.Image.Mark),
		Digest:       input.Of(spec.DigestOf(covered), input.Mark{Unknown: covered.HasComputed()}),
	}, err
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
