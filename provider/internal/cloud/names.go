package cloud

import (
	"context"
	"fmt"
	"net"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// Owns reports whether labels mark a resource as the owner's.
func Owns(owner string, labels map[string]string) bool {
	return owner != "" && labels[spec.OwnerLabel] == owner
}

// HasName reports whether the owner of lb, which may be nil, has a name. The answer is a look-up.
func (p *Project) HasName(ctx context.Context, owner string, lb *hcloud.LoadBalancer, name spec.Name) (bool, error) {
	switch {
	case owner == "":
		return false, nil
	case name.Kind == spec.ReverseDNS:
		return lb != nil && lb.PublicNet.IPv4.DNSPtr == name.Key && lb.PublicNet.IPv6.DNSPtr == name.Key, nil
	case name.Kind == spec.Certificate:
		certificate, err := p.CertificateNamed(ctx, spec.CertificateName(owner, name.Key))
		return certificate != nil, err
	default:
		sets, err := p.RecordSets(ctx, &hcloud.Zone{Name: name.Zone}, name.Key)
		return Find(sets, func(set *hcloud.ZoneRRSet) bool { return spec.NameKind(set.Type) == name.Kind }) != nil, err
	}
}

// CurrentRecordSet reads the DNS records of a name as they are now. It returns nil if there are none.
func (p *Project) CurrentRecordSet(ctx context.Context, name spec.Name) (set *hcloud.ZoneRRSet, err error) {
	err = p.read(ctx, func() error {
		set, _, err = p.Client.Zone.GetRRSetByNameAndType(ctx, &hcloud.Zone{Name: name.Zone}, name.Key, hcloud.ZoneRRSetType(name.Kind))
		return err
	})
	return set, err
}

// DeleteNames deletes those of names that exist and are the owner's. It leaves protected records,
// a certificate that is in use, and reverse DNS, which is part of the load balancer.
func (p *Project) DeleteNames(ctx context.Context, owner string, names ...spec.Name) error {
	for _, name := range names {
		err := p.Retry(ctx, func() error {
			switch name.Kind {
			case spec.ReverseDNS:
				return nil
			case spec.Certificate:
				return p.deleteCertificate(ctx, owner, name)
			default:
				return p.deleteRecords(ctx, owner, name)
			}
		})
		if err != nil {
			return fmt.Errorf("removing what an earlier run left (%s): %w", name.Kind, err)
		}
	}
	return nil
}

func (p *Project) deleteRecords(ctx context.Context, owner string, name spec.Name) error {
	set, err := p.CurrentRecordSet(ctx, name)
	if set == nil || !Owns(owner, set.Labels) || set.Protection.Change {
		return err
	}
	deleted, response, err := p.Client.Zone.DeleteRRSet(ctx, set)
	return p.Await(ctx)(deleted.Action, response, err)
}

func (p *Project) deleteCertificate(ctx context.Context, owner string, name spec.Name) error {
	certificate, _, err := p.Client.Certificate.GetByName(ctx, spec.CertificateName(owner, name.Key))
	if certificate == nil || !Owns(owner, certificate.Labels) || len(certificate.UsedBy) > 0 {
		return err
	}
	_, err = p.Client.Certificate.Delete(ctx, certificate)
	return err
}

// Repoint gives each public address of a load balancer the reverse DNS name that choose returns
// for its present one. An empty name is Hetzner's default.
func (p *Project) Repoint(ctx context.Context, id int64, choose func(present string) string) error {
	return p.Retry(ctx, func() error {
		lb, _, err := p.Client.LoadBalancer.GetByID(ctx, id)
		if lb == nil {
			return err
		}
		for _, entry := range []struct {
			ip      net.IP
			present string
		}{{lb.PublicNet.IPv4.IP, lb.PublicNet.IPv4.DNSPtr}, {lb.PublicNet.IPv6.IP, lb.PublicNet.IPv6.DNSPtr}} {
			wanted := new(choose(entry.present))
			switch *wanted {
			case entry.present:
				continue
			case "":
				wanted = nil
			}
			if err := p.Await(ctx)(p.Client.RDNS.ChangeDNSPtr(ctx, lb, entry.ip, wanted)); err != nil {
				return fmt.Errorf("changing the reverse DNS of %s: %w", entry.ip, err)
			}
		}
		return nil
	})
}
