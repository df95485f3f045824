package stack

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/common/env"
	"github.com/pulumi/pulumi/sdk/v3/go/common/providers"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/plugin"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	"github.com/pulumi/pulumi/sdk/v3/go/common/util/rpcutil"
	"github.com/pulumi/pulumi/sdk/v3/go/property"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
)

// A Reader reads the state once for all components of a run.
type Reader struct {
	reading sync.Mutex
	state   State
}

// HasRead reports whether a component of this run has read the state, which shows that there is one.
func (r *Reader) HasRead() bool {
	r.reading.Lock()
	defer r.reading.Unlock()
	return r.state != nil
}

// Read returns the stack's state. The stack must have a checkpoint: see [HasCheckpoint].
func (r *Reader) Read(ctx *pulumi.Context, monitorAddress string) (State, error) {
	r.reading.Lock()
	defer r.reading.Unlock()
	if r.state != nil {
		return r.state, nil
	}
	reply, err := askForState(ctx.Context(), monitorAddress, ctx.Organization()+"/"+ctx.Project()+"/"+ctx.Stack())
	if err != nil {
		return nil, err
	}
	state, entries := State{}, fields(reply["outputs"])
	for _, urn := range slices.Sorted(maps.Keys(entries)) {
		if pkg := resource.URN(urn).Type().Package(); pkg != "hcloud" && pkg != "hcloudx" {
			continue
		}
		stored := fields(entries[urn])["outputs"].GetStructValue()
		outputs, err := plugin.UnmarshalProperties(stored, plugin.MarshalOptions{KeepSecrets: true})
		if err != nil {
			return nil, fmt.Errorf("reading the state of %s: %w", urn, err)
		}
		entry, _ := input.Decode[Resource](resource.FromResourcePropertyMap(outputs))
		entry.URN, entry.Outputs = resource.URN(urn), resource.FromResourcePropertyMap(outputs)
		state = append(state, entry)
	}
	r.state = state
	return state, nil
}

// askForState gets the outputs of every resource in the stack. It retries, because a file backend cannot be read while
// the engine writes a checkpoint to it.
func askForState(ctx context.Context, monitorAddress, stackName string) (map[string]*structpb.Value, error) {
	const function, firstPause, longestPause = "readStackResourceOutputs", 50 * time.Millisecond, 2 * time.Second
	for pause := firstPause; ; pause *= 2 {
		reply, err := invoke(ctx, monitorAddress, function, "stackName", stackName)
		switch {
		case err == nil:
			return reply, nil
		case strings.Contains(err.Error(), "unrecognized function name"):
			return nil, fmt.Errorf("this version of Pulumi lacks the function %s, by which hcloudx learns what the "+
				"stack's state holds: upgrade hcloudx, or go back to the version of Pulumi that you used before",
				function)
		case pause > longestPause || ctx.Err() != nil:
			return nil, fmt.Errorf("asking Pulumi what the stack's state holds: %w. "+
				"Check that the backend can be read, and run again", err)
		}
		time.Sleep(pause)
	}
}

// OutputsOf returns the ID and the outputs of a resource that this run has registered. The ID is empty if it is not
// known yet.
func OutputsOf(
	ctx context.Context, monitorAddress string, urn resource.URN,
) (id string, outputs property.Map, err error) {
	found, err := invoke(ctx, monitorAddress, "getResource", "urn", string(urn))
	if err != nil {
		return "", outputs, fmt.Errorf("asking Pulumi for the outputs of %s: %w", urn, err)
	}
	options := plugin.MarshalOptions{KeepSecrets: true, KeepUnknowns: true}
	properties, err := plugin.UnmarshalProperties(found["state"].GetStructValue(), options)
	id = strings.TrimPrefix(found["id"].GetStringValue(), plugin.UnknownStringValue)
	return id, resource.FromResourcePropertyMap(properties), err
}

// HasCheckpoint reports whether the stack is known to have a stored state. A self-managed backend has none before the
// first update, and the engine crashes if it is asked to read it then. So a preview on such a backend looks for
// evidence of an earlier update: a stack output, or a known ID in providerIDs or on the provider of one of resources.
func HasCheckpoint(
	ctx *pulumi.Context, monitorAddress string, providerIDs []resource.ID, resources []resource.URN,
) bool {
	const selfManaged = "organization" // Self-managed backends use this as the organization's name.
	if ctx.Organization() != selfManaged || !ctx.DryRun() && !env.SkipCheckpoints.Value() {
		return true
	}
	root := resource.DefaultRootStackURN(tokens.QName(ctx.Stack()), tokens.PackageName(ctx.Project()))
	for _, urn := range append([]resource.URN{root}, resources...) {
		found, _ := invoke(ctx.Context(), monitorAddress, "getResource", "urn", string(urn))
		if urn == root && len(fields(found["state"])) > 0 {
			return true
		}
		if provider, err := providers.ParseReference(found["provider"].GetStringValue()); err == nil {
			providerIDs = append(providerIDs, provider.ID())
		}
	}
	known := func(id resource.ID) bool { return id != "" && id != plugin.UnknownStringValue }
	return ctx.DryRun() && slices.ContainsFunc(providerIDs, known)
}

// invoke calls one of the engine's built-in functions. It bypasses the SDK, which would also fetch every resource that
// an output refers to.
func invoke(ctx context.Context, monitorAddress, function, argument, value string) (map[string]*structpb.Value, error) {
	connection, err := grpc.NewClient(monitorAddress,
		grpc.WithTransportCredentials(insecure.NewCredentials()), rpcutil.GrpcChannelOptions())
	if err != nil {
		return nil, err
	}
	defer func() { _ = connection.Close() }()

	reply, err := pulumirpc.NewResourceMonitorClient(connection).Invoke(ctx, &pulumirpc.ResourceInvokeRequest{
		Tok:  "pulumi:pulumi:" + function,
		Args: &structpb.Struct{Fields: map[string]*structpb.Value{argument: structpb.NewStringValue(value)}},
	})
	return reply.GetReturn().GetFields(), err
}

func fields(object *structpb.Value) map[string]*structpb.Value {
	return object.GetStructValue().GetFields()
}
