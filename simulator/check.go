package simulator

import (
	"maps"
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

var (
	hostLabel = regexp.MustCompile(`^[a-zA-Z0-9]([a-zA-Z0-9-]{0,61}[a-zA-Z0-9])?$`)
	labelWord = regexp.MustCompile(`^[a-zA-Z0-9]([a-zA-Z0-9._-]{0,61}[a-zA-Z0-9])?$`)
)

func checkName(name string) error {
	if strings.TrimSpace(name) != name {
		return invalid("name", "must not start or end with white space")
	}
	return checkLength("name", name, 1, 128)
}

func checkLength(field, value string, least, most int) error {
	if n := utf8.RuneCountInString(value); n < least || n > most {
		return invalid(field, "length must be between %d and %d", least, most)
	}
	return nil
}

func checkRange(field string, value, least, most int) error {
	if value < least || value > most {
		return invalid(field, "must be between %d and %d, not %d", least, most, value)
	}
	return nil
}

func checkPort(field string, port int) error { return checkRange(field, port, 1, 65535) }

func checkOneOf(field, value string, allowed ...string) error {
	if !slices.Contains(allowed, value) {
		return invalid(field, "must be one of %s, not %q", strings.Join(allowed, ", "), value)
	}
	return nil
}

func checkLabels(labels map[string]string) error {
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		switch {
		case !isLabelKey(key):
			return invalid("labels", "key %q is malformed", key)
		case strings.HasPrefix(key, "hetzner.cloud/"):
			return invalid("labels", "key %q has a reserved prefix", key)
		case !isLabelValue(labels[key]):
			return invalid("labels", "value %q of key %q is malformed", labels[key], key)
		}
	}
	return nil
}

func isLabelKey(key string) bool {
	if prefix, name, found := strings.Cut(key, "/"); found {
		return isHostName(prefix) && labelWord.MatchString(name)
	}
	return labelWord.MatchString(key)
}

func isLabelValue(value string) bool { return value == "" || labelWord.MatchString(value) }

func isHostName(name string) bool {
	for label := range strings.SplitSeq(name, ".") {
		if !hostLabel.MatchString(label) {
			return false
		}
	}
	return len(name) <= 253
}

// isDomainName reports whether name is fully qualified and has no trailing dot.
func isDomainName(name string) bool { return isHostName(name) && strings.Contains(name, ".") }

func parseIPv4(field, text string) (netip.Addr, error) {
	ip, err := netip.ParseAddr(text)
	if err != nil || !ip.Is4() {
		return netip.Addr{}, invalid(field, "%q is not an IPv4 address", text)
	}
	return ip, nil
}

func parseRange(field, text string) (netip.Prefix, error) {
	r, err := netip.ParsePrefix(text)
	if err != nil || !r.Addr().Is4() || r != r.Masked() {
		return netip.Prefix{}, invalid(field, "%q is not an IPv4 range in CIDR notation", text)
	}
	return r, nil
}
