package simulator

import (
	"cmp"
	"net/http"
	"slices"
	"time"

	"github.com/hetznercloud/hcloud-go/v2/hcloud/schema"
)

const (
	maxUserDataBytes = 32 << 10
	rootPassword     = "simulated"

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
	{"POST /servers/*/actions/poweron", on(pathServer, startServer("start_server"))},
	{"POST /servers/*/actions/reset", on(pathServer, startServer("reset_server"))},
	{"POST /servers/*/actions/poweroff", on(pathServer, stopServer("stop_server"))},
	{"POST /servers/*/actions/shutdown", on(pathServer, stopServer("shutdown_server"))},
	{"POST /servers/*/actions/reboot", on(pathServer, rebootServer)},
	{"POST /servers/*/actions/rebuild", onWith(pathServer, rebuildServer)},
	{"POST /servers/*/actions/enable_rescue", onWith(pathServer, enableRescue)},
	{"POST /servers/*/actions/disable_rescue", on(pathServer, disableRescue)},
	{"POST /servers/*/actions/attach_iso", onWith(pathServer, attachISO)},
	{"POST /servers/*/actions/detach_iso", on(pathServer, detachISO)},
	{"POST /servers/*/actions/enable_backup", on(pathServer, enableBackups)},
	{"POST /servers/*/actions/disable_backup", on(pathServer, disableBackups)},
	{"POST /servers/*/actions/create_image", onWith(pathServer, createImage)},
	{"POST /servers/*/actions/add_to_placement_group", onWith(pathServer, joinPlacementGroup)},
	{"POST /servers/*/actions/remove_from_placement_group", on(pathServer, leavePlacementGroup)},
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
	BackupWindow   string         `json:"backup_window,omitempty"` // Empty without backups.
	ISO            string         `json:"iso,omitempty"`
	Rescue         bool           `json:"rescue_enabled,omitempty"`
	Protected      bool           `json:"protected,omitempty"`
	Health         map[int]health `json:"health,omitempty"` // By listen port, or allPorts.

	// startedAt is zero for a server of a scene or a snapshot, which has booted long ago.
	startedAt time.Time
}

func (*server) kind() string { return "server" }

func pathServer(c *call) (*server, error) { return c.Servers.findInPath(c.args[0]) }

// locationOrServer places a new resource: in the location that a field names, or else in that of its server.
// The server is nil if its ID is zero.
func (p *project) locationOrServer(field string, wanted schema.IDOrName, serverID int64) (location string, s *server, err error) {
	if serverID != 0 {
		if s, err = p.Servers.find(serverID); err != nil {
			return "", nil, err
		}
		if wanted == (schema.IDOrName{}) {
			return s.Location, s, nil
		}
	}
	place, found := locations.lookup(wanted)
	if !found {
		return "", nil, invalid(field, "must be a known location unless a server is given, not %s", mustMarshal(wanted))
	}
	return place.Name, s, nil
}

// withServer lists what an action involves: a resource, and its server if it has one.
func (p *project) withServer(r reference, serverID int64) []reference {
	if s := p.Servers.get(serverID); s != nil {
		return []reference{r, referTo(s)}
	}
	return []reference{r}
}

func listServers(c *call) (reply, error) {
	return list(c, filter(c.Servers, func(s *server) bool { return c.wants("status", s.Status) }), c.renderServer)
}

func getServer(c *call, s *server) (reply, error) { return ok(object{"server": c.renderServer(s)}) }

// serverRequest is the body of POST /servers.
type serverRequest struct {
	Name           string                         `json:"name"`
	Labels         map[string]string              `json:"labels"`
	Type           schema.IDOrName                `json:"server_type"`
	Image          schema.IDOrName                `json:"image"`
	Location       string                         `json:"location"`
	UserData       string                         `json:"user_data"`
	Start          *bool                          `json:"start_after_create"`
	SSHKeys        []schema.IDOrName              `json:"ssh_keys"`
	Networks       []int64                        `json:"networks"`
	PlacementGroup int64                          `json:"placement_group"`
	Firewalls      []schema.ServerCreateFirewalls `json:"firewalls"`
	Volumes        []int64                        `json:"volumes"`
	PublicNet      publicNetRequest               `json:"public_net"`
}

