package cloud

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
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
	// running are the actions that have not been waited for.
	running []*hcloud.Action
}

// A Body is a request, in the API's own words.
type Body = map[string]any

// start makes every request that changes a load balancer.
func (e *Editor) start(ctx context.Context, method, path string, body Body) error {
	encoded, err := json.Marshal(body)
	if err != nil {
		return err
	}
	request, err := e.client.NewRequest(ctx, method, fmt.Sprintf("/load_balancers/%d%s", e.ID, path), bytes.NewReader(encoded))
	if err != nil {
		return err
	}
	var reply struct{ Action *schema.Action }
	if _, err = e.client.Do(request, &reply); err == nil && reply.Action != nil {
		e.running = append(e.running, hcloud.ActionFromSchema(*reply.Action))
	}
	return err
}

func (e *Editor) send(ctx context.Context, method, path string, body Body) error {
	if err := e.start(ctx, method, path, body); err != nil {
		return err
	}
	return e.Wait(ctx)
}

// Do runs one of Hetzner's load balancer actions.
func (e *Editor) Do(ctx context.Context, action string, body Body) error {
	if err := e.send(ctx, http.MethodPost, "/actions/"+action, body); err != nil {
		return fmt.Errorf("%s: %w", action, err)
	}
	return nil
}

// Wait waits for the actions that have been started.
func (e *Editor) Wait(ctx context.Context) error {
	defer func() { e.running = nil }()
	return awaitActions(ctx, e.client, e.running...)
}

// Move takes the load balancer out of its network, which drops its private targets, and attaches it unless to is the zero address.
func (e *Editor) Move(ctx context.Context, networkID int64, to netip.Addr) error {
	for _, attached := range e.PrivateNet {
		if err := e.Do(ctx, "detach_from_network", Body{"network": attached.Network.ID}); err != nil {
			return err
		}
	}
	if e.PrivateNet = nil; !to.IsValid() {
		return nil
	}
	return e.Do(ctx, "attach_to_network", Body{"network": networkID, "ip": to})
}

// StartTarget starts adding a target, beside the others if Hetzner allows that. [Editor.Wait] finishes.
func (e *Editor) StartTarget(ctx context.Context, target spec.Target) error {
	body := targetBody(target)
	if target.Kind != spec.IPTarget {
		body["use_private_ip"] = target.Private
	}
	switch err := e.start(ctx, http.MethodPost, "/actions/add_target", body); {
	case hcloud.IsError(err, hcloud.ErrorCodeLocked) && len(e.running) > 0:
		if err := e.Wait(ctx); err != nil {
			return err
		}
		return e.StartTarget(ctx, target)
	case hcloud.IsError(err, hcloud.ErrorCodeTargetAlreadyDefined, hcloud.ErrorCodeLoadBalancerNotAttachedToNetwork):
		return fmt.Errorf("%w: %w", ErrNotYet, err)
	default:
		return err
	}
}

func targetBody(target spec.Target) Body {
	switch target.Kind {
	case spec.SelectorTarget:
		return Body{"type": target.Kind, "label_selector": Body{"selector": target.Value}}
	case spec.ServerTarget:
		return Body{"type": target.Kind, "server": Body{"id": spec.ID(target.Value)}}
	default:
		return Body{"type": target.Kind, "ip": Body{"ip": target.Value}}
	}
}

// Remove takes parts off the load balancer if it has them. One of them may be the load balancer itself.
func (e *Editor) Remove(ctx context.Context, parts ...spec.Part) (err error) {
	for _, part := range spec.Parts(parts).Where(spec.PartsOf(e.LoadBalancer).Has) {
		switch part.Kind {
		case spec.LoadBalancerPart:
			err = e.send(ctx, http.MethodDelete, "", Body{})
		case spec.ServicePart:
			err = e.Do(ctx, "delete_service", Body{"listen_port": part.Port()})
		case spec.ReverseIPv4Part:
			err = e.Do(ctx, "change_dns_ptr", Body{"ip": e.PublicNet.IPv4.IP, "dns_ptr": nil})
		case spec.ReverseIPv6Part:
			err = e.Do(ctx, "change_dns_ptr", Body{"ip": e.PublicNet.IPv6.IP, "dns_ptr": nil})
		default:
			err = e.Do(ctx, "remove_target", targetBody(part.Target()))
		}
		if err != nil {
			return fmt.Errorf("removing %s: %w", part, err)
		}
	}
	return nil
}

// Set sends one of [spec.Settings].
func (e *Editor) Set(ctx context.Context, setting, value string) error {
	switch setting {
	case spec.NameSetting:
		return e.send(ctx, http.MethodPut, "", Body{"name": value})
	case spec.LabelsSetting:
		labels := spec.ParseLabels(value)
		// Hetzner replaces all labels at once.
		if uid := e.Labels[spec.ControllerLabel]; uid != "" {
			labels[spec.ControllerLabel] = uid
		}
		return e.send(ctx, http.MethodPut, "", Body{"labels": labels})
	case spec.TypeSetting:
		return e.Do(ctx, "change_type", Body{"load_balancer_type": value})
	case spec.AlgorithmSetting:
		return e.Do(ctx, "change_algorithm", Body{"type": value})
	default:
		return e.Do(ctx, "change_protection", Body{"delete": value == "true"})
	}
}
