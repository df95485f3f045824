package cloud

import (
	"context"
	"time"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// CurrentServers is [Project.Servers] without the cache.
func (p *Project) CurrentServers(ctx context.Context, selector string) ([]*hcloud.Server, error) {
	p.cache.Delete(cacheKey{"servers", selector})
	return p.Servers(ctx, selector)
}

var allServerTypes = cacheKey{kind: "server types"}

// ServerTypes lists the server types, each with the locations in which it can be ordered.
func (p *Project) ServerTypes(ctx context.Context) ([]*hcloud.ServerType, error) {
	return lookup(ctx, p, allServerTypes, p.client.ServerType.All)
}

// ClearServerTypesCache makes the next [Project.ServerTypes] go to the API.
func (p *Project) ClearServerTypesCache() { p.cache.Delete(allServerTypes) }

// Image gets an image by its ID, or by its name and architecture.
func (p *Project) Image(ctx context.Context, nameOrID string, arch hcloud.Architecture) (*hcloud.Image, error) {
	get := func(ctx context.Context, nameOrID string) (*hcloud.Image, *hcloud.Response, error) {
		return p.client.Image.GetForArchitecture(ctx, nameOrID, arch)
	}
	return lookupBy(ctx, p, "image for "+string(arch), nameOrID, get)
}

// SSHKey gets one SSH key.
func (p *Project) SSHKey(ctx context.Context, nameOrID string) (*hcloud.SSHKey, error) {
	return lookupBy(ctx, p, "SSH key", nameOrID, p.client.SSHKey.Get)
}

// Firewall gets one firewall.
func (p *Project) Firewall(ctx context.Context, id int64) (*hcloud.Firewall, error) {
	return lookupBy(ctx, p, "firewall", id, p.client.Firewall.GetByID)
}

// PlacementGroup gets one placement group.
func (p *Project) PlacementGroup(ctx context.Context, id int64) (*hcloud.PlacementGroup, error) {
	return lookupBy(ctx, p, "placement group", id, p.client.PlacementGroup.GetByID)
}

// StartServer powers a server on if it is off.
func (p *Project) StartServer(ctx context.Context, id int64) error {
	return p.Retry(ctx, func() error {
		server, _, err := p.client.Server.GetByID(ctx, id)
		if server == nil || server.Status != hcloud.ServerStatusOff {
			return err
		}
		return waitFor(ctx, p.client)(p.client.Server.Poweron(ctx, server))
	})
}

// ShutDownServer asks a server's operating system to shut down. It waits until the server is off, but no longer than
// the hcloud provider does before a deletion.
func (p *Project) ShutDownServer(ctx context.Context, id int64) error {
	const patience, pause = 30 * time.Second, 3 * time.Second
	server := &hcloud.Server{ID: id}
	err := p.Retry(ctx, func() error { return waitFor(ctx, p.client)(p.client.Server.Shutdown(ctx, server)) })
	for deadline := time.Now().Add(patience); err == nil && time.Now().Before(deadline); err = Sleep(ctx, pause) {
		p.cache.Delete(cacheKey{"server", id})
		if server, err = p.Server(ctx, id); server == nil || server.Status == hcloud.ServerStatusOff {
			break
		}
	}
	return err
}

// DeleteServer deletes a server if it has the owner's label, and waits until its name is free.
func (p *Project) DeleteServer(ctx context.Context, owner string, id int64) error {
	return p.Retry(ctx, func() error {
		server, _, err := p.client.Server.GetByID(ctx, id)
		if server == nil || !spec.Owns(owner, server.Labels) {
			return err
		}
		deletion, response, err := p.client.Server.DeleteWithResult(ctx, server)
		if err != nil {
			return err
		}
		return waitFor(ctx, p.client)(deletion.Action, response, nil)
	})
}
