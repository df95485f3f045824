//go:build kubernetes

package kubernetes

import (
	"context"
	"net/http"
	"slices"
)

// etcdClient asks one etcd member, through its JSON gateway.
type etcdClient struct{ jsonClient }

func newEtcdClient(url string) etcdClient {
	return etcdClient{jsonClient{transport: &http.Transport{}, url: url, timeout: patience}}
}

type etcdMember struct {
	ID       string
	Name     string // Empty until the member has started.
	PeerURLs []string
}

type etcdStatus struct {
	Header struct {
		MemberID string `json:"member_id"`
	}
	Leader string
}

// health succeeds only if the member has a leader, and can read through a majority.
func (e etcdClient) health(ctx context.Context) error {
	return e.call(ctx, http.MethodGet, "/health", nil, nil)
}

// status needs no majority.
func (e etcdClient) status(ctx context.Context) (status etcdStatus, err error) {
	err = e.call(ctx, http.MethodPost, "/v3/maintenance/status", inputs{}, &status)
	return status, err
}

// members needs no majority.
func (e etcdClient) members(ctx context.Context) ([]etcdMember, error) {
	var list struct{ Members []etcdMember }
	err := e.call(ctx, http.MethodPost, "/v3/cluster/member/list", inputs{}, &list)
	return list.Members, err
}

// replaceMember removes the member that has run at a peer URL, and adds a new one there.
// After an error, calling it again does what is left.
func (e etcdClient) replaceMember(ctx context.Context, peerURL string) error {
	members, err := e.members(ctx)
	if err != nil {
		return err
	}
	if i := slices.IndexFunc(members, func(m etcdMember) bool { return slices.Contains(m.PeerURLs, peerURL) }); i >= 0 {
		if members[i].Name == "" {
			return nil // An earlier call has added it.
		}
		if err := e.call(ctx, http.MethodPost, "/v3/cluster/member/remove", inputs{"ID": members[i].ID}, nil); err != nil {
			return err
		}
	}
	return e.call(ctx, http.MethodPost, "/v3/cluster/member/add", inputs{"peerURLs": []string{peerURL}}, nil)
}
