package cloud

import (
	"context"
	"fmt"
	"net"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// These remove a name only if it is the owner's, and do nothing if it is not there.

// DeleteRecords deletes one record set of a zone.
func (p *Project) DeleteRecords(ctx context.Context, owner, zone, name string, kind hcloud.ZoneRRSetType) error {
	return p.Retry(ctx, func() error {
		set, _, err := p.Client.Zone.GetRRSetByNameAndType(ctx, &hcloud.Zone{Name: zone}, name, kind)
		if set == nil || !Owns(owner, set.Labels) {
			return err
		}
		deleted, response, err := p.Client.Zone.DeleteRRSet(ctx, set)
		return p.Await(ctx)(deleted.Action, response, err)
	})
}

// DeleteCertificate deletes a certificate, unless a load balancer uses it.
func (p *Project) DeleteCertificate(ctx context.Context, owner, name string) error {
	return p.Retry(ctx, func() error {
		certificate, _, err := p.Client.Certificate.GetByName(ctx, name)
		if certificate == nil || !Owns(owner, certificate.Labels) || len(certificate.UsedBy) > 0 {
			return err
		}
		_, err = p.Client.Certificate.Delete(ctx, certificate)
		return err
	})
}

// ResetReverseDNS resets the entries of the owner's load balancer that point to hostname.
func (p *Project) ResetReverseDNS(ctx context.Context, owner, hostname string) error {
	return p.Retry(ctx, func() error {
		lb, err := p.owned(ctx, owner)
		if lb == nil {
			return err
		}
		for _, entry := range []struct {
			ip      net.IP
			pointer string
		}{{lb.PublicNet.IPv4.IP, lb.PublicNet.IPv4.DNSPtr}, {lb.PublicNet.IPv6.IP, lb.PublicNet.IPv6.DNSPtr}} {
			if entry.pointer != hostname {
				continue
			}
			if err := p.Await(ctx)(p.Client.RDNS.ChangeDNSPtr(ctx, lb, entry.ip, nil)); err != nil {
				return fmt.Errorf("resetting the reverse DNS of %s: %w", entry.ip, err)
			}
		}
		return nil
	})
}

func (p *Project) owned(ctx context.Context, owner string) (*hcloud.LoadBalancer, error) {
	labelled := hcloud.LoadBalancerListOpts{ListOpts: hcloud.ListOpts{LabelSelector: spec.OwnerLabel + "=" + owner}}
	all, _, err := p.Client.LoadBalancer.List(ctx, labelled)
	return Find(all, func(lb *hcloud.LoadBalancer) bool { return Owns(owner, lb.Labels) }), err
}

// Owns reports whether labels mark a resource as the owner's.
func Owns(owner string, labels map[string]string) bool {
	return owner != "" && labels[spec.OwnerLabel] == owner
}
