package simulator

import (
	"cmp"
	"net/http"

	"github.com/hetznercloud/hcloud-go/v2/hcloud/schema"
)

const (
	maxUserDataBytes = 32 << 10

	statusRunning = "running"
	statusOff     = "off"
)

var serverRoutes = []route{
	{"GET /servers", listServers},
	{"POST /servers", with(createServer)},
	{"GET /servers/*", on(pathServer, getServer)},
	{"PUT /servers/*", onWith(pathServer, updateServer)},
	{"DELETE /servers/*", on(pathServer, deleteServer)},
	{"POST /servers/*/actions/attach_to_network", onWith(pathServer, attachServer)},
	{"POST /servers/*/actions/detach_from_network", onWith(pathServer, detachServer)},
	{"POST /servers/*/actions/change_alias_ips", onWith(pathServer, changeAliasIPs)},
	{"POST /servers/*/actions/poweron", on(pathServer, switchServer("start_server", statusRunning))},
	{"POST /servers/*/actions/poweroff", on(pathServer, switchServer("stop_server", statusOff))},
	{"POST /servers/*/actions/shutdown", on(pathServer, switchServer("shutdown_server", statusOff))},
	{"POST /servers/*/actions/change_type", onWith(pathServer, changeServerType)},
	{"POST /servers/*/actions/change_protection", onWith(pathServer, protectServer)},
	{"POST /servers/*/actions/change_dns_ptr", onWith(pathServer, changeServerPointer)},
}

type server struct {
	identity
	publicNet
	Type           string         `json:"type"`
	Image          string         `json:"image"`
	Location       string         `json:"location"`
	Status         string         `json:"status"`
	Disk           int            `json:"disk"`
	Attachments    []*attachment  `json:"private_net,omitempty"`
	PlacementGroup int64          `json:"placement_group,omitempty"`
	UserData       string         `json:"user_data,omitempty"`
	Protected      bool           `json:"protected,omitempty"`
	Health         map[int]health `json:"health,omitempty"` // By listen port, or allPorts.
}

func (*server) kind() string { return "server" }

func pathServer(c *call) (*server, error) { return c.Servers.findInPath(c.args[0]) }

func listServers(c *call) (reply, error) {
	return list(c, filter(c.Servers, func(s *server) bool { return c.wants("status", s.Status) }), c.renderServer)
}

func getServer(c *call, s *server) (reply, error) { return ok(object{"server": c.renderServer(s)}) }

// serverRequest is the body of POST /servers.
type serverRequest struct {
	Name           string            `json:"name"`
	Labels         map[string]string `json:"labels"`
	Type           schema.IDOrName   `json:"server_type"`
	Image          schema.IDOrName   `json:"image"`
	Location       string            `json:"location"`
	UserData       string            `json:"user_data"`
	Start          *bool             `json:"start_after_create"`
	SSHKeys        []schema.IDOrName `json:"ssh_keys"`
	Networks       []int64           `json:"networks"`
	PlacementGroup int64             `json:"placement_group"`
	Firewalls      []any             `json:"firewalls"`
	Volumes        []any             `json:"volumes"`
	PublicNet      publicNetRequest  `json:"public_net"`
}

func createServer(c *call, in serverRequest) (reply, error) {
	if len(in.Firewalls) > 0 || len(in.Volumes) > 0 {
		return reply{}, notSimulated("firewalls and volumes")
	}
	if valueOr(in.Start, true) && len(in.Networks) == 0 && !in.PublicNet.wantsIPv4() && !in.PublicNet.wantsIPv6() {
		return reply{}, invalid("public_net", "a server cannot start without a public or private network")
	}
	s, err := c.addServer(in, mapped(in.Networks, func(id int64) attachRequest { return attachRequest{Network: id} }))
	if err != nil {
		return reply{}, err
	}
	body := object{"server": c.renderServer(s), "next_actions": []schema.Action{}, "root_password": nil}
	if len(in.SSHKeys) == 0 {
		body["root_password"] = "simulated"
	}
	return c.actCreated("create_server", referTo(s), body, func() { c.removeServer(s) })
}

