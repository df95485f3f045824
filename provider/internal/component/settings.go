package component

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/record"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// settingsIn reads the known settings from the properties of hcloud's load balancer.
func settingsIn(properties resource.PropertyMap) spec.Settings {
	lb := decode[struct {
		Name      input.Field[string]                         `pulumi:"name"`
		Type      input.Field[string]                         `pulumi:"loadBalancerType"`
		Labels    input.Field[map[string]input.Field[string]] `pulumi:"labels"`
		Protected input.Field[bool]                           `pulumi:"deleteProtection"`
		Algorithm struct {
			Type input.Field[spec.Algorithm] `pulumi:"type"`
		} `pulumi:"algorithm"`
	}](properties)
	return knownSettings(spec.Args{
		Name: lb.Name, Type: lb.Type, Algorithm: lb.Algorithm.Type, Labels: lb.Labels, DeleteProtection: lb.Protected,
	})
}

// ignoredSettings passes ignoreChanges on to hcloud's load balancer. It does not in a replacement, since the new load
// balancer must get the live values, and the option would give it those in the state.
func (b *builder) ignoredSettings() pulumi.ResourceOption {
	var properties []string
	lacksOwnerLabel := b.plan.SurvivingLoadBalancer() != nil && b.plan.Own.Proof != record.Labelled
	for _, setting := range b.plan.Ignored {
		switch {
		case b.plan.Replacing.Has(spec.TheLoadBalancer):
		case setting == spec.LabelsSetting && lacksOwnerLabel:
		case setting == spec.TypeSetting:
			properties = append(properties, "loadBalancerType")
		default:
			properties = append(properties, setting)
		}
	}
	return pulumi.IgnoreChanges(properties)
}

func (b *builder) declaredSettings() spec.Settings {
	declared := b.spec.Args
	declared.Labels.Value = b.wantedLabels()
	return knownSettings(declared)
}

// sentSettings are those that the last run gave to hcloud's resource. Another live value was set by hand.
func (b *builder) sentSettings() spec.Settings {
	return b.state.Child(b.urns(), "Guard", "-lock").Settings
}

func knownSettings(args spec.Args) spec.Settings {
	settings, labels, labelsKnown := spec.Settings{}, map[string]string{}, args.Labels.Known()
	for key, value := range args.Labels.Value {
		labels[key], labelsKnown = value.Value, labelsKnown && value.Known()
	}
	set := func(setting, value string, known bool) {
		if known {
			settings[setting] = value
		}
	}
	set(spec.NameSetting, args.Name.Value, args.Name.Known())
	set(spec.TypeSetting, args.Type.Value, args.Type.Known())
	set(spec.AlgorithmSetting, string(args.Algorithm.Value), args.Algorithm.Known())
	set(spec.LabelsSetting, spec.FormatLabels(labels), labelsKnown)
	set(spec.ProtectionSetting, strconv.FormatBool(args.DeleteProtection.Value), args.DeleteProtection.Known())
	return settings
}

// A drift is one load balancer's settings from every side.
type drift struct {
	live, declared spec.Settings
	// held are the state's outputs, and sent is what the last finished run delivered.
	held, sent spec.Settings
	// If the engine is updating the load balancer, these are its inputs now and in the last update that succeeded.
	wanted, before spec.Settings
}

// compare returns the settings that a failed update recorded and never sent, and warns of those set by hand.
func (d drift) compare(report *input.Report) (unsent spec.Settings) {
	unsent = spec.Settings{}
	for _, setting := range slices.Sorted(maps.Keys(d.declared)) {
		live, declared, at := d.live[setting], d.declared[setting], input.Meta{Path: setting}
		wanted, updating := d.wanted[setting]
		switch {
		case live == declared, updating && live == wanted:
		case updating && wanted != d.held[setting]:
			if live != cmp.Or(d.sent[setting], d.before[setting], live) {
				report.Warn(at, "is %q in Hetzner, and this run changes it to %q. "+
					"If it was set by hand and should stay, declare it.", live, wanted)
			}
		// A creation sends protection last, and records it even if that fails.
		case updating && (wanted != d.before[setting] || setting == spec.ProtectionSetting && wanted == "true"):
			unsent[setting] = wanted
		case live != d.held[setting]:
			report.Warn(at, "is %q in Hetzner and %q here, and this run leaves it so. Declare it to keep it, "+
				"or run `pulumi up --refresh` to go back.", live, declared)
		}
	}
	return unsent
}

// compareSettings is given the engine's update, or only the state's outputs if there is none.
func (b *builder) compareSettings(ctx context.Context, update *pulumi.ResourceHookArgs) error {
	lb, report := b.plan.SurvivingLoadBalancer(), b.report.Branch()
	d := drift{
		live: spec.SettingsOf(lb), declared: b.declaredSettings(),
		held: settingsIn(update.OldOutputs), sent: b.sentSettings(),
		wanted: settingsIn(update.NewInputs), before: settingsIn(update.OldInputs),
	}
	for _, text := range []string{spec.NameSetting, spec.LabelsSetting} {
		if b.secretRecord && d.live[text] != d.declared[text] {
			report.Conceal(d.live[text]) // It may be an earlier secret.
		}
	}
	if b.sharedLabelsWereEdited() {
		report.Warn(b.spec.Labels.Meta, "are %q in Hetzner, and stay so while the cloud controller shares the load "+
			"balancer. Declare them, or change them back by hand.", d.live[spec.LabelsSetting])
		delete(d.declared, spec.LabelsSetting)
	}
	unsent := d.compare(report)
	if err := b.show(report); err != nil || len(unsent) == 0 || b.ctx.DryRun() {
		return err
	}
	return b.project.Edit(ctx, b.plan.Record.Owner, lb.ID, func(lb *cloud.Editor) error {
		for setting, value := range unsent {
			if err := lb.Set(ctx, setting, value); err != nil {
				return err
			}
		}
		return nil
	})
}
