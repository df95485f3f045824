package spec

import (
	"errors"
	"fmt"
	"math"
	"net/netip"
	"regexp"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/address"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
)

// A longer list is refused without checking its entries. Each limit is above what Hetzner's largest load balancer type
// allows.
const (
	maxExclusions   = 2000
	maxLabels       = 200
	maxServices     = 100
	maxTargets      = 500
	maxCertificates = 100
	maxDomains      = 200
)

// maxHostnames is our limit, not Hetzner's: each name costs an API request in every run.
const maxHostnames = 50

// clean validates each input on its own, and rewrites it in its canonical form.
func (a *Args) clean(c cleaner) {
	if !a.ClusterName.Set || Is(a.ClusterName, "") {
		c.Reject(&a.ClusterName.Meta, `is required. Set it to the cluster's name, such as "prod".`)
	}
	c.text(&a.ClusterName, labelValue)
	oneOf(c, &a.Role, ControlPlane, Ingress, Combined)
	oneOf(c, &a.Distribution, Kubeadm, K3s, Rke2, K0s, Talos)
	oneOf(c, &a.Algorithm, RoundRobin, LeastConnections)
	c.text(&a.Name, atMost(128))
	c.text(&a.Adopt, atMost(128))
	c.text(&a.AdoptFrom, atMost(256))
	c.text(&a.SubnetID, subnetID)
	c.text(&a.Network, atMost(128))
	c.text(&a.PrivateIP, ipv4)
	c.text(&a.Location, lowerCase)
	c.text(&a.Type, lowerCase)
	c.text(&a.PrimaryIPv4ID, hetznerID)
	c.text(&a.PrimaryIPv6ID, hetznerID)
	c.text(&a.Hostname, hostname)
	c.text(&a.PrivateHostname, hostname)
	c.texts(&a.AdditionalHostnames, maxHostnames, hostnameOrWildcard)
	sortSet(&a.AdditionalHostnames)
	c.text(&a.DNSZone, zoneNameOrID)
	c.between(&a.DNSTTL, 60, math.MaxInt32)
	c.texts(&a.ExcludeIPs, maxExclusions, exclusion)
	c.texts(&a.LabelSelectors, maxTargets, CleanSelector)
	c.texts(&a.ServerIDs, maxTargets, hetznerID)
	c.texts(&a.TargetIPs, maxTargets, anyIP)
	c.labels(&a.Labels)
	a.WaitForHealthy.Value.clean(c, 0)

	limit(c, &a.Services, maxServices)
	for i := range a.Services.Value {
		a.Services.Value[i].Value.clean(c)
	}
}

// A rule validates a string and returns its canonical form. Its error is printed after the quoted string, so it reads
// like "is not a path."
type rule func(string) (string, error)

// A cleaner applies rules to inputs, and records the problems in its report.
type cleaner struct{ *input.Report }

// text applies a rule to a string input. An empty string counts as unset, because that is what a missing configuration
// value often becomes.
func (c cleaner) text(f *input.Field[string], clean rule) {
	if Is(*f, "") {
		f.Set = false
	}
	c.apply(f, clean)
}

func (c cleaner) texts(list *input.List[string], most int, clean rule) {
	limit(c, list, most)
	for i := range list.Value {
		c.apply(&list.Value[i], clean)
	}
}

func (c cleaner) apply(f *input.Field[string], clean rule) {
	if !f.Known() {
		return
	}
	cleaned, err := clean(f.Value)
	switch {
	case err != nil && f.Secret:
		// The rule's error may contain addresses derived from the secret, which the redactor would not recognise.
		c.Reject(&f.Meta, "%q %s", f.Value, addressLike.ReplaceAllString(err.Error(), "[secret]"))
	case err != nil:
		c.Reject(&f.Meta, "%q %s", f.Value, err)
	case f.Secret:
		c.Conceal(cleaned)
	}
	f.Value = cleaned
}

