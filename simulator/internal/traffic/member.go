package traffic

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
)

// member is one target of one service. Its key never changes; the Network's lock guards the rest.
type member struct {
	memberKey
	stopProbing func()

	health   Health
	passed   bool // The result of the last probe.
	streak   int  // How many probes in a row had that result.
	load     int  // Connections that are open, or being opened.
	lastTurn uint64
}

type memberKey struct {
	balancer   int64
	listenPort uint16
	Target
}

func (t Topology) memberKeys() map[memberKey]bool {
	keys := map[memberKey]bool{}
	for id, b := range t.Balancers {
		for port := range b.Services {
			for _, target := range b.Targets {
				keys[memberKey{id, port, target}] = true
			}
		}
	}
	return keys
}

// session is the value of the cookie that sticks to the member.
func (m *member) session() string { return strconv.FormatInt(m.Server, 36) }

// choose picks the healthy member that takes the next connection, and counts that towards its load.
// A session wins over the algorithm while its member is healthy.
func (n *Network) choose(l listener, session string) (*member, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	b := n.topology.Balancers[l.balancer]
	var candidates []*member
	for _, target := range b.Targets {
		if m := n.members[memberKey{l.balancer, l.servicePort, target}]; m != nil && m.health.Status == healthy {
			candidates = append(candidates, m)
		}
	}
	if len(candidates) == 0 {
		return nil, fmt.Errorf("load balancer %q has no healthy target with a backend for port %d", b.Name, l.servicePort)
	}

	if i := slices.IndexFunc(candidates, func(m *member) bool { return m.session() == session }); i >= 0 {
		candidates[i].load++
		return candidates[i], nil
	}
	// Whoever has waited longest is next, which stays fair while members come and go.
	chosen := slices.MinFunc(candidates, func(x, y *member) int {
		if b.LeastConnections && x.load != y.load {
			return cmp.Compare(x.load, y.load)
		}
		return cmp.Compare(x.lastTurn, y.lastTurn)
	})
	n.turns++
	chosen.lastTurn = n.turns
	chosen.load++
	return chosen, nil
}

// release undoes a choice that led to no connection.
func (n *Network) release(m *member) {
	n.mu.Lock()
	defer n.mu.Unlock()
	m.load--
}
