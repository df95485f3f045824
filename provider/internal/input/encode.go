package input

import (
	"reflect"

	"github.com/pulumi/pulumi/sdk/v3/go/property"
)

// Encode is the inverse of [Decode]. It leaves out nil values and fields that are not set.
func Encode[T any](source T) property.Map {
	return encode(reflect.ValueOf(source)).AsMap()
}

// Differences returns the names of the top-level properties in which a and b differ, except for the ignored ones.
func Differences[T any](a, b T, ignored ...string) (names []string) {
	first, second := Encode(a).Delete(ignored...), Encode(b).Delete(ignored...)
	for _, side := range []property.Map{first, second} {
		for name := range side.All {
			if !first.Get(name).Equals(second.Get(name)) {
				names = appendNew(names, name)
			}
		}
	}
	return names
}

func encode(from reflect.Value) property.Value {
	addressable := reflect.New(from.Type())
	addressable.Elem().Set(from)
	switch typed := addressable.Interface().(type) {
	case field:
		return encodeField(typed)
	case *property.Map:
		return property.New(*typed)
	}

	switch from.Kind() {
	case reflect.Bool:
		return property.New(from.Bool())
	case reflect.String:
		return property.New(from.String())
	case reflect.Int, reflect.Int64:
		return property.New(float64(from.Int()))
	case reflect.Struct:
		return encodeStruct(from)
	default:
		return encodeContainer(from)
	}
}

func encodeField(f field) property.Value {
	value, meta := f.parts()
	switch {
	case !meta.Set:
		return property.Value{}
	case meta.Unknown:
		return property.New(property.Computed).WithSecret(meta.Secret)
	default:
		return encode(reflect.ValueOf(value).Elem()).WithSecret(meta.Secret)
	}
}

func encodeStruct(from reflect.Value) property.Value {
	properties := map[string]property.Value{}
	for _, structField := range reflect.VisibleFields(from.Type()) {
		if name := structField.Tag.Get("pulumi"); name != "" {
			if encoded := encode(from.FieldByIndex(structField.Index)); !encoded.IsNull() {
				properties[name] = encoded
			}
		}
	}
	return property.New(properties)
}

func encodeContainer(from reflect.Value) property.Value {
	switch {
	case from.IsNil():
		return property.Value{}
	case from.Kind() == reflect.Slice:
		items := make([]property.Value, from.Len())
		for i := range items {
			items[i] = encode(from.Index(i))
		}
		return property.New(items)
	case from.Kind() == reflect.Map:
		entries := map[string]property.Value{}
		for key, value := range from.Seq2() {
			entries[key.String()] = encode(value)
		}
		return property.New(entries)
	default:
		return encode(from.Elem())
	}
}
