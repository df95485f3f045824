package reliance

import (
	"context"
	"errors"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi/provider"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
)

// A constructor is the body of a remote component. It runs inside the probe's Construct.
type constructor func(c *scope) error

// component registers a remote component, as a user's program does with those of hcloudx.
func (s *scope) component(name string, body constructor) pulumi.Resource {
	s.probe.components.Store(name, body)
	registered := &pulumi.ResourceState{}
	s.check(s.ctx.RegisterRemoteComponentResource(componentType, name, nil, registered))
	return registered
}

// Construct registers the component, and then runs its constructor. A component that has none registers nothing,
// and answers with the reference of the provider that it was given.
func (p *probe) Construct(ctx context.Context, req *pulumirpc.ConstructRequest) (*pulumirpc.ConstructResponse, error) {
	body, found := p.components.Load(req.GetName())
	if !found {
		return &pulumirpc.ConstructResponse{State: stringStruct("provider", req.GetProviders()["probe"])}, nil
	}
	return provider.Construct(ctx, req, nil, func(
		ctx *pulumi.Context, token, name string, _ provider.ConstructInputs, options pulumi.ResourceOption,
	) (*provider.ConstructResult, error) {
		self := &pulumi.ResourceState{}
		if err := ctx.RegisterComponentResource(token, name, self, options); err != nil {
			return nil, err
		}
		c := &scope{ctx: ctx, probe: p, monitorAddress: req.GetMonitorEndpoint(), parent: self}
		err := body.(constructor)(c)
		urn := c.urnOf(self)
		err = errors.Join(err, c.err, p.record(ctx.Context(), "Construct", urn, nil, nil))
		return &provider.ConstructResult{URN: self.URN()}, err
	})
}
