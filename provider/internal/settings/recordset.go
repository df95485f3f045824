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

// Ensure makes the set if there is none.
func (r RecordSet) Ensure(ctx context.Context, project *cloud.Project) error {
	return project.Retry(ctx, func() error {
		if live, err := r.live(ctx, project); live != nil || err != nil {
			return err
		}
		created, response, err := project.Client.Zone.CreateRRSet(ctx, &hcloud.Zone{Name: r.Zone},
			hcloud.ZoneRRSetCreateOpts{Name: r.Name, Type: r.Type, TTL: r.TTL, Labels: r.Labels, Records: r.records()})
		return project.Await(ctx)(created.Action, response, err)
	})
}

// missing leaves a set alone that is protected, or has passed to another owner.
func (r RecordSet) missing(ctx context.Context, project *cloud.Project) ([]Write, error) {
	live, err := r.live(ctx, project)
	value := func(record hcloud.ZoneRRSetRecord) string { return record.Value }
	if live == nil || live.Protection.Change || !cloud.Owns(r.Labels[spec.OwnerLabel], live.Labels) ||
		sameMembers(cloud.Names(r.records(), value), cloud.Names(live.Records, value)) {
		return nil, err
	}
	return []Write{func(ctx context.Context, p *cloud.Project) error {
		return p.Await(ctx)(p.Client.Zone.SetRRSetRecords(ctx, live, hcloud.ZoneRRSetSetRecordsOpts{Records: r.records()}))
	}}, nil
}

func (r RecordSet) live(ctx context.Context, project *cloud.Project) (*hcloud.ZoneRRSet, error) {
	return project.CurrentRecordSet(ctx, spec.Name{Kind: spec.NameKind(r.Type), Key: r.Name, Zone: r.Zone})
}

func (r RecordSet) records() (records []hcloud.ZoneRRSetRecord) {
	for _, record := range r.Records {
		records = append(records, hcloud.ZoneRRSetRecord{Value: record.Value})
	}
	return records
}
