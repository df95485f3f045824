// Package zonefile reads and writes the part of BIND's format (RFC 1035) that Hetzner documents.
// It leaves names and values as they are written.
package zonefile

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

// File is a zone file.
type File struct {
	Origin  string
	TTL     *int
	Records []Record
}

// Record is one resource record.
type Record struct {
	Name, Type     string
	TTL            *int
	Value, Comment string
}

// String needs an origin and a TTL.
func (f File) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "$ORIGIN\t%s\n$TTL\t%d\n\n", f.Origin, *f.TTL)
	for _, r := range f.Records {
		text.WriteString(r.Name)
		if r.TTL != nil {
			fmt.Fprintf(&text, "\t%d", *r.TTL)
		}
		fmt.Fprintf(&text, "\tIN\t%s\t%s", r.Type, r.Value)
		if r.Comment != "" {
			text.WriteString(" ; " + strings.Join(strings.Fields(r.Comment), " "))
		}
		text.WriteString("\n")
	}
	return text.String()
}

// entry is a directive or a record, which parentheses can spread over several lines.
type entry struct {
	words    []string
	comment  string
	indented bool // It has the name of the record before it.
	depth    int  // Of open parentheses.
}

// token is a comment, a parenthesis, a word with any quoted parts, or a quote that is not closed.
var token = regexp.MustCompile(`;.*|[()]|(?:"(?:\\.|[^"\\])*"|\\.|[^\s;()"])+|"`)

// Parse reports the first mistake, with its line.
func Parse(text string) (File, error) {
	var f File
	var e entry
	for i, line := range strings.Split(text, "\n") {
		if e.depth == 0 {
			e = entry{indented: strings.IndexFunc(line, unicode.IsSpace) == 0}
		}
		err := e.scan(line)
		if err == nil && e.depth == 0 && len(e.words) > 0 {
			err = f.add(e)
		}
		if err != nil {
			return File{}, fmt.Errorf("line %d: %w", i+1, err)
		}
	}
	if e.depth > 0 {
		return File{}, errors.New("a parenthesis is not closed")
	}
	return f, nil
}

func (e *entry) scan(line string) error {
	for _, word := range token.FindAllString(line, -1) {
		switch {
		case word == `"`:
			return errors.New("a quote is not closed")
		case word == "(":
			e.depth++
		case word == ")":
			if e.depth--; e.depth < 0 {
				return errors.New("a parenthesis was not opened")
			}
		case word[0] == ';':
			e.comment = strings.TrimSpace(word[1:])
		default:
			e.words = append(e.words, word)
		}
	}
	return nil
}

func (f *File) add(e entry) error {
	switch keyword := e.words[0]; {
	case keyword == "$ORIGIN" && len(e.words) == 2 && f.Origin == "":
		f.Origin = e.words[1]
	case keyword == "$TTL" && len(e.words) == 2:
		ttl, err := strconv.Atoi(e.words[1])
		if err != nil {
			return fmt.Errorf("$TTL must be a number of seconds, not %s", e.words[1])
		}
		f.TTL = &ttl
	case keyword[0] == '$':
		return fmt.Errorf("%s is not allowed: only one $ORIGIN and $TTL are, each with one value", strings.Join(e.words, " "))
	default:
		return f.addRecord(e)
	}
	return nil
}

func (f *File) addRecord(e entry) error {
	r, words := Record{Comment: e.comment}, e.words
	switch {
	case !e.indented:
		r.Name, words = words[0], words[1:]
	case len(f.Records) == 0:
		return errors.New("the first record needs a name at the start of its line")
	default:
		r.Name = f.Records[len(f.Records)-1].Name
	}

	// The TTL and the class are optional, and come in either order.
	for ; len(words) > 0; words = words[1:] {
		if ttl, err := strconv.Atoi(words[0]); err == nil {
			r.TTL = &ttl
		} else if !strings.EqualFold(words[0], "IN") {
			break
		}
	}
	if len(words) < 2 {
		return errors.New("a record needs a type and a value")
	}
	r.Type, r.Value = strings.ToUpper(words[0]), strings.Join(words[1:], " ")
	f.Records = append(f.Records, r)
	return nil
}
