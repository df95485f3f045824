package simulator

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	"github.com/hetznercloud/hcloud-go/v2/hcloud/schema"
)

const (
	minVolumeGB         = 10
	maxVolumeGB         = 10240
	maxVolumesPerServer = 16
)

var volumeName = regexp.MustCompile(`^[a-zA-Z0-9]([a-zA-Z0-9._-]{0,62}[a-zA-Z0-9])?$`)

var volumeRoutes = []route{
	{"GET /volumes", listVolumes},
	{"POST /volumes", with(createVolume)},
	{"GET /volumes/*", on(pathVolume, getVolume)},
	{"PUT /volumes/*", onWith(pathVolume, updateVolume)},
	{"DELETE /volumes/*", on(pathVolume, deleteVolume)},
	{"POST /volumes/*/actions/attach", onWith(pathVolume, attachVolume)},
	{"POST /volumes/*/actions/detach", on(pathVolume, detachVolume)},
	{"POST /volumes/*/actions/resize", onWith(pathVolume, resizeVolume)},
	{"POST /volumes/*/actions/change_protection", onWith(pathVolume, protectVolume)},
}

type volume struct {
	identity
	Size      int    `json:"size"`
	Location  string `json:"location"`
	Format    string `json:"format,omitempty"`
	Server    int64  `json:"server,omitempty"`
	Protected bool   `json:"protected,omitempty"`
}

func (*volume) kind() string { return "volume" }

func pathVolume(c *call) (*volume, error) { return c.Volumes.findInPath(c.args[0]) }

func (p *project) volumesOf(s *server) []*volume {
	return filter(p.Volumes, func(v *volume) bool { return v.Server == s.ID })
}

func (c *call) renderVolume(v *volume) schema.Volume {
	return schema.Volume{
		ID: v.ID, Name: v.Name, Labels: wireLabels(v.Labels), Created: v.Created,
		Size: v.Size, Location: locations.named(v.Location), Format: nullIfZero(v.Format), Server: nullIfZero(v.Server),
		Status:      c.availability(referTo(v), "create_volume"),
		LinuxDevice: fmt.Sprint("/dev/disk/by-id/scsi-0HC_Volume_", v.ID),
		Protection:  schema.VolumeProtection{Delete: v.Protected},
	}
}

// availability is the status of a volume or image that an action with the command makes.
func (c *call) availability(made reference, command string) string {
	if c.cloud.actions.isRunning(command, made) {
		return "creating"
	}
	return "available"
}

func listVolumes(c *call) (reply, error) {
	return list(c, filter(c.Volumes, func(v *volume) bool { return c.wants("status", c.renderVolume(v).Status) }), c.renderVolume)
}

func getVolume(c *call, v *volume) (reply, error) { return ok(object{"volume": c.renderVolume(v)}) }

func createVolume(c *call, in schema.VolumeCreateRequest) (reply, error) {
	v := &volume{Size: in.Size, Format: valueOf(in.Format)}
	location, s, placeErr := c.locationOrServer("location", valueOf(in.Location), valueOf(in.Server))
	err := cmp.Or(
		checkVolumeName(in.Name), c.Volumes.checkNew(in.Name, valueOf(in.Labels)), placeErr,
		checkRange("size", v.Size, minVolumeGB, maxVolumeGB), checkOneOf("format", cmp.Or(v.Format, "xfs"), "xfs", "ext4"),
	)
	v.Location = location
	switch {
	case err != nil:
	case s != nil:
		err = checkVolumesFit(s.Location, len(c.volumesOf(s)), v)
	case valueOf(in.Automount):
		err = invalid("automount", "needs a server")
	}
	if err != nil {
		return reply{}, err
	}

	v.identity = c.newIdentity(in.Name, valueOf(in.Labels))
	c.Volumes.add(v)
	next := []schema.Action{}
	r, err := c.actCreated("create_volume", referTo(v), object{}, func() { c.Volumes.remove(v) })
	if s != nil {
		v.Server, next = s.ID, append(next, c.start("attach_volume", referTo(v), referTo(s)).render())
	}
	r.body["volume"], r.body["next_actions"] = c.renderVolume(v), next
	return r, err
}

func checkVolumeName(name string) error {
	if !volumeName.MatchString(name) {
		return invalid("name", "%q must be at most 64 letters, digits, dashes, underscores and dots, with a letter or digit at each end", name)
	}
	return nil
}

// checkVolumesFit checks that a server, which has so many volumes, can take these too.
func checkVolumesFit(location string, attached int, volumes ...*volume) error {
	for i, v := range volumes {
		switch {
		case v.Server != 0 || slices.Contains(volumes[:i], v):
			return refuse("volume_already_attached", "volume %d is already attached to a server", v.ID)
		case v.Location != location:
			return invalid("server", "must be in %s like the volume, not in %s", v.Location, location)
		}
	}
	if attached+len(volumes) > maxVolumesPerServer {
		return overLimit("volumes_per_server", maxVolumesPerServer)
	}
	return nil
}

func updateVolume(c *call, v *volume, in identityUpdate) (reply, error) {
	if err := checkVolumeName(valueOr(in.Name, v.Name)); err != nil {
		return reply{}, err
	}
	if err := c.Volumes.update(v, in); err != nil {
		return reply{}, err
	}
	return getVolume(c, v)
}

func deleteVolume(c *call, v *volume) (reply, error) {
	switch {
	case v.Protected:
		return reply{}, protected("volume")
	case v.Server != 0:
		return reply{}, refuse("service_error", "volume with ID %d is still attached to a server", v.ID)
	}
	c.Volumes.remove(v)
	return noContent()
}

func attachVolume(c *call, v *volume, in schema.VolumeActionAttachVolumeRequest) (reply, error) {
	s, err := c.Servers.find(in.Server)
	if err == nil {
		err = checkVolumesFit(s.Location, len(c.volumesOf(s)), v)
	}
	if err != nil {
		return reply{}, err
	}
	return c.act("attach_volume", func() { v.Server = s.ID }, referTo(v), referTo(s))
}

func detachVolume(c *call, v *volume) (reply, error) {
	return c.act("detach_volume", func() { v.Server = 0 }, c.withServer(referTo(v), v.Server)...)
}

func resizeVolume(c *call, v *volume, in schema.VolumeActionResizeVolumeRequest) (reply, error) {
	if in.Size <= v.Size || in.Size > maxVolumeGB {
		return reply{}, invalid("size", "must be above the present %d and at most %d, not %d", v.Size, maxVolumeGB, in.Size)
	}
	return c.act("resize_volume", func() { v.Size = in.Size }, referTo(v))
}

func protectVolume(c *call, v *volume, in schema.VolumeActionChangeProtectionRequest) (reply, error) {
	return c.act("change_protection", func() { v.Protected = valueOr(in.Delete, v.Protected) }, referTo(v))
}