func (c cleaner) between(f *input.Field[int], low, high int) {
	if f.Known() && (f.Value < low || f.Value > high) {
		c.Reject(&f.Meta, fmt.Sprintf("%%d is out of range. Use a number from %d to %d.", low, high), f.Value)
	}
}

// limit rejects a list with more than most entries, and marks an empty list as unset.
func limit[T any](c cleaner, list *input.List[T], most int) {
	list.Set = len(list.Value) > 0
	if len(list.Value) > most {
		c.Reject(&list.Meta, "has %d entries, and the limit is %d. Remove some.", len(list.Value), most)
		list.Value = nil
	}
}

var separators = strings.NewReplacer("-", "", "_", "", " ", "")

// oneOf checks an enum input, ignoring case and separators: "Control Plane" becomes "control-plane".
func oneOf[T ~string](c cleaner, f *input.Field[T], valid ...T) {
	if Is(*f, "") {
		f.Set = false
	}
	if !f.Known() {
		return
	}
	for _, value := range valid {
		if strings.EqualFold(separators.Replace(string(f.Value)), separators.Replace(string(value))) {
			f.Value = value
			return
		}
	}
	c.Reject(&f.Meta, "%q is not valid. Use one of: "+input.Enumerate(valid)+".", f.Value)
}

// ruleError returns a rule's error. These are full sentences for users, which linters would flag in errors.New.
func ruleError(text string) error { return errors.New(text) }

func lowerCase(text string) (string, error) { return strings.ToLower(text), nil }

func atMost(length int) rule {
	return func(text string) (string, error) {
		if utf8.RuneCountInString(text) > length {
			return "", ruleError(fmt.Sprintf("is too long. Use at most %d characters.", length))
		}
		return text, nil
	}
}

func matching(pattern, otherwise string) rule {
	valid := regexp.MustCompile(pattern)
	return func(text string) (string, error) {
		if !valid.MatchString(text) {
			return "", ruleError(otherwise)
		}
		return text, nil
	}
}

func hetznerID(text string) (string, error) {
	id, ok := ParseID(text)
	if !ok {
		return "", ruleError("is not a Hetzner ID. Use the resource's id output, which is a number.")
	}
	return FormatID(id), nil
}

func subnetID(text string) (string, error) {
	subnet, ok := ParseSubnet(text)
	if !ok {
		return "", ruleError("is not a subnet ID. " +
			"Use the id output of an hcloud.NetworkSubnet, which reads <network ID>-<CIDR>.")
	}
	return subnet.String(), nil
}

var addressLike = regexp.MustCompile(`\d+(\.\d+){3}`)

func ipv4(text string) (string, error) {
	addr, err := netip.ParseAddr(text)
	if err != nil || !addr.Is4() {
		return "", ruleError("is not an IPv4 address. Give one address of the subnet, with no prefix length.")
	}
	return addr.String(), nil
}

func anyIP(text string) (string, error) {
	addr, err := netip.ParseAddr(text)
	if err != nil || !addr.IsGlobalUnicast() || addr.Zone() != "" {
		return "", ruleError("is not a server's IP address. Give one address, with no prefix length.")
	}
	return addr.Unmap().String(), nil
}

func exclusion(text string) (string, error) {
	excluded, err := address.ParseRange(text)
	if err != nil {
		return "", ruleError(err.Error() + ". Write one address, a CIDR with no host bits, or <first>-<last>.")
	}
	return excluded.String(), nil
}

// longestDuration is far beyond any real drain or wait. A longer one is a typo that would hang a CI job.
const longestDuration = 24 * time.Hour

func duration(text string) (string, error) {
	switch length, err := parseDuration(text); {
	case err != nil || length <= 0:
		return "", ruleError("is not a positive duration. Give a number and its unit, such as 90s or 5m.")
	case length > longestDuration:
		return "", ruleError("is longer than the limit of 24h. Give a shorter duration, such as 90s or 5m.")
	default:
		return length.String(), nil
	}
}

func parseDuration(text string) (time.Duration, error) {
	return time.ParseDuration(strings.ToLower(strings.ReplaceAll(text, " ", "")))
}
