package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"reflect"
	"regexp"
	"strconv"
	"strings"

	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	"github.com/pulumi/pulumi/sdk/v3/go/common/slice"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider"
)

var primitives = map[string]string{"string": "string", "int": "integer", "bool": "boolean", "Verbatim": "string"}

var subject = regexp.MustCompile(`^\w+ (is|are) .`)

// A source holds the Go declarations and comments that the schema is generated from.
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
	for _, name := range []string{"args.go", "enums.go", "outputs.go", "gate.go", "node.go", "pool.go", "group.go"} {
		file := must(parser.ParseFile(token.NewFileSet(), filepath.Join(dir, name), nil, parser.ParseComments))
		for _, declaration := range file.Decls {
			if general, ok := declaration.(*ast.GenDecl); ok {
				s.collect(general)
			}
		}
	}
	return s
}

func (s *source) collect(declaration *ast.GenDecl) {
	for _, spec := range declaration.Specs {
		switch spec := spec.(type) {
		case *ast.TypeSpec:
			s.docs[spec.Name.Name] = withoutSubject(prose(declaration.Doc))
			s.structs[spec.Name.Name], _ = spec.Type.(*ast.StructType)
		case *ast.ValueSpec:
			if spec.Type == nil {
				continue // An untyped constant, such as maxLocations, is not an enum value.
			}
			enum, value := spec.Type.(*ast.Ident).Name, strings.Trim(spec.Values[0].(*ast.BasicLit).Value, `"`)
			s.enums[enum] = append(s.enums[enum], schema.EnumValueSpec{
				Name: spec.Names[0].Name, Value: value, Description: prose(spec.Comment),
			})
		}
	}
}

// fields returns a struct's fields, with those of the structs that it embeds. It leaves out the fields tagged internal,
// which a component sets for its child resource.
func (s *source) fields(name string) (fields []*ast.Field) {
	for _, field := range s.structs[name].Fields.List {
		if len(field.Names) == 0 {
			fields = append(fields, s.fields(field.Type.(*ast.Ident).Name)...)
		} else if tagOf(field).Get("internal") == "" {
			fields = append(fields, field)
		}
	}
	return fields
}

// pool describes ClusterLoadBalancerPool. It has the inputs of a ClusterLoadBalancer except those tagged pool:"no".
// Sentences that mention one of those are removed from the other inputs' descriptions.
func (s *source) pool(description string) schema.ResourceSpec {
	fields, omitted := s.fields("PoolArgs"), []string{}
	for _, field := range s.fields("Args") {
		if tagOf(field).Get("pool") == "no" {
			omitted = append(omitted, tagOf(field).Get("pulumi"))
		} else {
			fields = append(fields, field)
		}
	}
	pool := s.component(description, "PoolOutputs", fields)
	mention := regexp.MustCompile(" [^.]*`(" + strings.Join(omitted, "|") + ")`[^.]*\\.")
	for name, input := range pool.InputProperties {
		input.Description = mention.ReplaceAllString(input.Description, "")
		pool.InputProperties[name] = input
	}
	return pool
}

func (s *source) component(description, outputsName string, inputFields []*ast.Field) schema.ResourceSpec {
	inputs, outputs := s.object("", inputFields), s.object(description, s.fields(outputsName))
	pulumiName := func(field *ast.Field) string { return tagOf(field).Get("pulumi") }
	outputs.Required = slice.Map(s.fields(outputsName), pulumiName)
	return schema.ResourceSpec{
		IsComponent: true, ObjectTypeSpec: outputs, InputProperties: inputs.Properties, RequiredInputs: inputs.Required,
	}
}

func (s *source) object(description string, fields []*ast.Field) schema.ObjectTypeSpec {
	object := schema.ObjectTypeSpec{
		Type: "object", Description: description, Properties: map[string]schema.PropertySpec{},
	}
	for _, field := range fields {
		tag := tagOf(field)
		property := schema.PropertySpec{
			TypeSpec: s.typeOf(field.Type), Description: prose(field.Doc) + s.choices(field.Type),
		}
		// Editors do not show a schema default, so the description repeats it. SDKs send such a default as if the user
		// had set it, so only an input whose default never varies may have this tag.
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

// choices returns a sentence that lists an enum field's values, since an editor shows the field only as a string. It
// returns "" for other fields.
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
	case *ast.SelectorExpr:
		return s.named(t.Sel.Name)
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
	s.types[token] = schema.ComplexTypeSpec{
		ObjectTypeSpec: schema.ObjectTypeSpec{Type: "string", Description: s.docs[name]}, Enum: s.enums[name],
	}
	// Accept any string too, so that a value from configuration needs no cast and may differ in case or separators.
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
	return subject.ReplaceAllStringFunc(doc, func(opening string) string {
		return strings.ToUpper(opening[len(opening)-1:])
	})
}
