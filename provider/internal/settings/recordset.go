package settings

import (
	"context"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// A RecordSet is the DNS records of one name and type.
type RecordSet struct {
	Zone    string               `pulumi:"zone"`
	Name    string               `pulumi:"name"`
	Type    hcloud.ZoneRRSetType `pulumi:"type"`
	TTL     *int                 `pulumi:"ttl"`
	Labels  map[string]string    `pulumi:"labels"`
	Records []struct {
		Value string `pulumi:"value"`
	} `pulumi:"records"`
}

// missing leaves a set alone that has passed to another owner.
func (r RecordSet) missing(ctx context.Context, project *cloud.Project) ([]Write, error) {
	zone := &hcloud.Zone{Name: r.Zone}
	var records []hcloud.ZoneRRSetRecord
	for _, record := range r.Records {
		records = append(records, hcloud.ZoneRRSetRecord{Value: record.Value})
	}
	value := func(record hcloud.ZoneRRSetRecord) string { return record.Value }

	switch live, err := project.CurrentRecordSet(ctx, spec.Name{Kind: spec.NameKind(r.Type), Key: r.Name, Zone: r.Zone}); {
	case err != nil:
		return nil, err
	case live == nil:
		return []Write{func(ctx context.Context, p *cloud.Project) error {
			created, response, err := p.Client.Zone.CreateRRSet(ctx, zone,
				hcloud.ZoneRRSetCreateOpts{Name: r.Name, Type: r.Type, TTL: r.TTL, Labels: r.Labels, Records: records})
			return p.Await(ctx)(created.Action, response, err)
		}}, nil
	case cloud.Owns(r.Labels[spec.OwnerLabel], live.Labels) && !sameMembers(cloud.Names(records, value), cloud.Names(live.Records, value)):
		return []Write{func(ctx context.Context, p *cloud.Project) error {
			return p.Await(ctx)(p.Client.Zone.SetRRSetRecords(ctx, live, hcloud.ZoneRRSetSetRecordsOpts{Records: records}))
		}}, nil
	default:
		return nil, nil
	}
}
