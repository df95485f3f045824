package input

import (
	"fmt"
	"io"
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/pulumi/pulumi/sdk/v3/go/property"
)

const redacted = "[secret]"

// word matches the units that are redacted. It includes dots, so that an IPv4 address or a host name is one word.
var word = regexp.MustCompile(`[\pL\pN_]+(\.[\pL\pN_]+)*`)

// A Redactor hides secret inputs in messages. It works word by word and ignores case, because
// values reach messages cleaned, reordered, and as parts of names and selectors.
type Redactor struct{ secrets *sync.Map }

// NewRedactor returns a Redactor for the secrets among properties.
func NewRedactor(properties ...property.Map) Redactor {
	r := Redactor{secrets: &sync.Map{}}
	for _, each := range properties {
		r.collect(property.New(each), false)
	}
	return r
}

func (r Redactor) collect(value property.Value, secret bool) {
	secret = secret || value.Secret()
	switch {
	case value.IsArray():
		for _, item := range value.AsArray().All {
			r.collect(item, secret)
		}
	case value.IsMap():
		for _, item := range value.AsMap().All {
			r.collect(item, secret)
		}
	case secret && value.IsString():
		r.Conceal(value.AsString())
	case secret && value.IsNumber():
		r.Conceal(describe(value))
	}
}

// Conceal adds the words of text to the secrets. It is for values that are computed from secrets.
func (r Redactor) Conceal(text string) {
	for _, w := range word.FindAllString(strings.ToLower(text), -1) {
		r.secrets.Store(w, true)
	}
}

// Include adds other's current secrets to those of r.
func (r Redactor) Include(other Redactor) {
	for secret := range other.secrets.Range {
		r.secrets.Store(secret, true)
	}
}

// Redact returns text with each secret word replaced by "[secret]".
func (r Redactor) Redact(text string) string {
	if r.secrets == nil {
		return text
	}
	return word.ReplaceAllStringFunc(text, func(w string) string {
		if _, secret := r.secrets.Load(strings.ToLower(w)); secret {
			return redacted
		}
		return w
	})
}

// Sprintf is [fmt.Sprintf] with secrets hidden in the arguments. The format is left alone, or a
// secret selector such as role=worker would take the word "role" out of every sentence.
func (r Redactor) Sprintf(format string, args ...any) string {
	hidden := make([]any, len(args))
	for i, arg := range args {
		hidden[i] = redactedArg{r, arg}
	}
	return fmt.Sprintf(format, hidden...)
}

type redactedArg struct {
	redactor Redactor
	value    any
}

func (a redactedArg) Format(out fmt.State, verb rune) {
	text := fmt.Sprintf(fmt.FormatString(out, verb), a.value)
	_, _ = io.WriteString(out, shorten(a.redactor.Redact(text)))
}

// shorten keeps a value that was pasted by mistake from filling the screen.
func shorten(text string) string {
	const longest = 600
	if length := utf8.RuneCountInString(text); length > longest {
		return fmt.Sprintf("%.*s… (%d characters)", longest, text, length)
	}
	return text
}
