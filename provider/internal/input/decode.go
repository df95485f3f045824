package input

import (
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/property"
)

// Decode fills a struct with `pulumi` tags from properties. Its fields may be strings, integers, booleans, slices,
// maps, structs, pointers, raw property maps, and a [Field] of any of those. The returned report lists each value of
// the wrong type and each unexpected property.
func Decode[T any](properties property.Map) (T, *Report) {
	var target T
	report := &Report{Redactor: NewRedactor(properties)}
	decoder{report}.decode(property.New(properties), reflect.ValueOf(&target).Elem(), Meta{})
	return target, report
}

// Verbatim is a string that keeps the white space at its ends, which [Decode] trims from any other.
type Verbatim string

type decoder struct{ report *Report }

// decode stores from in to. It returns at, updated with whether the value is set, unknown or secret.
func (d decoder) decode(from property.Value, to reflect.Value, at Meta) Meta {
	if f, ok := reflect.TypeAssert[field](to.Addr()); ok {
		value, meta := f.parts()
		*meta = d.decode(from, reflect.ValueOf(value).Elem(), at)
		return *meta
	}

	at.Set, at.Unknown, at.Secret = !from.IsNull(), from.IsComputed(), at.Secret || from.Secret()
	if expected := d.store(from, to, at); expected != "" {
		d.report.Reject(&at, "expected "+expected+", but got %s.", describe(from))
		d.store(property.New(property.Computed), to, at)
	}
	return at
}

// store converts from and stores it in to. If from has the wrong type, store returns a description of the right one,
// such as "a list".
func (d decoder) store(from property.Value, to reflect.Value, at Meta) (expected string) {
	switch kind := to.Kind(); {
	case to.Type() == reflect.TypeFor[property.Map]():
		if from.IsMap() {
			to.Set(reflect.ValueOf(from.AsMap()))
		}
	case kind == reflect.Struct:
		return d.storeStruct(from, to, at)
	case !at.Set:
	case kind == reflect.Pointer:
		to.Set(reflect.New(to.Type().Elem()))
		return d.store(from, to.Elem(), at)
	case kind == reflect.Slice:
		return d.storeSlice(from, to, at)
	case at.Unknown:
	case kind == reflect.Map:
		return d.storeMap(from, to, at)
	default:
		return storeScalar(from, to)
	}
	return ""
}

// storeStruct also visits the fields that from lacks, so that a message about a missing input has its path.
func (d decoder) storeStruct(from property.Value, to reflect.Value, at Meta) (expected string) {
	var given map[string]property.Value
	if from.IsMap() {
		given = from.AsMap().AsMap()
	} else if at.Known() {
		return "an object"
	}

	var names []string
	for _, structField := range reflect.VisibleFields(to.Type()) {
		name, value := structField.Tag.Get("pulumi"), to.FieldByIndex(structField.Index)
		if name == "" {
			continue
		}
		source := given[name]
		if at.Unknown {
			source = from
		}
		d.decode(source, value, at.child(name))
		if structField.Tag.Get("internal") == "" {
			names = append(names, name)
		}
		delete(given, name)
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		// Pulumi's SDKs keep their own bookkeeping under names with two underscores.
		if !strings.HasPrefix(name, "__") {
			stray := at.child(name)
			d.report.Reject(&stray, "there is no such input. Use one of: %s.", strings.Join(names, ", "))
		}
	}
	return ""
}

func (d decoder) storeSlice(from property.Value, to reflect.Value, at Meta) (expected string) {
	items := []property.Value{from}
	if from.IsArray() {
		items = from.AsArray().AsSlice()
	} else if !at.Unknown {
		return "a list"
	}

	to.Set(reflect.MakeSlice(to.Type(), len(items), len(items)))
	for i, item := range items {
		element := Meta{Path: fmt.Sprintf("%s[%d]", at.Path, i), Mark: at.Mark}
		if item.IsNull() {
			d.report.Reject(&element, "is null. Remove it from the list.")
			item = property.New(property.Computed)
		}
		d.decode(item, to.Index(i), element)
	}
	return ""
}

func (d decoder) storeMap(from property.Value, to reflect.Value, at Meta) (expected string) {
	if !from.IsMap() {
		return "a map"
	}
	to.Set(reflect.MakeMap(to.Type()))
	for key, item := range from.AsMap().AllStable {
		value := reflect.New(to.Type().Elem()).Elem()
		if d.decode(item, value, Meta{Path: at.Path + d.report.Sprintf("[%q]", key), Mark: at.Mark}).Set {
			to.SetMapIndex(reflect.ValueOf(key), value)
		}
	}
	return ""
}

// storeScalar accepts a whole number where a string is expected, since some hcloud outputs give IDs as numbers.
func storeScalar(from property.Value, to reflect.Value) (expected string) {
	whole := from.IsNumber() && from.AsNumber() == math.Trunc(from.AsNumber()) && math.Abs(from.AsNumber()) < 1<<53
	switch {
	case to.Kind() == reflect.Bool:
		if !from.IsBool() {
			return "true or false"
		}
		to.SetBool(from.AsBool())
	case to.CanInt():
		if !whole {
			return "a whole number"
		}
		to.SetInt(int64(from.AsNumber()))
	case whole:
		to.SetString(strconv.FormatInt(int64(from.AsNumber()), 10))
	case from.IsString() && to.Type() == reflect.TypeFor[Verbatim]():
		to.SetString(from.AsString())
	case from.IsString():
		to.SetString(strings.TrimSpace(from.AsString()))
	default:
		return "a string"
	}
	return ""
}

func (m Meta) child(name string) Meta {
	return Meta{Path: strings.TrimPrefix(m.Path+"."+name, "."), Mark: m.Mark}
}

func describe(value property.Value) string {
	switch {
	case value.IsString():
		return strconv.Quote(value.AsString())
	case value.IsNumber():
		return strconv.FormatFloat(value.AsNumber(), 'f', -1, 64)
	case value.IsBool():
		return strconv.FormatBool(value.AsBool())
	case value.IsArray():
		return "a list"
	default:
		return "an object"
	}
}
