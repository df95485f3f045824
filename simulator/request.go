package simulator

import (
	"net/http"
	"slices"
	"time"
)

// Request is an entry in the request log.
type Request struct {
	Method    string
	Path      string // Without /v1 and without the query.
	Query     string
	Token     string
	UserAgent string
	Body      string
	Status    int
	ReplyLost bool // A fault dropped the connection, so the client never saw Status.
	Time      time.Time
}

// Requests returns the requests since the last [Cloud.ClearRequests], refused ones included,
// in the order they were answered.
func (c *Cloud) Requests() []Request {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.requests)
}

// Writes returns those of [Cloud.Requests] that are not GET.
func (c *Cloud) Writes() []Request {
	return filter(c.Requests(), func(r Request) bool { return r.Method != http.MethodGet })
}

// ClearRequests empties the request log.
func (c *Cloud) ClearRequests() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.requests = nil
}

func (c *Cloud) record(r Request) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.requests = append(c.requests, r)
}
