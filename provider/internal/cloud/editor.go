package cloud

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/hetznercloud/hcloud-go/v2/hcloud/schema"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// An Editor writes to a load balancer that [Project.Edit] has just seen to have no other owner.
// Its methods wait for their actions, and leave LoadBalancer as it was read.
type Editor struct {
	*hcloud.LoadBalancer
	client *hcloud.Client
	// adding are the actions of [Editor.StartTarget].
	adding []*hcloud.Action
}

// Attach puts the load balancer into a network.
func (e *Editor) Attach(ctx context.Context, networkID int64, at netip.Addr) error {
	opts := hcloud.LoadBalancerAttachToNetworkOpts{Network: &hcloud.Network{ID: networkID}, IP: at.AsSlice()}
	return await(ctx, e.client)(e.client.LoadBalancer.AttachToNetwork(ctx, e.LoadBalancer, opts))
}

// Detach takes the load balancer out of its network, which drops its private targets.
func (e *Editor) Detach(ctx context.Context) error {
	for _, attached := range e.PrivateNet {
		opts := hcloud.LoadBalancerDetachFromNetworkOpts{Network: attached.Network}
		if err := await(ctx, e.client)(e.client.LoadBalancer.DetachFromNetwork(ctx, e.LoadBalancer, opts)); err != nil {
			return fmt.Errorf("detaching from network %d: %w", attached.Network.ID, err)
		}
	}
	e.PrivateNet = nil
	return nil
}

// SetPublicInterface switches the public interface, if it is not as wanted.
func (e *Editor) SetPublicInterface(ctx context.Context, enabled bool) error {
	if enabled == e.PublicNet.Enabled {
		return nil
	}
	write := e.client.LoadBalancer.DisablePublicInterface
	if enabled {
		write = e.client.LoadBalancer.EnablePublicInterface
	}
	if err := await(ctx, e.client)(write(ctx, e.LoadBalancer)); err != nil {
		return fmt.Errorf("switching the public interface: %w", err)
	}
	return nil
}

// StartTarget starts adding a target, beside the others if Hetzner allows that. [Editor.AwaitTargets] finishes.
func (e *Editor) StartTarget(ctx context.Context, t spec.Target) error {
	var action *hcloud.Action
	var err error
	switch client, lb := &e.client.LoadBalancer, e.LoadBalancer; t.Kind {
	case spec.SelectorTarget:
		action, _, err = client.AddLabelSelectorTarget(ctx, lb, hcloud.LoadBalancerAddLabelSelectorTargetOpts{Selector: t.Value, UsePrivateIP: &t.Private})
	case spec.ServerTarget:
		server := &hcloud.Server{ID: spec.ID(t.Value)}
		action, _, err = client.AddServerTarget(ctx, lb, hcloud.LoadBalancerAddServerTargetOpts{Server: server, UsePrivateIP: &t.Private})
	default:
		action, _, err = client.AddIPTarget(ctx, lb, hcloud.LoadBalancerAddIPTargetOpts{IP: net.ParseIP(t.Value)})
	}

	switch {
	case err == nil:
		e.adding = append(e.adding, action)
	case hcloud.IsError(err, hcloud.ErrorCodeLocked) && len(e.adding) > 0:
		if err = e.AwaitTargets(ctx); err == nil {
			return e.StartTarget(ctx, t)
		}
	case hcloud.IsError(err, hcloud.ErrorCodeTargetAlreadyDefined, hcloud.ErrorCodeLoadBalancerNotAttachedToNetwork):
		return fmt.Errorf("%w: %w", ErrNotYet, err)
	}
	return err
}

// AwaitTargets waits for the targets that have been started.
func (e *Editor) AwaitTargets(ctx context.Context) error {
	defer func() { e.adding = nil }()
	return e.client.Action.WaitFor(ctx, e.adding...)
}

// Remove takes parts off the load balancer if it has them. One of them may be the load balancer itself.
func (e *Editor) Remove(ctx context.Context, parts ...spec.Part) error {
	for _, part := range spec.Parts(parts).Where(spec.PartsOf(e.LoadBalancer).Has) {
		if err := await(ctx, e.client)(e.startRemoving(ctx, part)); err != nil {
			return fmt.Errorf("removing %s: %w", part, err)
		}
	}
	return nil
}

