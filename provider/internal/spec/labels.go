package spec

import (
	"crypto/rand"
	"maps"
	"slices"
	"strings"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
)

const (
	// OwnerLabel ties a cloud resource to its component, even if either is renamed.
	OwnerLabel = "hcloudx/owner"
	// PublisherSuffix is appended to the owner label's value on DNS record sets. See [Publisher].
	PublisherSuffix = "-dns"
	// GenerationLabel has a node's generation, unless that is 0.
	GenerationLabel = "hcloudx/generation"
	// ControllerLabel is how the cloud controller finds the load balancer of a Service.
	ControllerLabel = "hcloud-ccm/service-uid"
)

const labelShape = "Use up to 63 letters, digits, '-', '_' and '.', with a letter or digit at each end."

func isLabel(key, value string) bool {
	valid, _ := hcloud.ValidateResourceLabels(map[string]any{key: value})
	return valid
}

func labelValue(text string) (string, error) {
	if !isLabel("key", text) {
		return "", ruleError("is not a valid Hetzner label value. " + labelShape)
	}
	return text, nil
}

func (c cleaner) labels(labels *input.Field[map[string]input.Field[string]]) {
	if len(labels.Value) > maxLabels {
		c.Reject(&labels.Meta, "has %d entries, and the limit is %d. Remove some.", len(labels.Value), maxLabels)
		labels.Value = nil
	}
	cleaned := map[string]input.Field[string]{}
	for _, typed := range slices.Sorted(maps.Keys(labels.Value)) {
		key, value := strings.TrimSpace(typed), labels.Value[typed]
		_, repeated := cleaned[key]
		switch {
		case repeated:
			c.Reject(&value.Meta, "the key %q is given twice. Remove one.", key)
		case !isLabel(key, ""):
			c.Reject(&value.Meta, "%q is not a valid Hetzner label key. "+labelShape, key)
		case key == OwnerLabel || key == ControllerLabel || strings.HasPrefix(key, "hetzner.cloud/"):
			c.Reject(&value.Meta, "the key %q is reserved. Use another.", key)
		default:
			c.apply(&value, labelValue)
			cleaned[key] = value
		}
	}
	labels.Value = cleaned
}

// labels merges the labels. The user's override the adopted ones, which override the default cluster and role.
func (s *Spec) labels(adopted *Adopted) input.Field[map[string]input.Field[string]] {
	merged := s.Labels
	merged.Set = true
	merged.Value = map[string]input.Field[string]{
		"cluster": s.ClusterName,
		"role":    input.Of(string(s.Role.Value), s.Role.Mark),
	}
	for key, value := range adopted.Labels {
		merged.Value[key] = input.Of(value)
	}
	maps.Copy(merged.Value, s.Labels.Value)
	return merged
}

// NewOwner returns a random value for [OwnerLabel].
func NewOwner() string { return strings.ToLower(rand.Text()) }

// Owns reports whether labels mark a resource as the owner's.
func Owns(owner string, labels map[string]string) bool {
	return owner != "" && labels[OwnerLabel] == owner
}

// Publisher returns the value of [OwnerLabel] on the DNS record sets that the component with this owner creates.
func Publisher(owner string) string {
	if owner == "" {
		return ""
	}
	return owner + PublisherSuffix
}
