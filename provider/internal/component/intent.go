package component

import (
	"fmt"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/intent"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/record"
)

// intend registers an intent, and returns the option that puts the child that it announces after it.
func (b *builder) intend(key string, what intent.Inputs) (pulumi.ResourceOption, error) {
	if b.memory.Format < record.WithIntents {
		return pulumi.Composite(), nil
	}
	what.Owner = b.owner()
	name := fmt.Sprintf("%s-intent-%s-%s", b.name, strings.ToLower(string(what.Kind)), key)
	child := &pulumi.CustomResourceState{}
	return after(child), b.add(child, b.ctx.RegisterResource(intent.Token, name, b.withConnection(input.Encode(what)), child, b.options()))
}

// keyOf stands for values in a child's name.
func keyOf(values ...input.Field[string]) string {
	flat := input.Flatten(input.Of(values))
	if flat.Unknown {
		return placeholder(0)
	}
	return digest(strings.Join(flat.Value, ","))
}
