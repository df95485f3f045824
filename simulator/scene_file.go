package simulator

import (
	"encoding/json"
	"fmt"
)

// sceneFile is a scene as people write it. Entries are decoded one by one, so that an error can say which is wrong.
type sceneFile struct {
	Networks         []json.RawMessage `json:"networks"`
	Servers          []json.RawMessage `json:"servers"`
	LoadBalancers    []json.RawMessage `json:"loadBalancers"`
	Zones            []json.RawMessage `json:"zones"`
	DedicatedServers []json.RawMessage `json:"dedicatedServers"`
	Images           []json.RawMessage `json:"images"`
	Backends         []json.RawMessage `json:"backends"`
	SoldOut          []json.RawMessage `json:"soldOut"`
}

// In a file, members name their network, since IDs are not known beforehand.
type (
	serverEntry struct {
		Server
		NetworkName string `json:"network"`
	}
	loadBalancerEntry struct {
		LoadBalancer
		NetworkName string `json:"network"`
	}
)

// LoadScene adds what a JSON scene describes; docs/simulator.md has the format.
// An error names the faulty entry. The entries before it remain.
func (c *Cloud) LoadScene(data []byte) error {
	var scene sceneFile
	if err := decodeStrictly(data, &scene); err != nil {
		return err
	}
	c.lockProject()
	defer c.unlockProject()

	p := c.project
	var err error
	addEach(&err, "networks", scene.Networks, func(n Network) error { return errorOf(n.addTo(p)) })
	addEach(&err, "servers", scene.Servers, func(s serverEntry) (err error) {
		if s.Network, err = p.networkIDByName(s.NetworkName); err != nil {
			return fmt.Errorf("server %q: %w", s.Name, err)
		}
		return errorOf(s.addTo(p))
	})
	addEach(&err, "loadBalancers", scene.LoadBalancers, func(lb loadBalancerEntry) (err error) {
		if lb.Network, err = p.networkIDByName(lb.NetworkName); err != nil {
			return fmt.Errorf("load balancer %q: %w", lb.Name, err)
		}
		return errorOf(lb.addTo(p, c.quota))
	})
	addEach(&err, "zones", scene.Zones, func(name string) error { return errorOf(addPrimaryZone(p, name)) })
	addEach(&err, "dedicatedServers", scene.DedicatedServers, p.addDedicatedServer)
	addEach(&err, "images", scene.Images, func(i Image) error { return errorOf(i.addTo(p)) })
	addEach(&err, "backends", scene.Backends, c.addBackend)
	addEach(&err, "soldOut", scene.SoldOut, p.sellOut)
	return err
}

// addEach adds the entries of one list until one fails. It does nothing if an earlier list has failed.
func addEach[T any](failure *error, list string, entries []json.RawMessage, add func(T) error) {
	for i := 0; i < len(entries) && *failure == nil; i++ {
		var entry T
		err := decodeStrictly(entries[i], &entry)
		if err == nil {
			err = add(entry)
		}
		if err != nil {
			*failure = within(fmt.Sprintf("%s[%d]", list, i), err)
		}
	}
}

func errorOf(_ int64, err error) error { return err }

// networkIDByName takes the empty name to mean no network.
func (p *project) networkIDByName(name string) (int64, error) {
	if name == "" {
		return 0, nil
	}
	if n := p.Networks.named(name); n != nil {
		return n.ID, nil
	}
	return 0, fmt.Errorf("no network is named %q", name)
}
