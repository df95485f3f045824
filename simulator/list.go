package simulator

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
)

const (
	defaultPerPage = 25
	maxPerPage     = 50
)

// list answers a GET on a collection of resources, with the filters and sort keys that they all have.
func list[T resource, W any](c *call, resources []T, render func(T) W) (reply, error) {
	labels, err := parseSelector(c.query.Get("label_selector"))
	if err != nil {
		return reply{}, err
	}
	resources = filter(resources, func(r T) bool {
		return c.wants("name", r.base().Name) && labels.matches(r.base().Labels)
	})
	err = sortByQuery(c, resources, map[string]func(a, b T) int{
		"id":      func(a, b T) int { return cmp.Compare(a.base().ID, b.base().ID) },
		"name":    func(a, b T) int { return cmp.Compare(a.base().Name, b.base().Name) },
		"created": func(a, b T) int { return a.base().Created.Compare(b.base().Created) },
	})
	if err != nil {
		return reply{}, err
	}
	var none T
	return ok(page(c, none.kind()+"s", maxPerPage, resources, render))
}

// wants reports whether a value passes a repeatable query filter. An absent or empty filter passes all.
func (c *call) wants(parameter, value string) bool {
	return c.query.Get(parameter) == "" || slices.Contains(c.query[parameter], value)
}

// sortByQuery sorts in place by the "sort" parameters, the first one being the most significant.
func sortByQuery[T any](c *call, items []T, keys map[string]func(a, b T) int) error {
	for _, parameter := range slices.Backward(c.query["sort"]) {
		key, descending := strings.CutSuffix(strings.TrimSuffix(parameter, ":asc"), ":desc")
		if err := checkOneOf("sort", key, slices.Sorted(maps.Keys(keys))...); err != nil {
			return err
		}
		slices.SortStableFunc(items, func(a, b T) int {
			if descending {
				a, b = b, a
			}
			return keys[key](a, b)
		})
	}
	return nil
}

// page renders only the requested page, which keeps large projects fast.
func page[T, W any](c *call, key string, largest int, items []T, render func(T) W) object {
	number, size := c.positive("page", 1), min(c.positive("per_page", defaultPerPage), largest)
	last := max(1, (len(items)+size-1)/size)
	var shown []T
	if number <= last {
		shown = items[(number-1)*size : min(number*size, len(items))]
	}
	var next *int
	if number < last {
		next = new(number + 1)
	}
	return object{
		key: mapped(shown, render),
		"meta": object{"pagination": object{
			"page": number, "per_page": size, "previous_page": nullIfZero(number - 1), "next_page": next,
			"last_page": last, "total_entries": len(items),
		}},
	}
}

// positive reads a paging parameter. Hetzner ignores a bad one.
func (c *call) positive(parameter string, fallback int) int {
	if n, err := strconv.Atoi(c.query.Get(parameter)); err == nil && n > 0 {
		return n
	}
	return fallback
}

// asIs renders what is already in its wire form.
func asIs[T any](wire T) T { return wire }
