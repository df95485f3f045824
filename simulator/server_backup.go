package simulator

import (
	"cmp"
	"fmt"

	"github.com/hetznercloud/hcloud-go/v2/hcloud/schema"
)

const (
	backupWindow = "22-02"
	backupSlots  = 7
)

func enableBackups(c *call, s *server) (reply, error) {
	return c.act("enable_backup", func() { s.BackupWindow = backupWindow }, referTo(s))
}

func disableBackups(c *call, s *server) (reply, error) {
	return c.act("disable_backup", func() {
		s.BackupWindow = ""
		c.trimBackups(s, 0)
	}, referTo(s))
}

// trimBackups deletes all but the newest backups of a server.
func (p *project) trimBackups(s *server, keep int) {
	backups := filter(p.Images, func(i *image) bool { return i.BoundTo == s.ID })
	for _, old := range backups[:max(0, len(backups)-keep)] {
		p.Images.remove(old)
	}
}

func createImage(c *call, s *server, in schema.ServerActionCreateImageRequest) (reply, error) {
	imageType := valueOr(in.Type, "snapshot")
	if err := cmp.Or(checkOneOf("type", imageType, "snapshot", "backup"), checkLabels(valueOf(in.Labels))); err != nil {
		return reply{}, err
	}
	if imageType == "backup" && s.BackupWindow == "" {
		return reply{}, invalid("type", "a backup needs backups to be enabled for the server")
	}
	i := &image{
		identity:     c.newIdentity("", valueOf(in.Labels)),
		Description:  cmp.Or(valueOf(in.Description), fmt.Sprintf("%s of %s", imageType, s.Name)),
		Architecture: serverTypes.named(s.Type).Architecture, Disk: s.Disk,
		Source: &schema.ImageCreatedFrom{ID: s.ID, Name: s.Name},
	}
	if imageType == "backup" {
		i.BoundTo = s.ID
	}
	r, err := c.act("create_image", func() {
		c.Images.add(i)
		c.trimBackups(s, backupSlots)
	}, referTo(s), referTo(i))
	wire := i.render()
	wire.Status = c.availability(referTo(i), "create_image")
	r.body["image"] = wire
	return r, err
}
