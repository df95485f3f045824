// Package input turns Pulumi's property values into typed fields and back, and reports on them
// without showing secrets.
//
// When a component is constructed, each input is either known or will stay unknown for the whole run. [Decode] can
// therefore record what is unknown or secret and return plain values, so no other code needs Pulumi's Apply.
package input

// A Mark records whether a value is unknown (in a preview) or secret. Values derived from it inherit the mark.
type Mark struct{ Unknown, Secret bool }

// Join returns the mark of a value that is derived from all of marks.
func Join(marks ...Mark) Mark {
	var joined Mark
	for _, m := range marks {
		joined.Unknown = joined.Unknown || m.Unknown
		joined.Secret = joined.Secret || m.Secret
	}
	return joined
}

// A Field is one input. Its Value means nothing while it is unknown.
type Field[T any] struct {
	Value T
	Meta
}

// Meta is everything in a [Field] except its value.
type Meta struct {
	Mark
	// Set is false for an input that was left out and has no default.
	Set bool
	// Path is the input's location for messages, such as services[0].listenPort. An unset input has one too.
	Path string
}

// A List is a list whose elements may each be unknown or secret.
// A list that is unknown as a whole has one unknown element.
type List[T any] = Field[[]Field[T]]

// Of returns a field that holds value, derived from values with the given marks.
func Of[T any](value T, from ...Mark) Field[T] {
	return Field[T]{Value: value, Meta: Meta{Mark: Join(from...), Set: true}}
}

// ListOf returns a list of plain values.
func ListOf[T any](values ...T) List[T] {
	items := make([]Field[T], len(values))
	for i, value := range values {
		items[i] = Of(value)
	}
	return Of(items)
}

// Flatten returns a list's values as one field, which is unknown or secret if any of them is.
func Flatten[T any](list List[T]) Field[[]T] {
	flat := Field[[]T]{Meta: list.Meta}
	for _, item := range list.Value {
		flat.Value = append(flat.Value, item.Value)
		flat.Mark = Join(flat.Mark, item.Mark)
	}
	return flat
}

// Known reports whether the field has a value that can be used now.
func (m Meta) Known() bool { return m.Set && !m.Unknown }

// Else returns f if it is set, and otherwise fallback with f's path.
func (f Field[T]) Else(fallback Field[T]) Field[T] {
	if f.Set {
		return f
	}
	fallback.Path = f.Path
	return fallback
}

// Or returns f if it is set, and otherwise value with f's path.
func (f Field[T]) Or(value T) Field[T] { return f.Else(Of(value)) }

// field gives [Decode] and [Encode] access to a Field of any type.
type field interface{ parts() (any, *Meta) }

func (f *Field[T]) parts() (any, *Meta) { return &f.Value, &f.Meta }
