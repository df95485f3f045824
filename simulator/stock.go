package simulator

import (
	"fmt"
	"slices"

	"github.com/hetznercloud/hcloud-go/v2/hcloud/schema"
)

// SellOut makes a server type unavailable in a location: no server can be created with it there, or changed to it.
// The servers that have the type already are not affected.
func (c *Cloud) SellOut(serverType, location string) {
	c.edit("SellOut", func(p *project) error { return p.sellOut(offer{serverType, location}) })
}

// Restock undoes [Cloud.SellOut].
func (c *Cloud) Restock(serverType, location string) {
	c.edit("Restock", func(p *project) error {
		restocked := offer{serverType, location}
		p.SoldOut = slices.DeleteFunc(p.SoldOut, func(o offer) bool { return o == restocked })
		return restocked.check()
	})
}

// offer is a server type in a location, both by name.
type offer struct {
	ServerType string `json:"serverType"`
	Location   string `json:"location"`
}

func (o offer) check() error {
	if _, found := currentServerTypes.lookup(schema.IDOrName{Name: o.ServerType}); !found {
		return fieldError{"serverType", fmt.Sprintf("%q is not a server type. Give a name such as cpx22", o.ServerType)}
	}
	if _, found := locations.lookup(schema.IDOrName{Name: o.Location}); !found {
		return fieldError{"location", fmt.Sprintf("%q is not a location. Give a name such as fsn1", o.Location)}
	}
	return nil
}

func (p *project) sellOut(o offer) error {
	err := o.check()
	if err == nil && p.inStock(o) {
		p.SoldOut = append(p.SoldOut, o)
	}
	return err
}

func (p *project) inStock(o offer) bool { return !slices.Contains(p.SoldOut, o) }

func (p *project) checkInStock(o offer) error {
	if !p.inStock(o) {
		return refuse("resource_unavailable", "server type %s is unavailable in %s", o.ServerType, o.Location)
	}
	return nil
}

// withStock returns a copy of a server type that shows where it is sold out.
func (p *project) withStock(t schema.ServerType) schema.ServerType {
	t.Locations = mapped(t.Locations, func(l schema.ServerTypeLocation) schema.ServerTypeLocation {
		l.Available = p.inStock(offer{t.Name, l.Name})
		return l
	})
	return t
}

// stocked is withStock for a whole catalog.
func (p *project) stocked(types catalog[schema.ServerType]) catalog[schema.ServerType] {
	types.entries = mapped(types.entries, p.withStock)
	return types
}
