package component

import (
	"fmt"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/property"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi/internals"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// anyOutputs is a resource whose outputs come as one map.
type anyOutputs struct {
	pulumi.CustomResourceState
	Outputs pulumi.MapOutput `pulumi:""`
	// Absent is an output that no resource has. In an update, the SDK makes it unknown only if the step has failed or
	// was skipped, which is the one way to notice that under --continue-on-error.
	Absent pulumi.StringOutput `pulumi:"absent"`
}

// lift turns a marked value into an output of its type.
func lift[T any](value T, mark input.Mark) pulumi.Output {
	source := pulumi.ToOutput(true)
	if mark.Unknown {
		source = pulumi.UnsafeUnknownOutput(nil)
	}
	output := pulumi.All(source).ApplyT(func([]any) T { return value })
	if mark.Secret {
		return pulumi.ToSecret(output)
	}
	return output
}

func text[T ~string](f input.Field[T]) pulumi.StringOutput {
	return lift(string(f.Value), f.Mark).(pulumi.StringOutput)
}

func texts(list input.List[string]) pulumi.StringArrayOutput {
	flat := input.Flatten(list)
	return lift(flat.Value, flat.Mark).(pulumi.StringArrayOutput)
}

func textMap(f input.Field[map[string]input.Field[string]]) pulumi.StringMapInput {
	entries := pulumi.StringMap{}
	for key, value := range f.Value {
		entries[key] = text(value)
	}
	switch {
	case f.Unknown:
		return lift(map[string]string{}, f.Mark).(pulumi.StringMapOutput)
	case f.Secret:
		return pulumi.ToSecret(entries).(pulumi.StringMapOutput)
	default:
		return entries
	}
}

func number(f input.Field[int]) pulumi.IntOutput { return lift(f.Value, f.Mark).(pulumi.IntOutput) }

func flag(f input.Field[bool]) pulumi.BoolOutput { return lift(f.Value, f.Mark).(pulumi.BoolOutput) }

// numericID converts an ID for the hcloud inputs that take numbers.
func numericID(id pulumi.StringInput) pulumi.IntOutput {
	return id.ToStringOutput().ApplyT(func(id string) int { return int(spec.ID(id)) }).(pulumi.IntOutput)
}

// await is the inverse of lift. It blocks until the resource behind output has been dealt with.
func await[T any](ctx *pulumi.Context, output pulumi.Output) (input.Field[T], error) {
	result, err := internals.UnsafeAwaitOutput(ctx.Context(), output)
	value, _ := result.Value.(T)
	return input.Of(value, input.Mark{Unknown: !result.Known, Secret: result.Secret}), err
}

// urnOf is for a resource that the engine has accepted.
func (c *component) urnOf(r pulumi.Resource) resource.URN {
	urn, _ := await[pulumi.URN](c.ctx, r.URN())
	return resource.URN(urn.Value)
}

func toInputs(properties property.Map) pulumi.Map {
	inputs := pulumi.Map{}
	for key, value := range properties.All {
		inputs[key] = toInput(value)
	}
	return inputs
}

func toInput(value property.Value) pulumi.Input {
	var converted pulumi.Input
	switch {
	case value.IsComputed():
		converted = pulumi.UnsafeUnknownOutput(nil)
	case value.IsMap():
		converted = toInputs(value.AsMap())
	case value.IsArray():
		items := pulumi.Array{}
		for _, item := range value.AsArray().All {
			items = append(items, toInput(item))
		}
		converted = items
	case value.IsString():
		converted = pulumi.String(value.AsString())
	case value.IsNumber():
		converted = pulumi.Float64(value.AsNumber())
	case value.IsBool():
		converted = pulumi.Bool(value.AsBool())
	default:
		return nil
	}
	if value.Secret() {
		return pulumi.ToSecret(converted)
	}
	return converted
}

// dependenciesOf lists the resources that any part of value comes from.
func dependenciesOf(value property.Value) []resource.URN {
	urns := slices.Clone(value.Dependencies())
	if value.IsMap() {
		for _, member := range value.AsMap().All {
			urns = append(urns, dependenciesOf(member)...)
		}
	} else if value.IsArray() {
		for _, item := range value.AsArray().All {
			urns = append(urns, dependenciesOf(item)...)
		}
	}
	slices.Sort(urns)
	return slices.Compact(urns)
}

// decode picks from a child's properties those that T has.
func decode[T any](properties resource.PropertyMap) T {
	values, _ := input.Decode[T](resource.FromResourcePropertyMap(properties))
	return values
}

// childKey is key, or a placeholder if a preview does not know that. The placeholder never reaches the state.
func childKey(key string, from input.Mark, position int) string {
	if from.Unknown {
		return fmt.Sprintf("unknown-%d", position+1)
	}
	return key
}