// firewallIDs lists each once.
func (in serverRequest) firewallIDs() []int64 {
	ids := mapped(in.Firewalls, func(f schema.ServerCreateFirewalls) int64 { return f.Firewall })
	slices.Sort(ids)
	return slices.Compact(ids)
}

func createServer(c *call, in serverRequest) (reply, error) {
	if valueOr(in.Start, true) && len(in.Networks) == 0 && !in.PublicNet.wantsAny() {
		return reply{}, errNoInterface
	}
	s, err := c.addServer(in, mapped(in.Networks, func(id int64) attachRequest { return attachRequest{Network: id} }))
	if err != nil {
		return reply{}, err
	}
	s.startedAt = time.Now()
	body := object{"server": c.renderServer(s), "next_actions": []schema.Action{}, "root_password": nil}
	if len(in.SSHKeys) == 0 {
		body["root_password"] = rootPassword
	}
	return c.actCreated("create_server", referTo(s), body, func() { c.removeServer(s) })
}

func (p *project) addServer(in serverRequest, networks []attachRequest) (*server, error) {
	serverType, typeErr := currentServerTypes.choose(in.Type)
	image, imageErr := p.chooseImage(in.Image, serverType, serverType.Disk)
	location, locationErr := locations.choose(idOrName(cmp.Or(in.Location, defaultLocation)))
	firewalls, firewallsErr := p.Firewalls.findAll(in.firewallIDs())
	volumes, volumesErr := p.Volumes.findAll(in.Volumes)
	err := cmp.Or(
		checkServerName(in.Name), p.Servers.checkNew(in.Name, in.Labels), typeErr, imageErr, locationErr, checkUserData(in.UserData),
		p.checkSSHKeys(in.SSHKeys), p.checkPlacementGroup(in.PlacementGroup), p.checkPublicNet(in.PublicNet, location.Name),
		firewallsErr, checkFirewallsFit(in.PublicNet.wantsAny(), len(firewalls)), volumesErr, checkVolumesFit(location.Name, 0, volumes...),
		p.checkInStock(offer{serverType.Name, location.Name}),
	)
	if err != nil {
		return nil, err
	}
	s := &server{
		Type: serverType.Name, Disk: serverType.Disk, Image: image, Location: location.Name,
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
	for _, f := range firewalls {
		f.Scopes = append(f.Scopes, firewallScope{Server: s.ID})
	}
	for _, v := range volumes {
		v.Server = s.ID
	}
	return s, nil
}

func checkUserData(data string) error { return checkRange("user_data", len(data), 0, maxUserDataBytes) }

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
	for _, f := range p.Firewalls {
		f.Scopes = slices.DeleteFunc(f.Scopes, firewallScope{Server: s.ID}.is)
	}
	for _, v := range p.volumesOf(s) {
		v.Server = 0
	}
	for _, ip := range p.floatingIPsOf(s) {
		ip.Server = 0
	}
	p.trimBackups(s, 0)
	p.releasePublicNet(s.publicNet)
	p.Servers.remove(s)
}

func changeServerType(c *call, s *server, in schema.ServerActionChangeTypeRequest) (reply, error) {
	wanted, err := currentServerTypes.choose(in.ServerType)
	switch {
	case err != nil:
		return reply{}, err
	case s.Status != statusOff:
		return reply{}, errNotStopped
	case wanted.Disk < s.Disk || wanted.Architecture != serverTypes.named(s.Type).Architecture:
		return reply{}, refuse("invalid_server_type", "%s has a smaller disk or another architecture", wanted.Name)
	}
	if err := c.checkInStock(offer{wanted.Name, s.Location}); err != nil {
		return reply{}, err
	}
	return c.act("change_server_type", func() {
		s.Type, s.Status, s.startedAt = wanted.Name, statusRunning, time.Now()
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
	return c.changePointer(referTo(s), in, c.addressesOf(s.publicNet)...)
}
