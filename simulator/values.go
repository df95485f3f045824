package simulator

import (
	"slices"
	"time"
)

// valueOr returns an optional input, or the fallback if it was left out.
func valueOr[T any](given *T, fallback T) T {
	if given == nil {
		return fallback
	}
	return *given
}

// valueOf returns an optional input, or the zero value if it was left out.
func valueOf[T any](given *T) T {
	var zero T
	return valueOr(given, zero)
}

// nullIfZero makes the zero value appear as null in JSON.
func nullIfZero[T comparable](v T) *T {
	var zero T
	if v == zero {
		return nil
	}
	return &v
}

// wireLabels makes missing labels appear as {} in JSON.
func wireLabels(labels map[string]string) map[string]string {
	if labels == nil {
		return map[string]string{}
	}
	return labels
}

// wireList makes a missing list appear as [] in JSON.
func wireList[T any](items []T) []T {
	if items == nil {
		return []T{}
	}
	return items
}

func wireTime(t time.Time) time.Time { return t.UTC().Truncate(time.Second) }

// mapped converts each item. The result is never nil.
func mapped[T, U any](items []T, convert func(T) U) []U {
	out := make([]U, len(items))
	for i, item := range items {
		out[i] = convert(item)
	}
	return out
}

// filter returns the items to keep in a new slice.
func filter[T any](items []T, keep func(T) bool) []T {
	var out []T
	for _, item := range items {
		if keep(item) {
			out = append(out, item)
		}
	}
	return out
}

func first[T any](items []T, match func(T) bool) (T, bool) {
	if i := slices.IndexFunc(items, match); i >= 0 {
		return items[i], true
	}
	var none T
	return none, false
}
