package provider

import (
	"cmp"
	"context"
	"fmt"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
)

// server wraps pulumi-go-provider's server, and adds to each request the providers and aliases that would otherwise be
// lost.
type server struct {
	pulumirpc.ResourceProviderServer
	// reference is the engine's provider reference for this process, <URN>::<ID>.
	reference string
}

func (s *server) Configure(ctx context.Context, req *pulumirpc.ConfigureRequest) (*pulumirpc.ConfigureResponse, error) {
	if req.GetUrn() != "" {
		s.reference = req.GetUrn() + "::" + req.GetId()
	}
	return s.ResourceProviderServer.Configure(ctx, req)
}

func (s *server) Construct(ctx context.Context, req *pulumirpc.ConstructRequest) (*pulumirpc.ConstructResponse, error) {
	if req.GetType() == echoToken {
		return echo(req), nil
	}
	if req.Providers == nil {
		req.Providers = map[string]string{}
	}
	// The internal children share the API cache and run.Claims with their component, and both live in this process. So
	// this process must serve the children, whichever version or provider the program asked for.
	if s.reference != "" {
		req.Providers[Name] = s.reference
	}
	if req.Providers[hcloudPackage] == "" && parentUnlessStack(resource.URN(req.GetParent())) != "" {
		inherited, err := s.inheritedProvider(ctx, req)
		if err != nil {
			return nil, fmt.Errorf("asking for the parent's hcloud provider: %w", err)
		}
		if inherited != "" {
			req.Providers[hcloudPackage] = inherited
		}
	}
	for _, alias := range req.GetAliases() {
		if partial := alias.GetSpec(); partial != nil {
			alias.Alias = &pulumirpc.Alias_Urn{Urn: string(aliasURN(req, partial))}
		}
	}
	return s.ResourceProviderServer.Construct(ctx, req)
}

// aliasURN expands an alias such as {name: "old"} to a URN, because pulumi-go-provider drops every other kind of alias.
func aliasURN(req *pulumirpc.ConstructRequest, alias *pulumirpc.Alias_Spec) resource.URN {
	parent := resource.URN(cmp.Or(alias.GetParentUrn(), req.GetParent()))
	if alias.GetNoParent() {
		parent = ""
	}
	return resource.CreateURN(
		cmp.Or(alias.GetName(), req.GetName()),
		cmp.Or(alias.GetType(), req.GetType()),
		parentUnlessStack(parent),
		cmp.Or(alias.GetProject(), req.GetProject()),
		cmp.Or(alias.GetStack(), req.GetStack()),
	)
}

// parentUnlessStack returns parent, or "" if it is the root stack, whose type is not part of its children's URNs.
func parentUnlessStack(parent resource.URN) resource.URN {
	if parent != "" && parent.QualifiedType() == resource.RootStackType {
		return ""
	}
	return parent
}
