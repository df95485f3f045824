package component

import (
	"maps"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/record"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// wantedLabels include the cloud controller's label, since Hetzner replaces all labels at once.
func (b *builder) wantedLabels() map[string]input.Field[string] {
	wanted := maps.Clone(b.spec.Labels.Value)
	wanted[spec.OwnerLabel] = b.owner()
	if lb := b.plan.SurvivingLoadBalancer(); lb != nil && lb.Labels[spec.ControllerLabel] != "" {
		wanted[spec.ControllerLabel] = input.Of(lb.Labels[spec.ControllerLabel])
	}
	return wanted
}

func (b *builder) labelsAreLive() bool {
	lb := b.plan.SurvivingLoadBalancer()
	return lb != nil && !b.spec.Labels.Unknown && maps.EqualFunc(b.wantedLabels(), lb.Labels, spec.Is)
}

// sharedLabelsWereEdited reports whether someone has changed the labels of a load balancer that the cloud controller
// shares. The controller's label would cause an update, and that would undo the change without a refresh.
func (b *builder) sharedLabelsWereEdited() bool {
	lb, sent := b.plan.SurvivingLoadBalancer(), b.sentSettings()[spec.LabelsSetting]
	return b.plan.Own.Proof == record.Labelled && lb != nil && lb.Labels[spec.ControllerLabel] != "" &&
		b.declaredSettings()[spec.LabelsSetting] == sent && spec.FormatLabels(lb.Labels) != sent && sent != ""
}

// labels returns the labels, and an option that keeps the cloud controller's label from showing as
// drift. Ignoring its key alone would not do: after a refresh, the bridge takes that for a removal.
func (b *builder) labels() (pulumi.StringMapInput, pulumi.ResourceOption) {
	wanted, option := b.wantedLabels(), pulumi.Composite()
	shared := b.spec.CloudControllerManaged.Value || wanted[spec.ControllerLabel].Set
	if shared && (b.plan.SurvivingLoadBalancer() == nil || b.labelsAreLive() || b.sharedLabelsWereEdited()) {
		option = pulumi.IgnoreChanges([]string{"labels"})
	}

	return textMap(input.Of(wanted, b.spec.Labels.Mark)), option
}
