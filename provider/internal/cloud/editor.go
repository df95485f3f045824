package cloud

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// An Editor changes a load balancer whose owner [Project.Edit] has just checked. Its methods wait for their actions,
// except StartTarget. They do not update LoadBalancer, except that Move clears PrivateNet.
type Editor struct {
	*hcloud.LoadBalancer
	client *hcloud.Client
	api    *hcloud.LoadBalancerClient
	// running are the actions that have been started, and that AwaitTargets has not yet waited for.
	running []*hcloud.Action
}

// Move detaches the load balancer from its network, which makes Hetzner drop its private targets. It then attaches it
// to networkID at the address to, unless that is the zero address.
func (e *Editor) Move(ctx context.Context, networkID int64, to netip.Addr) error {
	for _, attached := range e.PrivateNet {
		from := hcloud.LoadBalancerDetachFromNetworkOpts{Network: attached.Network}
		if err := waitFor(ctx, e.client)(e.api.DetachFromNetwork(ctx, e.LoadBalancer, from)); err != nil {
			return fmt.Errorf("detaching from the network: %w", err)
		}
	}
	if e.PrivateNet = nil; !to.IsValid() {
		return nil
	}
	at := hcloud.LoadBalancerAttachToNetworkOpts{Network: &hcloud.Network{ID: networkID}, IP: to.AsSlice()}
	if err := waitFor(ctx, e.client)(e.api.AttachToNetwork(ctx, e.LoadBalancer, at)); err != nil {
		return fmt.Errorf("attaching to the network: %w", err)
	}
	return nil
}

// SetPublicInterface turns the public interface on or off, unless it is so already.
func (e *Editor) SetPublicInterface(ctx context.Context, on bool) error {
	switch {
	case on == e.PublicNet.Enabled:
		return nil
	case on:
		return waitFor(ctx, e.client)(e.api.EnablePublicInterface(ctx, e.LoadBalancer))
	default:
		return waitFor(ctx, e.client)(e.api.DisablePublicInterface(ctx, e.LoadBalancer))
	}
}

// AddService adds a service, unless its port has one.
func (e *Editor) AddService(ctx context.Context, service hcloud.LoadBalancerAddServiceOpts) error {
	if ServiceOn(e.LoadBalancer, *service.ListenPort) != nil {
		return nil
	}
	return waitFor(ctx, e.client)(e.api.AddService(ctx, e.LoadBalancer, service))
}

// StartTarget starts adding a target and does not wait, so that several can be added in parallel. If Hetzner has locked
// the load balancer for the earlier ones, it waits for those first. Call [Editor.AwaitTargets] afterwards.
func (e *Editor) StartTarget(ctx context.Context, target spec.Target) error {
	return e.start(ctx, func() (*hcloud.Action, *hcloud.Response, error) { return e.addTarget(ctx, target) })
}

// RemoveTargets takes several targets off the load balancer side by side, and skips those that it does not have.
func (e *Editor) RemoveTargets(ctx context.Context, targets spec.Parts) error {
	for _, target := range targets.Where(spec.PartsOf(e.LoadBalancer).Has) {
		err := e.start(ctx, func() (*hcloud.Action, *hcloud.Response, error) { return e.remove(ctx, target) })
		if err != nil {
			return errors.Join(fmt.Errorf("removing %s: %w", target, err), e.AwaitTargets(ctx))
		}
	}
	return e.AwaitTargets(ctx)
}

func (e *Editor) start(ctx context.Context, send func() (*hcloud.Action, *hcloud.Response, error)) error {
	switch action, _, err := send(); {
	case err == nil:
		e.running = append(e.running, action)
		return nil
	case hcloud.IsError(err, hcloud.ErrorCodeLocked) && len(e.running) > 0:
		if err := e.AwaitTargets(ctx); err != nil {
			return err
		}
		return e.start(ctx, send)
	case hcloud.IsError(err, hcloud.ErrorCodeTargetAlreadyDefined, hcloud.ErrorCodeLoadBalancerNotAttachedToNetwork):
		return fmt.Errorf("%w: %w", ErrNotYet, err)
	default:
		return err
	}
}

