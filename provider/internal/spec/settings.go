package spec

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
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
