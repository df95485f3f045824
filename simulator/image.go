package simulator

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/hetznercloud/hcloud-go/v2/hcloud/schema"
)

var imageRoutes = []route{
	{"GET /images", listImages},
	{"GET /images/*", getImage},
	{"PUT /images/*", onWith(pathImage, updateImage)},
	{"DELETE /images/*", on(pathImage, deleteImage)},
	{"POST /images/*/actions/change_protection", onWith(pathImage, protectImage)},
}

// image is a snapshot or a backup. It has no name. Hetzner's own are in systemImages.
type image struct {
	identity
	Description  string                   `json:"description,omitempty"`
	Architecture string                   `json:"architecture"`
	Disk         int                      `json:"disk"`
	Source       *schema.ImageCreatedFrom `json:"created_from,omitempty"`
	BoundTo      int64                    `json:"bound_to,omitempty"` // The server of a backup.
	Protected    bool                     `json:"protected,omitempty"`
}

func (*image) kind() string { return "image" }

func pathImage(c *call) (*image, error) {
	id := idOrName(c.args[0]).ID
	if slices.ContainsFunc(systemImages, func(i schema.Image) bool { return i.ID == id }) {
		return nil, refuse("forbidden", "only snapshots and backups can be changed")
	}
	return c.Images.findInPath(c.args[0])
}

func (i *image) render() schema.Image {
	wire := schema.Image{
		ID: i.ID, Labels: wireLabels(i.Labels), Created: &i.Created, Description: i.Description,
		Type: "snapshot", Status: "available", OSFlavor: "unknown", Architecture: i.Architecture,
		DiskSize: float32(i.Disk), ImageSize: new(float32(1)), CreatedFrom: i.Source, BoundTo: nullIfZero(i.BoundTo),
		Protection: schema.ImageProtection{Delete: i.Protected},
	}
	if i.BoundTo != 0 {
		wire.Type = "backup"
	}
	return wire
}

// images returns Hetzner's and the project's.
func (p *project) images() catalog[schema.Image] {
	return catalog[schema.Image]{
		kind:    "image",
		key:     func(i schema.Image) (int64, string) { return i.ID, imageKey(i) },
		entries: slices.Concat(systemImages, mapped(p.Images, (*image).render)),
	}
}

// imageKey is how a server remembers its image: by name, or by ID if it has no name.
func imageKey(i schema.Image) string { return valueOr(i.Name, strconv.FormatInt(i.ID, 10)) }

func (p *project) imagesFor(t schema.ServerType) catalog[schema.Image] {
	return p.images().where(func(i schema.Image) bool { return i.Architecture == t.Architecture })
}

// chooseImage returns the key of an image that fits a server.
func (p *project) chooseImage(wanted schema.IDOrName, t schema.ServerType, disk int) (string, error) {
	i, err := p.imagesFor(t).choose(wanted)
	if err == nil && int(i.DiskSize) > disk {
		err = invalid("image", "needs a disk of %.0f GB, and the server has %d", i.DiskSize, disk)
	}
	return imageKey(i), err
}

// currentImages knows which images are still being made.
func (c *call) currentImages() catalog[schema.Image] {
	all := c.images()
	for n, i := range c.Images {
		all.entries[len(systemImages)+n].Status = c.availability(referTo(i), "create_image")
	}
	return all
}

func listImages(c *call) (reply, error) {
	labels, err := parseSelector(c.query.Get("label_selector"))
	if err != nil {
		return reply{}, err
	}
	wanted := c.currentImages().where(func(i schema.Image) bool {
		return c.wants("name", valueOf(i.Name)) && c.wants("architecture", i.Architecture) && c.wants("type", i.Type) &&
			c.wants("status", i.Status) && c.wants("bound_to", strconv.FormatInt(valueOf(i.BoundTo), 10)) && labels.matches(i.Labels)
	})
	err = sortByQuery(c, wanted.entries, map[string]func(a, b schema.Image) int{
		"id":      func(a, b schema.Image) int { return cmp.Compare(a.ID, b.ID) },
		"name":    func(a, b schema.Image) int { return cmp.Compare(valueOf(a.Name), valueOf(b.Name)) },
		"created": func(a, b schema.Image) int { return cmp.Or(a.Created.Compare(*b.Created), cmp.Compare(a.ID, b.ID)) },
	})
	if err != nil {
		return reply{}, err
	}
	return wanted.list(c)
}

func getImage(c *call) (reply, error) { return c.currentImages().get(c) }

func updateImage(c *call, i *image, in schema.ImageUpdateRequest) (reply, error) {
	if err := checkOneOf("type", valueOr(in.Type, "snapshot"), "snapshot"); err != nil {
		return reply{}, err
	}
	if err := c.Images.update(i, identityUpdate{Labels: valueOf(in.Labels)}); err != nil {
		return reply{}, err
	}
	i.Description = valueOr(in.Description, i.Description)
	if in.Type != nil {
		i.BoundTo = 0
	}
	return getImage(c)
}

func deleteImage(c *call, i *image) (reply, error) {
	if i.Protected {
		return reply{}, protected("image")
	}
	c.Images.remove(i)
	return noContent()
}

func protectImage(c *call, i *image, in schema.ImageActionChangeProtectionRequest) (reply, error) {
	if i.BoundTo != 0 {
		return reply{}, refuse("unsupported_error", "only a snapshot can be protected")
	}
	return c.act("change_protection", func() { i.Protected = valueOr(in.Delete, i.Protected) }, referTo(i))
}
