package spec

import (
	"regexp"
	"slices"
	"strings"
)

const maxSelectorLength = 1000

var (
	presenceTerm   = regexp.MustCompile(`^(!?)\s*([^\s!=(),]+)$`)
	comparisonTerm = regexp.MustCompile(`^([^\s!=(),]+)\s*(==?|!=)\s*([^\s!=(),]*)$`)
	setTerm        = regexp.MustCompile(`^([^\s!=(),]+)\s+((?i:in|notin))\s*\(([^()]+)\)$`)
)

// CleanSelector returns a label selector's canonical spelling: its terms sorted, with no optional
// spaces. The spelling names a child resource, so it is part of the state format.
func CleanSelector(text string) (string, error) {
	var terms []string
	for _, term := range splitTerms(text) {
		if term = strings.TrimSpace(term); term == "" {
			continue
		}
		cleaned, ok := cleanTerm(term)
		if !ok {
			return "", ruleError("is not a label selector. Join terms such as key=value, key!=value, key, !key and " +
				"key in (a,b) with commas. Keys and values are those of Hetzner labels.")
		}
		terms = append(terms, cleaned)
	}
	if len(terms) == 0 {
		return "", ruleError("has no term. Give one, such as role=worker.")
	}
	return atMost(maxSelectorLength)(joinSorted(terms))
}

// splitTerms splits at the commas outside parentheses.
func splitTerms(selector string) []string {
	inSet := false
	return strings.FieldsFunc(selector, func(r rune) bool {
		inSet = r == '(' || inSet && r != ')'
		return r == ',' && !inSet
	})
}

func cleanTerm(term string) (string, bool) {
	if m := presenceTerm.FindStringSubmatch(term); m != nil {
		return m[1] + m[2], isLabel(m[2], "")
	}
	if m := comparisonTerm.FindStringSubmatch(term); m != nil {
		return m[1] + strings.Replace(m[2], "==", "=", 1) + m[3], isLabel(m[1], m[3])
	}
	m := setTerm.FindStringSubmatch(term)
	if m == nil {
		return "", false
	}
	values := strings.Split(m[3], ",")
	for i, value := range values {
		if values[i] = strings.TrimSpace(value); values[i] == "" || !isLabel(m[1], values[i]) {
			return "", false
		}
	}
	return m[1] + " " + strings.ToLower(m[2]) + " (" + joinSorted(values) + ")", true
}

func joinSorted(items []string) string {
	slices.Sort(items)
	return strings.Join(slices.Compact(items), ",")
}

// Selects reports whether a valid selector matches a server with these labels.
func Selects(selector string, labels map[string]string) bool {
	return !slices.ContainsFunc(splitTerms(selector), func(term string) bool {
		return !termHolds(strings.TrimSpace(term), labels)
	})
}

func termHolds(term string, labels map[string]string) bool {
	if m := presenceTerm.FindStringSubmatch(term); m != nil {
		_, present := labels[m[2]]
		return present == (m[1] == "")
	}
	if m := comparisonTerm.FindStringSubmatch(term); m != nil {
		value, present := labels[m[1]]
		return (present && value == m[3]) == (m[2] != "!=")
	}
	m := setTerm.FindStringSubmatch(term)
	if m == nil {
		return false
	}
	value, present := labels[m[1]]
	isListed := present && slices.Contains(strings.Fields(strings.ReplaceAll(m[3], ",", " ")), value)
	return isListed == strings.EqualFold(m[2], "in")
}
