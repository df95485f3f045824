package component

import (
	"context"

	"github.com/pulumi/pulumi-hcloud/sdk/go/hcloud"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

func certificateIDs(made *parts, service spec.Service, position int) pulumi.IntArrayInput {
	var ids pulumi.IntArray
	for _, id := range service.CertificateIDs.Value {
		ids = append(ids, numericID(text(id)))
	}
	if service.ManagedCertificateDomains.Set {
		ids = append(ids, numericID(made.certificates[certificateKey(service, position)].ID()))
	}
	if len(ids) == 0 {
		return nil
	}
	return ids
}

// managedCertificates makes one certificate for each set of domains, however many services use it.
func (b *builder) managedCertificates(made *parts) error {
	made.certificates = map[string]*hcloud.ManagedCertificate{}
	for i, service := range b.spec.Listeners {
		key := certificateKey(service, i)
		if !service.ManagedCertificateDomains.Set || made.certificates[key] != nil {
			continue
		}
		part, owner := spec.Part{Kind: spec.CertificatePart, Key: key}, b.owner()
		imported, err := b.importedID(part)
		if err != nil {
			return err
		}
		c := b.newChild("-certificate-"+key, &child{part: part, beforeCreate: b.clearStandalone(part), beforeUpdate: b.reissue})
		made.certificates[key], err = hcloud.NewManagedCertificate(b.ctx, c.name, &hcloud.ManagedCertificateArgs{
			Name:        text(input.Of(spec.CertificateName(owner.Value, key), owner.Mark)),
			DomainNames: texts(service.ManagedCertificateDomains),
			Labels:      b.ownerLabel(),
		}, b.options(c, after(b.record.resource), imported, b.remadeIfFailed(part)))
		if err := b.add(c, made.certificates[key], err); err != nil {
			return err
		}
	}
	return nil
}

// reissue runs when the engine comes back to a certificate, as it does to one that could not be issued.
func (b *builder) reissue(ctx context.Context, update *pulumi.ResourceHookArgs) error {
	if b.ctx.DryRun() {
		return nil
	}
	return b.project.Reissue(ctx, b.plan.Memory.Owner, spec.ID(string(update.ID)))
}

func certificateKey(service spec.Service, position int) string {
	if key := spec.CertificateKey(service); key.Known() {
		return key.Value
	}
	return placeholder(position)
}
