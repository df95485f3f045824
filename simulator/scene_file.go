package simulator

import (
	"bytes"
	"encoding/json"
	"fmt"
)

// sceneFile is a scene as people write it: members name their network, since IDs are not known beforehand.
type sceneFile struct {
	Networks []Network `json:"networks"`
	Servers  []struct {
		Server
		NetworkName string `json:"network"`
	} `json:"servers"`
	LoadBalancers []struct {
		LoadBalancer
		NetworkName string `json:"network"`
	} `json:"loadBalancers"`
	Zones            []string `json:"zones"`
	DedicatedServers []string `json:"dedicatedServers"`
}

// LoadScene adds what a JSON scene describes; docs/simulator.md has the format.
// After an error, the entries before the faulty one remain.
func (c *Cloud) LoadScene(data []byte) error {
	var scene sceneFile
	if err := decodeStrictly(data, &scene); err != nil {
		return err
	}
	c.lockProject()
	defer c.mu.Unlock()
	return scene.addTo(c.project, c.quota)
}

func (f sceneFile) addTo(p *project, quota int) (err error) {
	for _, n := range f.Networks {
		if _, err = n.addTo(p); err != nil {
			return err
		}
	}
	for _, s := range f.Servers {
		if s.Network, err = p.networkIDByName(s.NetworkName); err != nil {
			return fmt.Errorf("server %q: %w", s.Name, err)
		}
		if _, err = s.addTo(p); err != nil {
			return err
		}
	}
	for _, lb := range f.LoadBalancers {
		if lb.Network, err = p.networkIDByName(lb.NetworkName); err != nil {
			return fmt.Errorf("load balancer %q: %w", lb.Name, err)
		}
		if _, err = lb.addTo(p, quota); err != nil {
			return err
		}
	}
	for _, name := range f.Zones {
		if _, err = addPrimaryZone(p, name); err != nil {
			return err
		}
	}
	for _, ip := range f.DedicatedServers {
		if err = p.addDedicatedServer(ip); err != nil {
			return err
		}
	}
	return nil
}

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

// decodeStrictly refuses unknown fields, which are usually typing errors.
func decodeStrictly(data []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(into); err != nil {
		return err
	}
	if decoder.More() {
		return fmt.Errorf("unexpected data after byte %d", decoder.InputOffset())
	}
	return nil
}
