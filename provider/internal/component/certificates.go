package component

import (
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

// managedCertificates makes one certificate for each set of domains, however many services use it.
func (b *builder) managedCertificates() error {
	b.certificates = map[string]*hcloud.ManagedCertificate{}
	for i, service := range b.spec.Listeners {
		key := certificateKey(service, i)
		if !service.ManagedCertificateDomains.Set || b.certificates[key] != nil {
			continue
		}
		part, owner := spec.Part{Kind: spec.CertificatePart, Key: key}, b.owner()
		c := b.newChild("-certificate-"+key, &child{part: part, beforeCreate: b.clearStandalone(part)})
		certificate, err := hcloud.NewManagedCertificate(b.ctx, c.name, &hcloud.ManagedCertificateArgs{
			Name:        text(input.Of(spec.CertificateName(owner.Value, key), owner.Mark)),
			DomainNames: texts(service.ManagedCertificateDomains),
			Labels:      b.ownerLabel(),
		}, b.options(c, after(b.record.resource), b.importCertificate(part), b.remadeIfFailed(part), b.skippedInDestroy(false)))
		if err := b.add(c, certificate, err); err != nil {
			return err
		}
		b.certificates[key] = certificate
	}
	return nil
}

func certificateKey(service spec.Service, position int) string {
	key := spec.CertificateKey(service)
	return childKey(key.Value, key.Mark, position)
}
