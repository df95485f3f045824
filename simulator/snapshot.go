package simulator

import (
	"cmp"
	"encoding/json"
	"fmt"
)

// snapshotVersion changes when an older snapshot can no longer be read as it is.
const snapshotVersion = 1

type snapshot struct {
	Version int `json:"version"`
	*project
}

// Snapshot returns the project as indented JSON, without actions, faults or the request log.
// The same resources always give the same bytes, whatever came and went in between.
func (c *Cloud) Snapshot() ([]byte, error) {
	c.lockProject()
	defer c.unlockProject()
	data, err := json.MarshalIndent(snapshot{snapshotVersion, c.project}, "", "  ")
	if err != nil {
		return nil, fmt.Errorf("writing the snapshot: %w", err)
	}
	return append(data, '\n'), nil
}

// Restore replaces the project with a [Cloud.Snapshot], keeping its IDs and addresses.
// After an error the project is unchanged.
func (c *Cloud) Restore(data []byte) error {
	s := snapshot{project: &project{}}
	if err := decodeStrictly(data, &s); err != nil {
		return fmt.Errorf("reading the snapshot: %w", err)
	}
	if s.Version != snapshotVersion {
		return fmt.Errorf("the snapshot has version %d, and this simulator reads version %d", s.Version, snapshotVersion)
	}
	if err := s.adopt(); err != nil {
		return fmt.Errorf("the snapshot is damaged: %w", err)
	}
	c.lockProject()
	defer c.unlockProject()
	s.lastID = max(s.lastID, c.project.lastID)
	c.project = s.project
	return nil
}

// adopt makes a decoded project usable: it finds the last ID, and checks what handlers take for granted.
func (p *project) adopt() error {
	err := cmp.Or(
		p.Networks.adopt(p), p.Servers.adopt(p), p.LoadBalancers.adopt(p), p.PrimaryIPs.adopt(p),
		p.Certificates.adopt(p), p.Zones.adopt(p), p.SSHKeys.adopt(p), p.PlacementGroups.adopt(p),
		p.Firewalls.adopt(p), p.Volumes.adopt(p), p.FloatingIPs.adopt(p), p.Images.adopt(p),
	)
	if err != nil {
		return err
	}
	for _, s := range p.Servers {
		if s.IPv4 != 0 {
			err = cmp.Or(err, p.PrimaryIPs.checkExists(s.IPv4))
		}
		for _, a := range s.Attachments {
			err = cmp.Or(err, p.Networks.checkExists(valueOf(a).Network))
		}
	}
	for _, lb := range p.LoadBalancers {
		err = cmp.Or(err, p.PrimaryIPs.checkExists(lb.IPv4), p.PrimaryIPs.checkExists(lb.IPv6))
		if lb.Attachment != nil {
			err = cmp.Or(err, p.Networks.checkExists(lb.networkID()))
		}
		for _, id := range certificatesOf(lb.Services) {
			err = cmp.Or(err, p.Certificates.checkExists(id))
		}
		for _, t := range lb.Targets {
			if t.Server != 0 {
				err = cmp.Or(err, p.Servers.checkExists(t.Server))
			}
		}
	}
	return err
}

func (t table[T]) adopt(p *project) error {
	var none T
	var previous int64
	for _, r := range t {
		if r == none || r.base().ID <= previous {
			return fmt.Errorf("each %s needs an ID above that of the one before", none.kind())
		}
		previous = r.base().ID
	}
	p.lastID = max(p.lastID, previous)
	return nil
}

func (t table[T]) checkExists(id int64) error {
	_, err := t.find(id)
	return err
}
