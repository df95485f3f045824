package component

import (
	"maps"
	"slices"

	"github.com/pulumi/pulumi-hcloud/sdk/go/hcloud"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/record"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

func (b *builder) loadBalancer(made *parts) (err error) {
	s := b.spec
	labels, labelOption := b.labels()
	args := &hcloud.LoadBalancerArgs{
		Name:             text(s.Name),
		LoadBalancerType: text(s.Type),
		Location:         text(b.location()),
		Algorithm:        hcloud.LoadBalancerAlgorithmArgs{Type: text(s.Algorithm)},
		Labels:           labels,
		DeleteProtection: flag(s.DeleteProtection),
	}
	if b.decisive(s.PrimaryIPv4ID) {
		args.Ipv4Id = numericID(text(s.PrimaryIPv4ID))
	}
	if b.decisive(s.PrimaryIPv6ID) {
		args.Ipv6Id = numericID(text(s.PrimaryIPv6ID))
	}

	options := []pulumi.ResourceOption{
		labelOption,
		// The record looks for leftovers once everything else is deleted.
		after(b.record),
		// A successor needs the same name and private address.
		pulumi.DeleteBeforeReplace(true),
		pulumi.ResourceHooks(&pulumi.ResourceHookBinding{
			BeforeCreate: made.hooks.admit,
			BeforeUpdate: slices.Concat(made.hooks.makeRoom, made.hooks.finish),
		}),
	}
	// A certificate that cannot be issued stops the run before there is anything to pay for.
	for _, key := range slices.Sorted(maps.Keys(made.certificates)) {
		options = append(options, after(made.certificates[key]))
	}
	if s.SubnetID.Secret || s.PrivateIP.Secret {
		options = append(options, pulumi.AdditionalSecretOutputs([]string{"networkId", "networkIp"}))
	}
	if b.imports() {
		options = append(options, pulumi.Import(pulumi.ID(spec.FormatID(b.findings.Own.ID))))
	}

	if made.lb, err = hcloud.NewLoadBalancer(b.ctx, b.name, args, b.options(options...)); err != nil {
		return err
	}
	if made.lbID, err = await[string](b.ctx, made.lb.ID().ToStringOutput()); err != nil {
		return err
	}
	// The state holds another ID: ours is gone, and a stranger has taken its name.
	if own := b.findings.Own; own.Proof == record.Presumed && !b.findings.Replaced && made.lbID.Known() && spec.ID(made.lbID.Value) != own.ID {
		return cloud.ErrGone
	}
	return b.add(made.lb, nil)
}

// imports reports whether the live load balancer is being adopted. If the state has it already,
// importing does nothing.
func (b *builder) imports() bool {
	own := b.findings.Own
	return b.spec.Adopt.Set && b.findings.Kept() != nil &&
		(own.Proof == record.Adopting || own.Proof == record.Labelled && !cloud.Bare(own.LoadBalancer))
}

// decisive reports whether an input that only creation can honour should be passed on. An unknown
// one would show a replacement even where preflight knows that there will be none.
func (b *builder) decisive(f input.Field[string]) bool {
	return f.Known() || f.Unknown && b.findings.Kept() == nil
}

func (b *builder) location() input.Field[string] {
	switch lb := b.findings.Kept(); {
	case b.decisive(b.spec.Location):
		return b.spec.Location
	case lb != nil:
		return input.Of(lb.Location.Name)
	default:
		return input.Of(b.memory.Location, input.Mark{Unknown: b.memory.Location == ""})
	}
}

// wantedLabels include the cloud controller's label, since Hetzner replaces all labels at once.
func (b *builder) wantedLabels() map[string]input.Field[string] {
	wanted := maps.Clone(b.spec.Labels.Value)
	wanted[spec.OwnerLabel] = b.owner()
	if lb := b.findings.Kept(); lb != nil && lb.Labels[spec.ControllerLabel] != "" {
		wanted[spec.ControllerLabel] = input.Of(lb.Labels[spec.ControllerLabel])
	}
	return wanted
}

func (b *builder) labelsAreLive() bool {
	lb := b.findings.Kept()
	return lb != nil && !b.spec.Labels.Unknown && maps.EqualFunc(b.wantedLabels(), lb.Labels, spec.Is)
}

// labels returns the labels, and an option that keeps the cloud controller's label from showing as
// drift. Ignoring its key alone would not do: after a refresh, the bridge takes that for a removal.
func (b *builder) labels() (pulumi.StringMapInput, pulumi.ResourceOption) {
	wanted, option := b.wantedLabels(), pulumi.Composite()
	shared := b.spec.CloudControllerManaged.Value || wanted[spec.ControllerLabel].Set
	if shared && (b.findings.Kept() == nil || b.labelsAreLive()) {
		option = pulumi.IgnoreChanges([]string{"labels"})
	}

	labels := pulumi.StringMap{}
	for key, value := range wanted {
		labels[key] = text(value)
	}
	switch mark := b.spec.Labels.Mark; {
	case mark.Unknown:
		return lift(map[string]string{}, mark).(pulumi.StringMapOutput), option
	case mark.Secret:
		return pulumi.ToSecret(labels).(pulumi.StringMapOutput), option
	default:
		return labels, option
	}
}
