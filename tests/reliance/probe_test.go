package reliance

import (
	"context"
	"errors"
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/util/rpcutil/rpcerror"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/structpb"
)

const (
	resourceType  = "probe:index:Resource"
	componentType = "probe:index:Component"
)

// What an [interceptor] can return.
var (
	errRefused = errors.New("the probe refuses")
	errHalfway = errors.New("the probe fails halfway") // The step returns its new state beside the error.
	errDrifted = errors.New("the probe sees drift")    // Diff reports a change, and no error.
)

// A call is one request of the engine, about the resource with that name.
type call struct {
	method, name      string
	inputs, oldInputs map[string]any
}

func (c call) String() string { return c.method + " " + c.name }

// An interceptor runs at the start of each call, and may hold it up or fail it.
type interceptor func(context.Context, call) error

// on fails one call, such as "Update guard".
func on(which string, err error) interceptor {
	return func(_ context.Context, c call) error {
		if c.String() == which {
			return err
		}
		return nil
	}
}

// A probe is a provider whose resources exist only in the state. A resource's ID is its name and its outputs are its
// inputs. A new "value" updates it, a new "key" deletes it and makes it again, and no other input counts as a change.
type probe struct {
	pulumirpc.UnimplementedResourceProviderServer

	// components has the [constructor] of each component, by name.
	components sync.Map

	mu        sync.Mutex
	calls     []call
	intercept interceptor
}

// reset begins a new run, and returns the calls of the last one.
func (p *probe) reset(intercept interceptor) []call {
	p.mu.Lock()
	defer p.mu.Unlock()
	calls := p.calls
	p.calls, p.intercept = nil, intercept
	return calls
}

// record notes a call when it ends, so that the order shows what the engine has waited for.
func (p *probe) record(ctx context.Context, method, urn string, inputs, oldInputs *structpb.Struct) (err error) {
	c := call{method, resource.URN(urn).Name(), inputs.AsMap(), oldInputs.AsMap()}
	p.mu.Lock()
	intercept := p.intercept
	p.mu.Unlock()
	if intercept != nil {
		err = intercept(ctx, c)
	}

	p.mu.Lock()
	defer p.mu.Unlock()
	p.calls = append(p.calls, c)
	if errors.Is(err, errHalfway) {
		state := &pulumirpc.ErrorResourceInitFailed{
			Id: c.name, Properties: inputs, Inputs: inputs, Reasons: []string{err.Error()},
		}
		return rpcerror.WithDetails(rpcerror.New(codes.Unknown, err.Error()), state)
	}
	return err
}

func (*probe) Attach(context.Context, *pulumirpc.PluginAttach) (*emptypb.Empty, error) {
	return &emptypb.Empty{}, nil
}

func (*probe) GetPluginInfo(context.Context, *emptypb.Empty) (*pulumirpc.PluginInfo, error) {
	return &pulumirpc.PluginInfo{Version: "1.0.0"}, nil
}

func (*probe) Configure(context.Context, *pulumirpc.ConfigureRequest) (*pulumirpc.ConfigureResponse, error) {
	return &pulumirpc.ConfigureResponse{AcceptSecrets: true, SupportsPreview: true}, nil
}

func (*probe) Check(_ context.Context, req *pulumirpc.CheckRequest) (*pulumirpc.CheckResponse, error) {
	return &pulumirpc.CheckResponse{Inputs: req.GetNews()}, nil
}

func (p *probe) Diff(ctx context.Context, req *pulumirpc.DiffRequest) (*pulumirpc.DiffResponse, error) {
	err := p.record(ctx, "Diff", req.GetUrn(), req.GetNews(), req.GetOldInputs())
	differs := func(input string) bool {
		return req.GetNews().GetFields()[input].GetStringValue() != req.GetOlds().GetFields()[input].GetStringValue()
	}
	switch {
	case errors.Is(err, errDrifted):
		return &pulumirpc.DiffResponse{Changes: pulumirpc.DiffResponse_DIFF_SOME}, nil
	case differs("key"):
		return &pulumirpc.DiffResponse{
			Changes: pulumirpc.DiffResponse_DIFF_SOME, Replaces: []string{"key"}, DeleteBeforeReplace: true,
		}, err
	case differs("value"):
		return &pulumirpc.DiffResponse{Changes: pulumirpc.DiffResponse_DIFF_SOME}, err
	}
	return &pulumirpc.DiffResponse{Changes: pulumirpc.DiffResponse_DIFF_NONE}, err
}

func (p *probe) Create(ctx context.Context, req *pulumirpc.CreateRequest) (*pulumirpc.CreateResponse, error) {
	err := p.record(ctx, orPreview("Create", req.GetPreview()), req.GetUrn(), req.GetProperties(), nil)
	return &pulumirpc.CreateResponse{Id: req.GetName(), Properties: req.GetProperties()}, err
}

func (p *probe) Update(ctx context.Context, req *pulumirpc.UpdateRequest) (*pulumirpc.UpdateResponse, error) {
	err := p.record(ctx, orPreview("Update", req.GetPreview()), req.GetUrn(), req.GetNews(), req.GetOldInputs())
	return &pulumirpc.UpdateResponse{Properties: req.GetNews()}, err
}

// orPreview keeps previews apart from writes. The engine asks for them in an update too, for the steps that it skips.
func orPreview(method string, preview bool) string {
	if preview {
		return "Preview" + method
	}
	return method
}

// Read finds a resource under any ID, with the value "live".
func (p *probe) Read(ctx context.Context, req *pulumirpc.ReadRequest) (*pulumirpc.ReadResponse, error) {
	live := stringStruct("value", "live")
	err := p.record(ctx, "Read", req.GetUrn(), nil, nil)
	return &pulumirpc.ReadResponse{Id: req.GetId(), Properties: live, Inputs: live}, err
}

func (p *probe) Delete(ctx context.Context, req *pulumirpc.DeleteRequest) (*emptypb.Empty, error) {
	return &emptypb.Empty{}, p.record(ctx, "Delete", req.GetUrn(), nil, req.GetOldInputs())
}

func stringStruct(key, value string) *structpb.Struct {
	return &structpb.Struct{Fields: map[string]*structpb.Value{key: structpb.NewStringValue(value)}}
}
