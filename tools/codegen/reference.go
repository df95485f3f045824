package main

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
)

const referenceIntro = `<!-- Written by ` + tool + ` from the comments in provider/internal/spec. Do not edit. -->

# Reference

This page uses the names of TypeScript and YAML. Go and .NET capitalise them, and Python writes them in snake case.
Any input may be a secret or another resource's output. An empty string counts as an input that was left out. The order of
a list does not matter, and case matters only in names and labels. [The examples](../examples) show them in use.
`

// reference renders the schema as one Markdown page.
func reference(spec schema.PackageSpec) []byte {
	var p page
	p.WriteString(referenceIntro)

	var internal []string
	for _, token := range slices.Sorted(maps.Keys(spec.Resources)) {
		resource := spec.Resources[token]
		if !resource.IsComponent {
			internal = append(internal, row(code(token), resource.Description))
			continue
		}
		summary, _, _ := strings.Cut(resource.Description, "\n")
		p.section("## "+typeName(token), code(token)+". "+summary)
		p.section("### Inputs", properties("Input", resource.InputProperties, resource.RequiredInputs))
		p.section("### Outputs", properties("Output", resource.Properties, nil))
	}

	p.section("## Types")
	for _, token := range slices.Sorted(maps.Keys(spec.Types)) {
		t := spec.Types[token]
		if len(t.Enum) > 0 {
			p.section("### "+typeName(token), t.Description, values(t.Enum))
		} else {
			p.section("### "+typeName(token), t.Description, properties("Field", t.Properties, t.Required))
		}
	}

	p.section("## Internal resources", "These appear in previews and in state. The SDKs leave them out.",
		table([]string{"Type", "Purpose"}, internal))
	return p.Bytes()
}

type page struct{ bytes.Buffer }

func (p *page) section(heading string, paragraphs ...string) {
	for _, block := range append([]string{heading}, paragraphs...) {
		p.WriteString("\n" + block + "\n")
	}
}

// properties lists the required ones first.
func properties(noun string, all map[string]schema.PropertySpec, required []string) string {
	var first, rest []string
	for _, name := range slices.Sorted(maps.Keys(all)) {
		property := all[name]
		if slices.Contains(required, name) {
			first = append(first, row(code(name), typeText(property.TypeSpec), "**Required.** "+property.Description))
		} else {
			rest = append(rest, row(code(name), typeText(property.TypeSpec), property.Description))
		}
	}
	return table([]string{noun, "Type", "Meaning"}, append(first, rest...))
}

func values(enum []schema.EnumValueSpec) string {
	var rows []string
	for _, value := range enum {
		rows = append(rows, row(code(value.Value), value.Description))
	}
	return table([]string{"Value", "Meaning"}, rows)
}

func typeText(t schema.TypeSpec) string {
	switch {
	case len(t.OneOf) > 0: // A string, or the enum that lists its values.
		return typeText(t.OneOf[len(t.OneOf)-1])
	case t.Ref != "":
		name := typeName(t.Ref)
		return fmt.Sprintf("[%s](#%s)", name, strings.ToLower(name))
	case t.Items != nil:
		return "list of " + typeText(*t.Items)
	case t.AdditionalProperties != nil:
		return "map of " + typeText(*t.AdditionalProperties)
	default:
		return t.Type
	}
}

func typeName(token string) string { return token[strings.LastIndexByte(token, ':')+1:] }

func table(columns, rows []string) string {
	head := []string{row(columns...), row(slices.Repeat([]string{"---"}, len(columns))...)}
	return strings.Join(append(head, rows...), "\n")
}

func row(cells ...string) string { return "| " + strings.Join(cells, " | ") + " |" }

func code(value any) string { return fmt.Sprintf("`%v`", value) }