// AwaitTargets waits for the targets that have been started.
func (e *Editor) AwaitTargets(ctx context.Context) error {
	defer func() { e.running = nil }()
	return awaitActions(ctx, e.client, e.running...)
}

func (e *Editor) addTarget(ctx context.Context, t spec.Target) (*hcloud.Action, *hcloud.Response, error) {
	switch lb := e.LoadBalancer; t.Kind {
	case spec.SelectorTarget:
		opts := hcloud.LoadBalancerAddLabelSelectorTargetOpts{Selector: t.Value, UsePrivateIP: &t.Private}
		return e.api.AddLabelSelectorTarget(ctx, lb, opts)
	case spec.ServerTarget:
		server := &hcloud.Server{ID: spec.ID(t.Value)}
		opts := hcloud.LoadBalancerAddServerTargetOpts{Server: server, UsePrivateIP: &t.Private}
		return e.api.AddServerTarget(ctx, lb, opts)
	default:
		return e.api.AddIPTarget(ctx, lb, hcloud.LoadBalancerAddIPTargetOpts{IP: net.ParseIP(t.Value)})
	}
}

// Remove takes services and targets off the load balancer, and skips those that it does not have. The part
// [spec.TheLoadBalancer] deletes the load balancer itself.
func (e *Editor) Remove(ctx context.Context, parts ...spec.Part) error {
	for _, part := range spec.Parts(parts).Where(spec.PartsOf(e.LoadBalancer).Has) {
		if err := e.AwaitTargets(ctx); err != nil {
			return err
		}
		if err := waitFor(ctx, e.client)(e.remove(ctx, part)); err != nil {
			return fmt.Errorf("removing %s: %w", part, err)
		}
	}
	return nil
}

func (e *Editor) remove(ctx context.Context, part spec.Part) (*hcloud.Action, *hcloud.Response, error) {
	switch lb := e.LoadBalancer; {
	case part == spec.TheLoadBalancer:
		deletion, response, err := e.api.DeleteWithResult(ctx, lb)
		return deletion.Action, response, err
	case part.IsService():
		return e.api.DeleteService(ctx, lb, part.Port())
	case part.Target().Kind == spec.SelectorTarget:
		return e.api.RemoveLabelSelectorTarget(ctx, lb, part.Key)
	case part.Target().Kind == spec.ServerTarget:
		return e.api.RemoveServerTarget(ctx, lb, &hcloud.Server{ID: spec.ID(part.Key)})
	default:
		return e.api.RemoveIPTarget(ctx, lb, net.ParseIP(part.Key))
	}
}

// Set changes one of the [spec.Settings].
func (e *Editor) Set(ctx context.Context, setting, value string) (err error) {
	switch lb, wait := e.LoadBalancer, waitFor(ctx, e.client); setting {
	case spec.NameSetting:
		_, _, err = e.api.Update(ctx, lb, hcloud.LoadBalancerUpdateOpts{Name: value})
	case spec.LabelsSetting:
		labels := spec.ParseLabels(value)
		// An update replaces all labels, so send the cloud controller's label too.
		if uid := e.Labels[spec.ControllerLabel]; uid != "" {
			labels[spec.ControllerLabel] = uid
		}
		_, _, err = e.api.Update(ctx, lb, hcloud.LoadBalancerUpdateOpts{Labels: labels})
	case spec.TypeSetting:
		opts := hcloud.LoadBalancerChangeTypeOpts{LoadBalancerType: &hcloud.LoadBalancerType{Name: value}}
		err = wait(e.api.ChangeType(ctx, lb, opts))
	case spec.AlgorithmSetting:
		opts := hcloud.LoadBalancerChangeAlgorithmOpts{Type: hcloud.LoadBalancerAlgorithmType(value)}
		err = wait(e.api.ChangeAlgorithm(ctx, lb, opts))
	default:
		opts := hcloud.LoadBalancerChangeProtectionOpts{Delete: new(value == "true")}
		err = wait(e.api.ChangeProtection(ctx, lb, opts))
	}
	return err
}
