package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	"github.com/pulumi/pulumi/sdk/v3/go/common/slice"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider"
)

var primitives = map[string]string{"string": "string", "int": "integer", "bool": "boolean"}

var subject = regexp.MustCompile(`^\w+ (is|are) .`)

// A source is the Go declarations that the schema is read from, comments and all.
type source struct {
	docs    map[string]string
	structs map[string]*ast.StructType
	enums   map[string][]schema.EnumValueSpec
	// types collects the named types that have been referred to.
	types map[string]schema.ComplexTypeSpec
}

func parseSource(dir string) *source {
	s := &source{
		docs:    map[string]string{},
		structs: map[string]*ast.StructType{},
		enums:   map[string][]schema.EnumValueSpec{},
		types:   map[string]schema.ComplexTypeSpec{},
	}
	for _, name := range []string{"args.go", "enums.go", "outputs.go", "gate.go", "node.go", "pool.go"} {
		file := must(parser.ParseFile(token.NewFileSet(), filepath.Join(dir, name), nil, parser.ParseComments))
		for _, declaration := range file.Decls {
			if general, ok := declaration.(*ast.GenDecl); ok {
				s.note(general)
			}
		}
	}
	return s
}

func (s *source) note(declaration *ast.GenDecl) {
	for _, spec := range declaration.Specs {
		switch spec := spec.(type) {
		case *ast.TypeSpec:
			s.docs[spec.Name.Name] = withoutSubject(prose(declaration.Doc))
			s.structs[spec.Name.Name], _ = spec.Type.(*ast.StructType)
		case *ast.ValueSpec:
			if spec.Type == nil {
				continue // It is a limit, and no enum's value.
			}
			enum, value := spec.Type.(*ast.Ident).Name, strings.Trim(spec.Values[0].(*ast.BasicLit).Value, `"`)
			s.enums[enum] = append(s.enums[enum], schema.EnumValueSpec{Name: spec.Names[0].Name, Value: value, Description: prose(spec.Comment)})
		}
	}
}

// fields leaves out those that a component adds for its own child.
func (s *source) fields(name string) []*ast.Field {
	return slices.DeleteFunc(slices.Clone(s.structs[name].Fields.List), func(field *ast.Field) bool { return tagOf(field).Get("internal") != "" })
}

// pool has the inputs of a ClusterLoadBalancer but for those that their tag rules out, and no sentence that mentions one of those.
func (s *source) pool(description string) schema.ResourceSpec {
	fields, lacking := s.fields("PoolArgs"), []string{}
	for _, field := range s.fields("Args") {
		if tagOf(field).Get("pool") == "no" {
			lacking = append(lacking, tagOf(field).Get("pulumi"))
		} else {
			fields = append(fields, field)
		}
	}
	pool := s.component(description, "PoolOutputs", fields)
	mention := regexp.MustCompile(" [^.]*`(" + strings.Join(lacking, "|") + ")`[^.]*\\.")
	for name, input := range pool.InputProperties {
		input.Description = mention.ReplaceAllString(input.Description, "")
		pool.InputProperties[name] = input
	}
	return pool
}

func (s *source) component(description, outputsName string, inputFields []*ast.Field) schema.ResourceSpec {
	inputs, outputs := s.object("", inputFields), s.object(description, s.fields(outputsName))
	outputs.Required = slice.Map(s.fields(outputsName), func(field *ast.Field) string { return tagOf(field).Get("pulumi") })
	return schema.ResourceSpec{IsComponent: true, ObjectTypeSpec: outputs, InputProperties: inputs.Properties, RequiredInputs: inputs.Required}
}

func (s *source) object(description string, fields []*ast.Field) schema.ObjectTypeSpec {
	object := schema.ObjectTypeSpec{Type: "object", Description: description, Properties: map[string]schema.PropertySpec{}}
	for _, field := range fields {
		tag := tagOf(field)
		property := schema.PropertySpec{TypeSpec: s.typeOf(field.Type), Description: prose(field.Doc) + s.choices(field.Type)}
		// SDKs send a schema default as if the user had set it, and editors do not show it.
		if text, ok := tag.Lookup("default"); ok {
			property.Default = text
			if flag, err := strconv.ParseBool(text); err == nil {
				property.Default = flag
			} else {
				text = "`" + text + "`"
			}
			property.Description += " Defaults to " + text + "."
		}
		if tag.Get("required") != "" {
			object.Required = append(object.Required, tag.Get("pulumi"))
		}
		object.Properties[tag.Get("pulumi")] = property
	}
	return object
}

// choices is a sentence that lists an enum field's values, since an editor sees only a string. It is empty for other fields.
func (s *source) choices(fieldType ast.Expr) string {
	name, ok := fieldType.(*ast.IndexExpr).Index.(*ast.Ident)
	if !ok || s.enums[name.Name] == nil {
		return ""
	}
	values := slice.Map(s.enums[name.Name], func(v schema.EnumValueSpec) string { return fmt.Sprintf("`%s`", v.Value) })
	return " One of " + strings.Join(values, ", ") + "."
}

func (s *source) typeOf(expression ast.Expr) schema.TypeSpec {
	switch t := expression.(type) {
	case *ast.IndexExpr:
		if t.X.(*ast.SelectorExpr).Sel.Name == "List" {
			return s.typeOf(&ast.ArrayType{Elt: t.Index})
		}
		return s.typeOf(t.Index)
	case *ast.ArrayType:
		return schema.TypeSpec{Type: "array", Items: new(s.typeOf(t.Elt))}
	case *ast.MapType:
		return schema.TypeSpec{Type: "object", AdditionalProperties: new(s.typeOf(t.Value))}
	default:
		return s.named(expression.(*ast.Ident).Name)
	}
}

func (s *source) named(name string) schema.TypeSpec {
	if primitive, ok := primitives[name]; ok {
		return schema.TypeSpec{Type: primitive}
	}
	token := provider.Name + ":index:" + strings.Replace(name, "HTTP", "Http", 1)
	reference := schema.TypeSpec{Ref: "#/types/" + token}
	if s.structs[name] != nil {
		s.types[token] = schema.ComplexTypeSpec{ObjectTypeSpec: s.object(s.docs[name], s.fields(name))}
		return reference
	}
	s.types[token] = schema.ComplexTypeSpec{ObjectTypeSpec: schema.ObjectTypeSpec{Type: "string", Description: s.docs[name]}, Enum: s.enums[name]}
	// Any string is let through, so that a value from configuration needs no cast and may be typed loosely.
	return schema.TypeSpec{Type: "string", OneOf: []schema.TypeSpec{{Type: "string"}, reference}}
}

func tagOf(field *ast.Field) reflect.StructTag {
	return reflect.StructTag(strings.Trim(field.Tag.Value, "`"))
}

func prose(comment *ast.CommentGroup) string {
	return strings.Join(strings.Fields(comment.Text()), " ")
}

// withoutSubject turns "Service is a port" into "A port", since each language has its own name for the type.
func withoutSubject(doc string) string {
	return subject.ReplaceAllStringFunc(doc, func(opening string) string { return strings.ToUpper(opening[len(opening)-1:]) })
}