func (e *Editor) startRemoving(ctx context.Context, part spec.Part) (*hcloud.Action, *hcloud.Response, error) {
	switch client, lb := &e.client.LoadBalancer, e.LoadBalancer; part.Kind {
	case spec.ServicePart:
		return client.DeleteService(ctx, lb, part.Port())
	case spec.PartKind(spec.SelectorTarget):
		return client.RemoveLabelSelectorTarget(ctx, lb, part.Key)
	case spec.PartKind(spec.ServerTarget):
		return client.RemoveServerTarget(ctx, lb, &hcloud.Server{ID: spec.ID(part.Key)})
	case spec.PartKind(spec.IPTarget):
		return client.RemoveIPTarget(ctx, lb, net.ParseIP(part.Key))
	case spec.ReverseIPv4Part:
		return e.client.RDNS.ChangeDNSPtr(ctx, lb, lb.PublicNet.IPv4.IP, nil)
	case spec.ReverseIPv6Part:
		return e.client.RDNS.ChangeDNSPtr(ctx, lb, lb.PublicNet.IPv6.IP, nil)
	case spec.LoadBalancerPart:
		deleted, response, err := client.DeleteWithResult(ctx, lb)
		return deleted.Action, response, err
	default:
		return nil, nil, errors.ErrUnsupported
	}
}

// Set sends one of [spec.Settings].
func (e *Editor) Set(ctx context.Context, setting, value string) (err error) {
	switch client, lb, wait := &e.client.LoadBalancer, e.LoadBalancer, await(ctx, e.client); setting {
	case spec.NameSetting:
		_, _, err = client.Update(ctx, lb, hcloud.LoadBalancerUpdateOpts{Name: value})
	case spec.LabelsSetting:
		labels := spec.ParseLabels(value)
		// Hetzner replaces all labels at once.
		if uid := lb.Labels[spec.ControllerLabel]; uid != "" {
			labels[spec.ControllerLabel] = uid
		}
		_, _, err = client.Update(ctx, lb, hcloud.LoadBalancerUpdateOpts{Labels: labels})
	case spec.TypeSetting:
		err = wait(client.ChangeType(ctx, lb, hcloud.LoadBalancerChangeTypeOpts{LoadBalancerType: &hcloud.LoadBalancerType{Name: value}}))
	case spec.AlgorithmSetting:
		err = wait(client.ChangeAlgorithm(ctx, lb, hcloud.LoadBalancerChangeAlgorithmOpts{Type: hcloud.LoadBalancerAlgorithmType(value)}))
	case spec.ProtectionSetting:
		err = wait(client.ChangeProtection(ctx, lb, hcloud.LoadBalancerChangeProtectionOpts{Delete: new(value == "true")}))
	}
	return err
}

// EnsureService adds the service on a port if there is none. body is the service as the API takes it.
func (e *Editor) EnsureService(ctx context.Context, port int, body any) error {
	if ServiceOn(e.LoadBalancer, port) != nil {
		return nil
	}
	encoded, err := json.Marshal(body)
	if err != nil {
		return err
	}
	request, err := e.client.NewRequest(ctx, http.MethodPost, fmt.Sprintf("/load_balancers/%d/actions/add_service", e.ID), bytes.NewReader(encoded))
	if err != nil {
		return err
	}
	var reply schema.ActionGetResponse
	response, err := e.client.Do(request, &reply)
	return await(ctx, e.client)(hcloud.ActionFromSchema(reply.Action), response, err)
}

// await returns a function that takes the results of a write, and waits for its action to end.
func await(ctx context.Context, client *hcloud.Client) func(*hcloud.Action, *hcloud.Response, error) error {
	return func(action *hcloud.Action, _ *hcloud.Response, err error) error {
		if err != nil {
			return err
		}
		return client.Action.WaitFor(ctx, action)
	}
}
