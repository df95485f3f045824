package component

import (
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
		owner := b.owner()
		child, err := hcloud.NewManagedCertificate(b.ctx, b.name+"-certificate-"+key, &hcloud.ManagedCertificateArgs{
			Name:        text(input.Of(spec.CertificateName(owner.Value, key), owner.Mark)),
			DomainNames: texts(service.ManagedCertificateDomains),
			Labels:      b.ownerLabel(),
		}, b.options(
			after(b.record),
			b.remadeIfMissing(spec.Name{Kind: spec.Certificate, Key: key}),
			pulumi.ResourceHooks(&pulumi.ResourceHookBinding{BeforeCreate: made.hooks.clearLeftover, BeforeUpdate: made.hooks.finish}),
		))
		if err := b.add(child, err); err != nil {
			return err
		}
		made.certificates[key] = child
	}
	return nil
}

func certificateKey(service spec.Service, position int) string {
	if key := spec.CertificateKey(service); key.Known() {
		return key.Value
	}
	return placeholder(position)
}
