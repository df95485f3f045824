package spec

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
)

// Settings are the values that change in place on a load balancer, as text by the name of their input.
type Settings map[string]string

// The keys of [Settings].
const (
	NameSetting       = "name"
	TypeSetting       = "type"
	AlgorithmSetting  = "algorithm"
	LabelsSetting     = "labels"
	ProtectionSetting = "deleteProtection"

	// SettingCount is how many there are.
	SettingCount = 5
)

// SettingsOf returns those of a live load balancer.
func SettingsOf(lb *hcloud.LoadBalancer) Settings {
	return Settings{
		NameSetting:       lb.Name,
		TypeSetting:       lb.LoadBalancerType.Name,
		AlgorithmSetting:  string(lb.Algorithm.Type),
		LabelsSetting:     FormatLabels(lb.Labels),
		ProtectionSetting: strconv.FormatBool(lb.Protection.Delete),
	}
}

// Ignorable are the settings for which the ignoreChanges option is honoured.
var Ignorable = []string{TypeSetting, AlgorithmSetting, NameSetting, LabelsSetting}

// Ignored returns the settings among the paths of the ignoreChanges option, and warns of the other paths.
func Ignored(paths []string, report *input.Report) (settings []string) {
	for _, path := range paths {
		if setting := strings.ToLower(strings.Trim(path, ` []"`)); slices.Contains(Ignorable, setting) {
			settings = append(settings, setting)
		} else {
			report.Warn(input.Meta{Path: "ignoreChanges"}, "%q cannot be ignored, so changes to it are still made. "+
				"Remove it from the option, which works for: "+input.Enumerate(Ignorable)+".", path)
		}
	}
	return settings
}

// Keep declares the values that lb has for some settings, so that checks and outputs describe it as it stays.
func (s *Spec) Keep(settings []string, lb *hcloud.LoadBalancer) {
	live := Adopt(lb, "")
	for _, setting := range settings {
		switch setting {
		case TypeSetting:
			s.Type.Value, s.Type.Unknown = live.Type.Value, false
		case AlgorithmSetting:
			s.Algorithm.Value, s.Algorithm.Unknown = live.Algorithm.Value, false
		case NameSetting:
			s.Name.Value, s.Name.Unknown = live.Name.Value, false
		case LabelsSetting:
			kept := map[string]input.Field[string]{}
			for key, value := range live.Labels {
				kept[key] = input.Of(value, input.Mark{Secret: s.Labels.Value[key].Secret})
			}
			s.Labels.Value, s.Labels.Unknown = kept, false
		}
	}
}

// FormatLabels writes labels as key=value pairs. It leaves out the cloud controller's, which is no setting of ours.
func FormatLabels(labels map[string]string) string {
	var pairs []string
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		if key != ControllerLabel {
			pairs = append(pairs, key+"="+labels[key])
		}
	}
	return strings.Join(pairs, ",")
}

// ParseLabels reads what [FormatLabels] wrote.
func ParseLabels(text string) map[string]string {
	labels := map[string]string{}
	for pair := range strings.SplitSeq(text, ",") {
		if key, value, ok := strings.Cut(pair, "="); ok {
			labels[key] = value
		}
	}
	return labels
}
