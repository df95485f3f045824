package input_test

import (
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/property"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
)

type pool struct {
	Name  input.Field[string]                         `pulumi:"name"`
	Nodes input.List[node]                            `pulumi:"nodes"`
	Tags  input.Field[map[string]input.Field[string]] `pulumi:"tags"`
}

type node struct {
	Port  input.Field[int]  `pulumi:"port"`
	Ready input.Field[bool] `pulumi:"ready"`
}

type (
	object = map[string]property.Value
	array  = []property.Value
)

var unknown = property.New(property.Computed)

func TestDecodeMarksEachValueWhereItIsUnknownOrSecret(t *testing.T) {
	properties := property.NewMap(object{
		"name": unknown,
		"nodes": property.New(array{
			property.New(object{"port": property.New(80.0).WithSecret(true), "ready": unknown}),
			property.New(object{"port": property.New(443.0)}),
		}),
		"tags": property.New(object{"team": property.New("red")}),
	})
	got, report := input.Decode[pool](properties)
	require.NoError(t, report.Err())

	first, second := got.Nodes.Value[0].Value, got.Nodes.Value[1].Value
	assert.Equal(t, input.Meta{Set: true, Path: "name", Mark: input.Mark{Unknown: true}}, got.Name.Meta)
	assert.Equal(t, input.Meta{Set: true, Path: "nodes[0].port", Mark: input.Mark{Secret: true}}, first.Port.Meta)
	assert.True(t, first.Ready.Unknown)
	assert.Equal(t, input.Meta{Path: "nodes[1].ready"}, second.Ready.Meta)
	assert.Equal(t, 443, second.Port.Value)
	encoded := property.New(input.Encode(got))
	assert.True(t, encoded.Equals(property.New(properties)), "encoding must give the same properties back")
}

func TestAWholeListPassesItsMarkDownToOneElement(t *testing.T) {
	got, _ := input.Decode[pool](property.NewMap(object{"nodes": unknown.WithSecret(true)}))
	require.Len(t, got.Nodes.Value, 1)
	assert.Equal(t, input.Mark{Unknown: true, Secret: true}, got.Nodes.Value[0].Value.Port.Mark)
}

func TestDecodeListsEverythingThatDoesNotFit(t *testing.T) {
	got, report := input.Decode[pool](property.NewMap(object{
		"name": property.New(4294967297.0),
		"nodes": property.New(array{
			property.New(object{"port": property.New(1.5), "redy": property.New(true)}), {}, property.New("x"),
		}),
		"tags": property.New(array{}),
	}))
	assert.Equal(t, "4294967297", got.Name.Value)
	assert.Equal(t, []string{
		"nodes[0].port: expected a whole number, but got 1.5.",
		"nodes[0].redy: there is no such input. Use one of: port, ready.",
		"nodes[1]: is null. Remove it from the list.",
		`nodes[2]: expected an object, but got "x".`,
		"tags: expected a map, but got a list.",
	}, report.Problems)
	assert.True(t, report.Malformed)
}

func TestMessagesHideSecretsInAnyOrderOrCase(t *testing.T) {
	secret := property.New("Role=Hush, tier=10.0.0.7").WithSecret(true)
	_, report := input.Decode[pool](property.NewMap(object{"name": secret}))
	report.Warn(input.Meta{Path: "name"}, "the role %q is not %s.", "tier=10.0.0.7,role=hush", "10.0.0.70")
	want := `name: the role "[secret]=[secret],[secret]=[secret]" is not 10.0.0.70.`
	assert.Equal(t, []string{want}, report.Warnings)
}
