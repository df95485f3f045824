package simulator

import (
	"cmp"
	"fmt"
	"math"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/hetznercloud/hcloud-go/v2/hcloud/schema"
)

const (
	maxFirewallRules  = 50
	maxRangesPerRule  = 100
	maxEffectiveRules = 500 // A rule counts once for each of its ranges.
)

// firewallRule is stored in its wire form, and never changed.
type firewallRule struct {
	Direction    string         `json:"direction"`
	Protocol     string         `json:"protocol"`
	Port         *string        `json:"port"`
	Sources      []netip.Prefix `json:"source_ips"`
	Destinations []netip.Prefix `json:"destination_ips"`
	Description  *string        `json:"description"`
}

func parseFirewallRules(wanted []schema.FirewallRuleRequest) ([]firewallRule, error) {
	if len(wanted) > maxFirewallRules {
		return nil, invalid("rules", "must not have more than %d entries", maxFirewallRules)
	}
	var rules []firewallRule
	effective := 0
	for i, in := range wanted {
		rule, err := parseFirewallRule(fmt.Sprintf("rules[%d].", i), in)
		if err != nil {
			return nil, err
		}
		rules = append(rules, rule)
		effective += len(rule.Sources) + len(rule.Destinations)
	}
	if effective > maxEffectiveRules {
		return nil, overLimit("effective_rules_per_firewall", maxEffectiveRules)
	}
	return rules, nil
}

func parseFirewallRule(path string, in schema.FirewallRuleRequest) (firewallRule, error) {
	sources, sourcesErr := parseRuleRanges(path+"source_ips", in.SourceIPs, in.Direction == "in")
	destinations, destinationsErr := parseRuleRanges(path+"destination_ips", in.DestinationIPs, in.Direction == "out")
	port := valueOf(in.Port)
	err := cmp.Or(
		checkOneOf(path+"direction", in.Direction, "in", "out"),
		checkOneOf(path+"protocol", in.Protocol, "tcp", "udp", "icmp", "esp", "gre"),
		checkLength(path+"description", valueOf(in.Description), 0, 255), sourcesErr, destinationsErr,
	)
	hasPorts := in.Protocol == "tcp" || in.Protocol == "udp"
	switch _, _, valid := parsePorts(port); {
	case err != nil:
	case hasPorts && !valid:
		err = invalid(path+"port", "%q is not a port, a range such as 1024-5000, or any", port)
	case !hasPorts && port != "":
		err = invalid(path+"port", "is allowed only for tcp and udp")
	}
	return firewallRule{in.Direction, in.Protocol, nullIfZero(port), sources, destinations, in.Description}, err
}

// parseRuleRanges reads the sources or destinations. The rule's direction needs one of the two, and forbids the other.
func parseRuleRanges(field string, texts []string, needed bool) ([]netip.Prefix, error) {
	switch {
	case !needed && len(texts) > 0:
		return nil, invalid(field, "must be empty for this direction")
	case needed && (len(texts) == 0 || len(texts) > maxRangesPerRule):
		return nil, invalid(field, "must have between 1 and %d entries for this direction", maxRangesPerRule)
	}
	ranges := []netip.Prefix{}
	for _, text := range texts {
		r, err := netip.ParsePrefix(text)
		if err != nil || r != r.Masked() {
			return nil, invalid(field, "%q is not a range in CIDR notation with empty host bits", text)
		}
		ranges = append(ranges, r)
	}
	return ranges, nil
}

func parsePorts(text string) (lowest, highest uint16, valid bool) {
	if text == "any" {
		return 1, math.MaxUint16, true
	}
	from, to, isRange := strings.Cut(text, "-")
	if !isRange {
		to = from
	}
	low, lowErr := strconv.ParseUint(from, 10, 16)
	high, highErr := strconv.ParseUint(to, 10, 16)
	return uint16(low), uint16(high), lowErr == nil && highErr == nil && 1 <= low && low <= high
}

// admission tells which TCP connections reach a server. Firewalls guard only its public interface.
func (p *project) admission(s *server) func(from netip.Addr, port uint16) bool {
	firewalls := p.firewallsOf(s)
	guarded := len(firewalls) > 0
	rules := slices.Concat(mapped(firewalls, func(f *firewall) []firewallRule { return f.Rules })...)
	return func(from netip.Addr, port uint16) bool {
		return !guarded || from.IsPrivate() || slices.ContainsFunc(rules, func(r firewallRule) bool { return r.admits(from, port) })
	}
}

func (r firewallRule) admits(from netip.Addr, port uint16) bool {
	lowest, highest, _ := parsePorts(valueOf(r.Port))
	return r.Protocol == "tcp" && lowest <= port && port <= highest &&
		slices.ContainsFunc(r.Sources, func(source netip.Prefix) bool { return source.Contains(from) })
}
