package component

import (
	"context"

	"github.com/pulumi/pulumi-hcloud/sdk/go/hcloud"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

func (b *builder) certificateIDs(service spec.Service, position int) pulumi.IntArrayInput {
	var ids pulumi.IntArray
	for _, id := range service.CertificateIDs.Value {
		ids = append(ids, numericID(text(id)))
	}
	if service.ManagedCertificateDomains.Set {
		ids = append(ids, numericID(b.certificates[certificateKey(service, position)].ID()))
	}
	if len(ids) == 0 {
		return nil
	}
	return ids
}

// addCertificates makes one certificate for each set of domains, however many services use it.
func (b *builder) addCertificates() error {
	b.certificates = map[string]*hcloud.ManagedCertificate{}
	for i, service := range b.spec.Listeners {
		key := certificateKey(service, i)
		if !service.ManagedCertificateDomains.Set || b.certificates[key] != nil {
			continue
		}
		part, owner := spec.Part{Kind: spec.CertificatePart, Key: key}, b.owner()
		removeFailed := func(ctx context.Context, _ *pulumi.ResourceHookArgs) error {
			if b.ctx.DryRun() || b.plan.Existing.Has(part) {
				return nil
			}
			return b.project.Remove(ctx, owner.Value, 0, part) // One that could not be issued still has the name.
		}
		ch := b.newChild("-certificate-"+key, &child{part: part, beforeCreate: removeFailed})
		certificate, err := hcloud.NewManagedCertificate(b.ctx, ch.name, &hcloud.ManagedCertificateArgs{
			Name:        text(input.Of(spec.CertificateName(owner.Value, key), owner.Mark)),
			DomainNames: texts(service.ManagedCertificateDomains),
			Labels:      pulumi.StringMap{spec.OwnerLabel: text(owner)},
		}, b.options(ch,
			after(b.record), b.importCertificate(part), b.remadeIfFailed(part),
			// A certificate is in use until Hetzner has deleted the load balancer. Only the record's deletion waits
			// for that, so it deletes the certificate too.
			b.deletedWithLoadBalancer(),
		))
		if err := b.add(ch, certificate, err); err != nil {
			return err
		}
		b.certificates[key] = certificate
	}
	return nil
}

// importCertificate imports one that a failed run made and never recorded.
func (b *builder) importCertificate(part spec.Part) pulumi.ResourceOption {
	if b.plan.Existing.Has(part) && !b.plan.IsRecorded(b.state, part) {
		name := spec.CertificateName(b.plan.Record.Owner, part.Key)
		if certificate, _ := b.project.CertificateNamed(b.ctx.Context(), name); certificate != nil {
			return pulumi.Import(pulumi.ID(spec.FormatID(certificate.ID)))
		}
	}
	return pulumi.Composite()
}

func certificateKey(service spec.Service, position int) string {
	key := spec.CertificateKey(service)
	return childKey(key.Value, key.Mark, position)
}
