package simulator

import (
	"cmp"

	"github.com/hetznercloud/hcloud-go/v2/hcloud/schema"
)

const maxServersPerGroup = 10

var placementGroupRoutes = []route{
	{"GET /placement_groups", listPlacementGroups},
	{"POST /placement_groups", with(createPlacementGroup)},
	{"GET /placement_groups/*", on(pathPlacementGroup, getPlacementGroup)},
	{"PUT /placement_groups/*", onWith(pathPlacementGroup, updatePlacementGroup)},
	{"DELETE /placement_groups/*", on(pathPlacementGroup, deletePlacementGroup)},
}

type placementGroup struct{ identity }

func (*placementGroup) kind() string { return "placement_group" }

func pathPlacementGroup(c *call) (*placementGroup, error) {
	return c.PlacementGroups.findInPath(c.args[0])
}

func (p *project) serversOf(g *placementGroup) []*server {
	return filter(p.Servers, func(s *server) bool { return s.PlacementGroup == g.ID })
}

func (p *project) renderPlacementGroup(g *placementGroup) schema.PlacementGroup {
	return schema.PlacementGroup{
		ID: g.ID, Name: g.Name, Labels: wireLabels(g.Labels), Created: g.Created,
		Type: "spread", Servers: idsOf(p.serversOf(g)),
	}
}

func listPlacementGroups(c *call) (reply, error) {
	return list(c, c.PlacementGroups, c.renderPlacementGroup)
}

func getPlacementGroup(c *call, g *placementGroup) (reply, error) {
	return ok(object{"placement_group": c.renderPlacementGroup(g)})
}

func createPlacementGroup(c *call, in schema.PlacementGroupCreateRequest) (reply, error) {
	err := cmp.Or(c.PlacementGroups.checkNew(in.Name, valueOf(in.Labels)), checkOneOf("type", in.Type, "spread"))
	if err != nil {
		return reply{}, err
	}
	g := &placementGroup{c.newIdentity(in.Name, valueOf(in.Labels))}
	c.PlacementGroups.add(g)
	return created(object{"placement_group": c.renderPlacementGroup(g)})
}

func updatePlacementGroup(c *call, g *placementGroup, in identityUpdate) (reply, error) {
	if err := c.PlacementGroups.update(g, in); err != nil {
		return reply{}, err
	}
	return getPlacementGroup(c, g)
}

func deletePlacementGroup(c *call, g *placementGroup) (reply, error) {
	for _, s := range c.serversOf(g) {
		s.PlacementGroup = 0
	}
	c.PlacementGroups.remove(g)
	return noContent()
}

func joinPlacementGroup(c *call, s *server, in schema.ServerActionAddToPlacementGroupRequest) (reply, error) {
	switch err := cmp.Or(c.PlacementGroups.checkExists(in.PlacementGroup), c.checkPlacementGroup(in.PlacementGroup)); {
	case err != nil:
		return reply{}, err
	case s.PlacementGroup != 0:
		return reply{}, refuse("already_in_placement_group", "the server is already in placement group %d", s.PlacementGroup)
	case s.Status != statusOff:
		return reply{}, errNotStopped
	}
	return c.act("add_to_placement_group", func() {
		s.PlacementGroup = in.PlacementGroup
		s.boot() // Undocumented, but Hetzner's tests expect it.
	}, referTo(s))
}

func leavePlacementGroup(c *call, s *server) (reply, error) {
	return c.act("remove_from_placement_group", func() { s.PlacementGroup = 0 }, referTo(s))
}

// checkPlacementGroup checks that a server can join the group, if it names one.
func (p *project) checkPlacementGroup(id int64) error {
	if id == 0 {
		return nil
	}
	g, err := p.PlacementGroups.find(id)
	if err == nil && len(p.serversOf(g)) >= maxServersPerGroup {
		err = overLimit("servers_per_placement_group", maxServersPerGroup)
	}
	return err
}
