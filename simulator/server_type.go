package simulator

import (
	"strings"
	"time"

	"github.com/hetznercloud/hcloud-go/v2/hcloud/schema"
)

const defaultServerType = "cpx12"

var serverTypes = catalog[schema.ServerType]{
	kind: "server_type",
	key:  func(t schema.ServerType) (int64, string) { return t.ID, t.Name },
	entries: []schema.ServerType{
		retired(newServerType(1, "cx11", 1, 2, 20)), // Hetzner's tests order it, to see it refused.
		newServerType(22, "cpx11", 2, 2, 40),
		newServerType(23, "cpx21", 3, 4, 80),
		newServerType(24, "cpx31", 4, 8, 160),
		newServerType(25, "cpx41", 8, 16, 240),
		newServerType(26, "cpx51", 16, 32, 360),
		newServerType(45, "cax11", 2, 4, 40),
		newServerType(93, "cax21", 4, 8, 80),
		newServerType(94, "cax31", 8, 16, 160),
		newServerType(95, "cax41", 16, 32, 320),
		newServerType(96, "ccx13", 2, 8, 80),
		newServerType(97, "ccx23", 4, 16, 160),
		newServerType(98, "ccx33", 8, 32, 240),
		newServerType(99, "ccx43", 16, 64, 360),
		newServerType(100, "ccx53", 32, 128, 600),
		newServerType(101, "ccx63", 48, 192, 960),
		newServerType(108, "cpx12", 1, 2, 40),
		newServerType(109, "cpx22", 2, 4, 80),
		newServerType(110, "cpx32", 4, 8, 160),
		newServerType(111, "cpx42", 8, 16, 320),
		newServerType(112, "cpx52", 12, 24, 480),
		newServerType(113, "cpx62", 16, 32, 640),
		newServerType(114, "cx23", 2, 4, 40),
		newServerType(115, "cx33", 4, 8, 80),
		newServerType(116, "cx43", 8, 16, 160),
		newServerType(117, "cx53", 16, 32, 320),
	},
}

// currentServerTypes can be listed and ordered. A retired one can only be read by its ID.
var currentServerTypes = serverTypes.where(func(t schema.ServerType) bool { return t.Deprecation == nil })

// newServerType reads the kind of processor from the letters of the name.
func newServerType(id int64, name string, cores int, memory float32, disk int) schema.ServerType {
	t := schema.ServerType{
		ID: id, Name: name, Cores: cores, Memory: memory, Disk: disk,
		Architecture: "x86", CPUType: "shared", Category: "cost_optimized", StorageType: "local",
		Prices: []schema.PricingServerTypePrice{},
		Locations: mapped(locations.entries, func(l schema.Location) schema.ServerTypeLocation {
			return schema.ServerTypeLocation{ID: l.ID, Name: l.Name, Available: true}
		}),
	}
	family := strings.TrimRight(name, "0123456789")
	t.Description = strings.ToUpper(family) + " " + name[len(family):]
	switch family {
	case "cax":
		t.Architecture = "arm"
	case "cpx":
		t.Category = "regular_purpose"
	case "ccx":
		t.Category, t.CPUType = "general_purpose", "dedicated"
	}
	return t
}

func retired(t schema.ServerType) schema.ServerType {
	announced := time.Date(2024, time.June, 6, 0, 0, 0, 0, time.UTC)
	t.Deprecation = &schema.DeprecationInfo{Announced: announced, UnavailableAfter: announced.AddDate(0, 3, 0)}
	t.Deprecated, t.Locations = true, []schema.ServerTypeLocation{} //nolint:staticcheck // Older clients read only this field.
	return t
}
