package spec

import (
	"slices"
	"strconv"
)

// Additions number the runs that set out to add a service or target, and say which last did so for each.
type Additions struct {
	Run  int            `pulumi:"run"`
	Last map[string]int `pulumi:"last"`
}

// Then returns the additions after a run that adds missing. It forgets what is not in declared.
func (a Additions) Then(missing, declared Inventory) Additions {
	if missing.Empty() {
		return a
	}
	next := Additions{Run: a.Run + 1, Last: map[string]int{}}
	for _, key := range declared.keys() {
		next.Last[key] = a.Last[key]
	}
	for _, key := range missing.keys() {
		next.Last[key] = next.Run
	}
	return next
}

// After returns the part of i that a later run than the given one set out to add.
func (a Additions) After(run int, i Inventory) Inventory {
	return Inventory{
		Ports:   slices.DeleteFunc(slices.Clone(i.Ports), func(port int) bool { return a.Last[strconv.Itoa(port)] <= run }),
		Targets: slices.DeleteFunc(slices.Clone(i.Targets), func(t Target) bool { return a.Last[t.key()] <= run }),
	}
}

func (i Inventory) keys() (keys []string) {
	for _, port := range i.Ports {
		keys = append(keys, strconv.Itoa(port))
	}
	for _, target := range i.Targets {
		keys = append(keys, target.key())
	}
	return keys
}

func (t Target) key() string { return string(t.Kind) + " " + t.Value }
