package simulator

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"
	"unicode"
)

// fieldError is a problem at a path in a scene or snapshot.
type fieldError struct{ path, problem string }

func (e fieldError) Error() string { return e.path + ": " + e.problem }

// within puts the path of an entry in front of one of its errors.
func within(path string, err error) error {
	if inner, ok := errors.AsType[fieldError](err); ok {
		return fieldError{path + "." + inner.path, inner.problem}
	}
	return fmt.Errorf("%s: %w", path, err)
}

// decodeStrictly refuses unknown fields, which are usually typing errors. Its errors speak of JSON, not of Go.
func decodeStrictly(data []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(into)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("line %d: %w", 1+bytes.Count(data[:syntax.Offset], []byte("\n")), err)
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return explainMismatch(mismatch)
	}
	switch {
	case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("the JSON ends before its object is complete")
	case err != nil:
		return errors.New(strings.TrimPrefix(err.Error(), "json: "))
	case len(bytes.TrimSpace(data[decoder.InputOffset():])) > 0:
		return fmt.Errorf("unexpected data after byte %d", decoder.InputOffset())
	}
	return nil
}

func explainMismatch(mismatch *json.UnmarshalTypeError) error {
	wanted := "an object"
	switch mismatch.Type.Kind() {
	case reflect.Slice:
		wanted = "an array"
	case reflect.String:
		wanted = "a string"
	case reflect.Bool:
		wanted = "true or false"
	case reflect.Int, reflect.Int64:
		wanted = "a whole number"
	}
	problem := fmt.Sprintf("must be %s, not a JSON %s", wanted, mismatch.Value)
	// The decoder's path also holds the names of embedded Go types, which alone are capitalized.
	path := slices.DeleteFunc(strings.Split(mismatch.Field, "."), func(name string) bool {
		return name == "" || unicode.IsUpper(rune(name[0]))
	})
	if len(path) == 0 {
		return errors.New(problem)
	}
	return fieldError{strings.Join(path, "."), problem}
}
