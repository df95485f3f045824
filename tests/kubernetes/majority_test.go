//go:build kubernetes

package kubernetes

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"
)

const countInterval = 250 * time.Millisecond

// headcount says how many of etcd's members are up.
type headcount struct{ up, members int }

func (h headcount) hasMajority() bool { return 2*h.up > h.members }

func (h headcount) worseThan(other headcount) bool {
	return h.up*other.members < other.up*h.members
}

func (h headcount) String() string {
	return fmt.Sprintf("%d of %d etcd members are up", h.up, h.members)
}

// countMembers asks the real members who belongs to the cluster, and which of those answer. It keeps the worst count.
// A member that is slow is waited for, so a busy machine does not change the count. The caller holds cp.mu.
func (cp *controlPlane) countMembers() headcount {
	ctx := context.Background()
	var members []etcdMember
	var answering []string
	for _, m := range cp.machines {
		if !m.serving.Load() {
			continue // A member that is still catching up would answer later, and so count as up too early.
		}
		status, statusErr := m.etcd.status(ctx)
		list, listErr := m.etcd.members(ctx)
		if statusErr != nil || listErr != nil {
			continue
		}
		answering = append(answering, status.Header.MemberID)
		if len(list) > len(members) { // While the membership changes, the longer list is the harder test.
			members = list
		}
	}

	count := headcount{members: len(members)}
	if len(members) == 0 {
		count.members = len(cp.nodes) // Nobody is left to ask.
	}
	for _, member := range members {
		if slices.Contains(answering, member.ID) {
			count.up++
		}
	}
	if count.worseThan(cp.worst) {
		cp.worst = count
	}
	return count
}

func (cp *controlPlane) headcount() headcount {
	cp.mu.Lock()
	defer cp.mu.Unlock()
	return cp.countMembers()
}

// worstHeadcountDuring counts the members after each stop of a machine, and also at short intervals.
// The intervals would find a member that fails by itself, or a wrong change of the membership.
func (cp *controlPlane) worstHeadcountDuring(change func()) headcount {
	cp.mu.Lock()
	cp.worst = cp.countMembers()
	cp.mu.Unlock()

	ctx, cancel := context.WithCancel(cp.t.Context())
	var counting sync.WaitGroup
	defer counting.Wait()
	defer cancel()
	counting.Go(func() {
		for sleep(ctx, countInterval) {
			cp.headcount()
		}
	})
	change()

	cp.mu.Lock()
	defer cp.mu.Unlock()
	return cp.worst
}
