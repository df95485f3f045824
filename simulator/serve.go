package simulator

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
)

const maxBodyBytes = 1 << 20

// ServeHTTP answers one API request.
func (c *Cloud) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	req, err := readRequest(r)
	var fault Fault
	switch {
	case err != nil:
		err = refuse("json_error", "unreadable request body: %v", err)
	case !strings.HasPrefix(r.URL.Path, basePath+"/"):
		err = notSimulated("%s: the API is served under %s", r.URL.Path, basePath)
	default:
		fault, err = c.admit(req, w.Header())
	}

	if fault.Before != nil {
		fault.Before()
	}
	if fault.Code != "" {
		err = injected(fault.Code)
	}
	var res response
	if err != nil {
		res = encode(reply{}, err)
	} else {
		res = c.handle(req, fault, false)
	}

	req.Status, req.ReplyLost = res.status, fault.LoseReply
	c.record(req)
	if fault.After != nil {
		fault.After()
	}
	if fault.LoseReply {
		panic(http.ErrAbortHandler) // net/http's way to drop a connection in silence.
	}
	res.write(w)
}

func readRequest(r *http.Request) (Request, error) {
	req := Request{
		Method:    r.Method,
		Path:      strings.TrimPrefix(r.URL.Path, basePath),
		Query:     r.URL.RawQuery,
		UserAgent: r.UserAgent(),
		Time:      time.Now(),
	}
	if token, ok := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer "); ok {
		req.Token = token
	}
	if r.Body == nil {
		return req, nil
	}
	defer func() { _ = r.Body.Close() }()
	body, err := io.ReadAll(http.MaxBytesReader(nil, r.Body, maxBodyBytes))
	req.Body = string(body)
	return req, err
}

// admit checks the token and the rate limit, and picks the fault that strikes the request, if any.
func (c *Cloud) admit(req Request, header http.Header) (Fault, error) {
	c.mu.Lock()
	defer c.mu.Unlock()

	canWrite := slices.Contains(c.tokens, req.Token)
	if !canWrite && req.Token != ReadOnlyToken {
		return Fault{}, refuse("unauthorized", "unable to authenticate")
	}
	allowed := c.bucket.take(time.Now())
	c.bucket.describe(header)
	if !allowed {
		return Fault{}, refuse("rate_limit_exceeded", "limit of %.0f requests per hour reached", c.bucket.size)
	}
	if !canWrite && req.Method != http.MethodGet {
		return Fault{}, refuse("forbidden", "the token is read-only")
	}
	return c.faults.strike(req), nil
}

// handle runs the request's handler. The reply is encoded under the lock, as it may point into the project.
func (c *Cloud) handle(req Request, fault Fault, fromConsole bool) response {
	run, args := findRoute(req.Method, req.Path)
	if run == nil {
		return encode(reply{}, notSimulated("%s %s", req.Method, req.Path))
	}
	query, err := url.ParseQuery(req.Query)
	if err != nil {
		return encode(reply{}, invalid("query", "%v", err))
	}

	c.lockProject()
	defer c.unlockProject()
	return encode(run(&call{
		project: c.project, cloud: c, args: args, query: query, body: req.Body, fault: fault, fromConsole: fromConsole,
	}))
}

// call is one request as a handler sees it. The Cloud's lock is held for its whole life.
type call struct {
	*project
	cloud       *Cloud
	args        []string // The path segments that the route's stars matched.
	query       url.Values
	body        string
	fault       Fault
	fromConsole bool
}

// object is the outermost JSON object of a reply.
type object map[string]any

// reply is what a handler answers.
type reply struct {
	status int
	body   object
}

func ok(body object) (reply, error)      { return reply{http.StatusOK, body}, nil }
func created(body object) (reply, error) { return reply{http.StatusCreated, body}, nil }
func noContent() (reply, error)          { return reply{status: http.StatusNoContent}, nil }

// response is a reply or a refusal, ready to be sent.
type response struct {
	status int
	body   []byte
}

func encode(r reply, err error) response {
	if err != nil {
		refusal := asRefusal(err)
		r = reply{refusal.status(), object{"error": refusal}}
	}
	if r.body == nil {
		return response{status: r.status}
	}
	return response{r.status, mustMarshal(r.body)}
}

func (r response) write(w http.ResponseWriter) {
	if r.body != nil {
		w.Header().Set("Content-Type", "application/json")
	}
	w.WriteHeader(r.status)
	_, _ = w.Write(r.body) // A client that has hung up needs no answer.
}

func mustMarshal(v any) []byte {
	data, err := json.Marshal(v)
	if err != nil {
		panic(fmt.Sprintf("simulator: encoding %T: %v", v, err))
	}
	return data
}
