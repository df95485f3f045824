package simulator

import (
	"cmp"
	"time"

	"github.com/hetznercloud/hcloud-go/v2/hcloud/schema"
)

var (
	errNotStopped  = refuse("server_not_stopped", "the server must be off")
	errNoInterface = invalid("public_net", "a server cannot start without a public or private network")
)

// startServer serves poweron and reset.
func startServer(command string) func(*call, *server) (reply, error) {
	return func(c *call, s *server) (reply, error) {
		if !s.isPublic() && len(s.Attachments) == 0 {
			return reply{}, errNoInterface
		}
		return c.act(command, s.boot, referTo(s))
	}
}

// boot uses up the rescue system, which is armed for one start.
func (s *server) boot() { s.Status, s.Rescue, s.startedAt = statusRunning, false, time.Now() }

func stopServer(command string) func(*call, *server) (reply, error) {
	return func(c *call, s *server) (reply, error) {
		return c.act(command, func() { s.Status = statusOff }, referTo(s))
	}
}

// rebootServer only asks the operating system, so a server that is off stays off.
func rebootServer(c *call, s *server) (reply, error) {
	return c.act("reboot_server", func() {
		if s.Status == statusRunning {
			s.boot()
		}
	}, referTo(s))
}

func rebuildServer(c *call, s *server, in schema.ServerActionRebuildRequest) (reply, error) {
	if s.Protected {
		return reply{}, protected("server")
	}
	userData := valueOr(in.UserData, s.UserData)
	key, err := c.chooseImage(in.Image, serverTypes.named(s.Type), s.Disk)
	if err := cmp.Or(err, checkUserData(userData)); err != nil {
		return reply{}, err
	}
	r, err := c.act("rebuild_server", func() { s.Image, s.UserData, s.startedAt = key, userData, time.Now() }, referTo(s))
	r.body["root_password"] = rootPassword
	return r, err
}

func enableRescue(c *call, s *server, in schema.ServerActionEnableRescueRequest) (reply, error) {
	keys := mapped(in.SSHKeys, func(id int64) schema.IDOrName { return schema.IDOrName{ID: id} })
	if err := cmp.Or(checkOneOf("type", valueOr(in.Type, "linux64"), "linux64"), c.checkSSHKeys(keys)); err != nil {
		return reply{}, err
	}
	r, err := c.act("enable_rescue", func() { s.Rescue = true }, referTo(s))
	r.body["root_password"] = rootPassword
	return r, err
}

func disableRescue(c *call, s *server) (reply, error) {
	return c.act("disable_rescue", func() { s.Rescue = false }, referTo(s))
}

func attachISO(c *call, s *server, in schema.ServerActionAttachISORequest) (reply, error) {
	architecture := serverTypes.named(s.Type).Architecture
	iso, err := isos.where(func(i schema.ISO) bool { return *i.Architecture == architecture }).choose(in.ISO)
	if err != nil {
		return reply{}, err
	}
	return c.act("attach_iso", func() { s.ISO = iso.Name }, referTo(s))
}

func detachISO(c *call, s *server) (reply, error) {
	return c.act("detach_iso", func() { s.ISO = "" }, referTo(s))
}
