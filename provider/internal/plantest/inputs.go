package plantest

import (
	"maps"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/slice"
	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// Inputs are a component's, or those of an object among them.
type Inputs = map[string]any

// Unknown is a value that a preview does not have yet.
var Unknown = resource.MakeComputed(resource.NewProperty(""))

// Secret marks a value as secret.
func Secret(value any) resource.PropertyValue {
	return resource.MakeSecret(resource.NewPropertyValue(value))
}

// Merged returns all the inputs together. A later value wins.
func Merged(all ...Inputs) Inputs {
	in := Inputs{}
	for _, more := range all {
		maps.Copy(in, more)
	}
	return in
}

// ListeningOn declares a plain service on each port.
func ListeningOn(ports ...int) []Inputs {
	return slice.Map(ports, func(port int) Inputs { return Inputs{"listenPort": port} })
}

// ManyServices declares plain services on the ports from 1001 up.
func ManyServices(count int) (services []Inputs) {
	for i := range count {
		services = append(services, Inputs{"listenPort": 1001 + i})
	}
	return services
}

// IDs returns IDs as inputs give them.
func IDs(ids ...int64) []string { return slice.Map(ids, spec.FormatID) }

// Properties returns inputs as the engine passes them. The cluster gives clusterName and subnetId unless in has others.
// A nil value leaves an input out.
func (c *Cluster) Properties(in Inputs) property.Map {
	in = Merged(Inputs{"clusterName": "prod", "subnetId": c.SubnetID}, in)
	maps.DeleteFunc(in, func(_ string, value any) bool { return value == nil })
	return resource.FromResourcePropertyMap(resource.NewPropertyMapFromMap(in))
}
