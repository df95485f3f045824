package simulator

import (
	"regexp"
	"slices"
	"strings"
)

// selector is a parsed label selector. All of its terms must hold, so the empty one matches everything.
type selector []term

// term asks for a key to be present and, if there are values, to have one of them; or for the opposite.
type term struct {
	key     string
	values  []string
	negated bool
}

var (
	setTerm      = regexp.MustCompile(`^(\S+)\s+(in|notin)\s*\(([^()]+)\)$`)
	equalityTerm = regexp.MustCompile(`^([^\s!=]+)\s*(==|=|!=)\s*(\S*)$`)
)

func parseSelector(text string) (selector, error) {
	if text == "" {
		return nil, nil
	}
	var s selector
	for _, part := range splitTerms(text) {
		t := parseTerm(strings.TrimSpace(part))
		if !isLabelKey(t.key) || slices.ContainsFunc(t.values, func(v string) bool { return !isLabelValue(v) }) {
			return nil, invalid("label_selector", "%q is not a valid expression", part)
		}
		s = append(s, t)
	}
	return s, nil
}

// splitTerms cuts at the commas that are outside parentheses.
func splitTerms(text string) []string {
	var parts []string
	start, inSet := 0, false
	for i, r := range text {
		switch {
		case r == '(' || r == ')':
			inSet = r == '('
		case r == ',' && !inSet:
			parts = append(parts, text[start:i])
			start = i + 1
		}
	}
	return append(parts, text[start:])
}

// parseTerm reads whatever is no comparison as a bare key, and leaves it to the caller to check keys and values.
func parseTerm(text string) term {
	if m := setTerm.FindStringSubmatch(text); m != nil {
		return term{key: m[1], values: mapped(strings.Split(m[3], ","), strings.TrimSpace), negated: m[2] == "notin"}
	}
	if m := equalityTerm.FindStringSubmatch(text); m != nil {
		return term{key: m[1], values: []string{m[3]}, negated: m[2] == "!="}
	}
	key, negated := strings.CutPrefix(text, "!")
	return term{key: key, negated: negated}
}

func (s selector) matches(labels map[string]string) bool {
	for _, t := range s {
		value, present := labels[t.key]
		holds := present && (t.values == nil || slices.Contains(t.values, value))
		if holds == t.negated {
			return false
		}
	}
	return true
}

// storedSelector is a selector that a target keeps. It is written back exactly as it was given.
type storedSelector struct {
	selector
	text string
}

func (s *storedSelector) MarshalText() ([]byte, error) { return []byte(s.text), nil }

func (s *storedSelector) UnmarshalText(text []byte) (err error) {
	s.text = string(text)
	s.selector, err = parseSelector(s.text)
	return err
}