func (p *project) addServer(in serverRequest, networks []attachRequest) (*server, error) {
	serverType, typeErr := serverTypes.choose(in.Type)
	image, imageErr := imagesFor(serverType).choose(in.Image)
	location, locationErr := locations.choose(idOrName(cmp.Or(in.Location, defaultLocation)))
	err := cmp.Or(
		checkServerName(in.Name), p.Servers.checkNew(in.Name, in.Labels), typeErr, imageErr, locationErr,
		checkRange("user_data", len(in.UserData), 0, maxUserDataBytes),
		p.checkSSHKeys(in.SSHKeys), p.checkPlacementGroup(in.PlacementGroup), p.checkPublicNet(in.PublicNet, location.Name),
	)
	if err != nil {
		return nil, err
	}
	s := &server{
		Type: serverType.Name, Disk: serverType.Disk, Image: *image.Name, Location: location.Name,
		Status: statusOff, UserData: in.UserData, PlacementGroup: in.PlacementGroup,
	}
	if valueOr(in.Start, true) {
		s.Status = statusRunning
	}
	for _, wanted := range networks {
		a, err := p.newServerAttachment(s, wanted)
		if err != nil {
			return nil, err
		}
		s.Attachments = append(s.Attachments, a)
	}
	s.identity = p.newIdentity(in.Name, in.Labels)
	s.publicNet = p.assignPublicNet(in.PublicNet, s.ID, s.Location)
	p.Servers.add(s)
	return s, nil
}

func checkServerName(name string) error {
	if !isHostName(name) {
		return invalid("name", "%q is not a valid host name", name)
	}
	return nil
}

func updateServer(c *call, s *server, in identityUpdate) (reply, error) {
	if err := checkServerName(valueOr(in.Name, s.Name)); err != nil {
		return reply{}, err
	}
	if err := c.Servers.update(s, in); err != nil {
		return reply{}, err
	}
	return getServer(c, s)
}

func deleteServer(c *call, s *server) (reply, error) {
	if s.Protected {
		return reply{}, protected("server")
	}
	r, err := c.act("delete_server", func() { c.removeServer(s) }, referTo(s))
	r.status = http.StatusOK // Unlike every other action.
	return r, err
}

func (p *project) removeServer(s *server) {
	for _, lb := range p.LoadBalancers {
		lb.dropTargets(func(t target) bool { return t.Server == s.ID })
	}
	p.releasePublicNet(s.publicNet)
	p.Servers.remove(s)
}

func switchServer(command, status string) func(*call, *server) (reply, error) {
	return func(c *call, s *server) (reply, error) {
		return c.act(command, func() { s.Status = status }, referTo(s))
	}
}

func changeServerType(c *call, s *server, in schema.ServerActionChangeTypeRequest) (reply, error) {
	wanted, err := serverTypes.choose(in.ServerType)
	switch {
	case err != nil:
		return reply{}, err
	case s.Status != statusOff:
		return reply{}, refuse("server_not_stopped", "the server must be off")
	case wanted.Disk < s.Disk || wanted.Architecture != serverTypes.named(s.Type).Architecture:
		return reply{}, refuse("invalid_server_type", "%s has a smaller disk or another architecture", wanted.Name)
	}
	return c.act("change_server_type", func() {
		s.Type, s.Status = wanted.Name, statusRunning
		if in.UpgradeDisk {
			s.Disk = wanted.Disk
		}
	}, referTo(s))
}

func protectServer(c *call, s *server, in schema.ServerActionChangeProtectionRequest) (reply, error) {
	wanted := valueOr(in.Delete, s.Protected)
	if wanted != valueOr(in.Rebuild, s.Protected) {
		return reply{}, invalid("rebuild", "must have the same value as delete")
	}
	return c.act("change_protection", func() { s.Protected = wanted }, referTo(s))
}

func changeServerPointer(c *call, s *server, in pointerRequest) (reply, error) {
	return c.changePointer(referTo(s), in, c.primaryIPsOf(s.publicNet)...)
}
