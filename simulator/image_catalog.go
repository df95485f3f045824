package simulator

import (
	"slices"
	"strings"
	"time"

	"github.com/hetznercloud/hcloud-go/v2/hcloud/schema"
)

const (
	defaultImage  = "ubuntu-24.04"
	systemImageGB = 5
)

// systemImages has Hetzner's IDs for Debian and Ubuntu 24.04. The small ones are the simulator's own.
var systemImages = slices.Concat(
	newSystemImages("alma-9", 101, 102),
	newSystemImages("alma-10", 103, 104),
	newSystemImages("centos-stream-9", 105, 106),
	newSystemImages("centos-stream-10", 107, 108),
	newSystemImages("fedora-43", 109, 110),
	newSystemImages("opensuse-16", 111, 112),
	newSystemImages("rocky-9", 113, 114),
	newSystemImages("rocky-10", 115, 116),
	newSystemImages("ubuntu-22.04", 117, 118),
	newSystemImages("ubuntu-26.04", 119, 120),
	newSystemImages("debian-12", 114690387, 114690389),
	newSystemImages("ubuntu-24.04", 161547269, 161547270),
	newSystemImages("debian-13", 310554929, 310557660),
)

func newSystemImages(name string, x86ID, armID int64) []schema.Image {
	flavor, version, _ := strings.Cut(name, "-")
	build := func(id int64, architecture string) schema.Image {
		return schema.Image{
			ID: id, Name: &name, Description: strings.ToUpper(flavor[:1]) + flavor[1:] + " " + version, RapidDeploy: true,
			OSFlavor: flavor, OSVersion: &version, Architecture: architecture,
			Type: "system", Status: "available", DiskSize: systemImageGB, Labels: map[string]string{},
			Created: new(time.Date(2025, time.January, 1, 0, 0, 0, 0, time.UTC)),
		}
	}
	return []schema.Image{build(x86ID, "x86"), build(armID, "arm")}
}

// isos are the two that Hetzner's tests attach. Their names are the simulator's own.
var isos = catalog[schema.ISO]{
	kind: "iso",
	key:  func(i schema.ISO) (int64, string) { return i.ID, i.Name },
	entries: []schema.ISO{
		{ID: 8637, Name: "windows-2022-english.iso", Description: "Windows Server 2022 English", Type: "public", Architecture: new("x86")},
		{ID: 8638, Name: "windows-2022-german.iso", Description: "Windows Server 2022 German", Type: "public", Architecture: new("x86")},
	},
}

func listISOs(c *call) (reply, error) {
	return isos.where(func(i schema.ISO) bool { return c.wants("architecture", *i.Architecture) }).list(c)
}
