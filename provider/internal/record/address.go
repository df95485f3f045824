package record

import (
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// Address is the load balancer's most recent private address. It stays in the state when the load balancer is replaced,
// so that the new one can get the same address.
type Address struct {
	IP              input.Field[string] `pulumi:"ip"`
	LoadBalancerID  input.Field[string] `pulumi:"loadBalancerId"`
	SubnetID        string              `pulumi:"subnetId"`
	PublicInterface bool                `pulumi:"publicInterface"`
	// Displaced are undeclared targets that an unfinished update removed, and that the next update must add back.
	Displaced []spec.Target `pulumi:"displaced"`
}
