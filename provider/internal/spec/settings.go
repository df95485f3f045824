package spec

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
)

// Settings are the load balancer's values that can be changed in place, as strings keyed by input name.
type Settings map[string]string

// The keys of [Settings].
const (
	NameSetting       = "name"
	TypeSetting       = "type"
	AlgorithmSetting  = "algorithm"
	LabelsSetting     = "labels"
	ProtectionSetting = "deleteProtection"

	// SettingCount is the number of keys above.
	SettingCount = 5
)

// SettingsOf returns the settings of an existing load balancer.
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

// Ignored returns the settings that the paths of the ignoreChanges option name. It warns about every other path.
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

// Keep overwrites the given settings in s with lb's current values. It is for settings under ignoreChanges, so that
// checks and outputs use the values that the load balancer will really have.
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

// FormatLabels writes labels as sorted key=value pairs. It leaves out [ControllerLabel], which the cloud controller
// manages.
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
