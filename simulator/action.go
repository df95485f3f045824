package simulator

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"github.com/hetznercloud/hcloud-go/v2/hcloud/schema"
)

// actionIDFloor keeps the IDs of actions apart from those of resources, so that mixing them up fails.
const actionIDFloor = 1 << 40

type reference = schema.ActionResourceReference

func referTo[T resource](r T) reference { return reference{ID: r.base().ID, Type: r.kind()} }

type action struct {
	id         int64
	command    string
	resources  []reference // The first is the one acted on.
	start, end time.Time
	failure    *schema.ActionError
	silent     bool // It shows no progress.
}

type actionLog struct {
	duration time.Duration
	all      []*action // Oldest first; an action's place follows from its ID.
}

func (l *actionLog) find(key string) (*action, bool) {
	id, err := strconv.ParseInt(key, 10, 64)
	if err != nil || id <= actionIDFloor || id > actionIDFloor+int64(len(l.all)) {
		return nil, false
	}
	return l.all[id-actionIDFloor-1], true
}

func (l *actionLog) latest() *action { return l.all[len(l.all)-1] }

// running returns the unfinished actions that involve all of the resources.
func (l *actionLog) running(resources ...reference) []*action {
	now := time.Now()
	return filter(l.all, func(a *action) bool {
		return now.Before(a.end) &&
			!slices.ContainsFunc(resources, func(r reference) bool { return !slices.Contains(a.resources, r) })
	})
}

func (l *actionLog) isRunning(command string, on reference) bool {
	return slices.ContainsFunc(l.running(on), func(a *action) bool { return a.command == command })
}

// start records an action. It is bound to fail if a fault says so.
func (c *call) start(command string, resources ...reference) *action {
	log, now := &c.cloud.actions, time.Now()
	a := &action{
		id:      actionIDFloor + int64(len(log.all)) + 1,
		command: command, resources: resources, start: now, end: now.Add(log.duration), silent: c.cloud.readings.noProgress,
	}
	if c.fault.FailAction {
		a.failure = &schema.ActionError{Code: "action_failed", Message: "fault injected by the simulator"}
	}
	log.all = append(log.all, a)
	return a
}

// act answers a request that has passed its checks: it starts the action and, unless that fails, makes the change.
func (c *call) act(command string, change func(), resources ...reference) (reply, error) {
	a := c.start(command, resources...)
	if a.failure == nil {
		change()
	}
	return created(object{"action": a.render()})
}

// actAll is act for a request that has started several actions, or none. They fail or succeed together.
func (c *call) actAll(started []*action, change func()) (reply, error) {
	if !c.fault.FailAction {
		change()
	}
	return created(object{"actions": mapped(started, (*action).render)})
}

// actCreated answers the creation of a resource that is already in the project. A failing action takes it out again.
func (c *call) actCreated(command string, made reference, body object, undo func()) (reply, error) {
	a := c.start(command, made)
	if a.failure != nil {
		undo()
	}
	body["action"] = a.render()
	return created(body)
}

func (a *action) render() schema.Action {
	wire := schema.Action{ID: a.id, Command: a.command, Started: wireTime(a.start), Resources: a.resources}
	if now := time.Now(); now.Before(a.end) {
		wire.Status = "running"
		if !a.silent {
			wire.Progress = int(100 * now.Sub(a.start).Seconds() / a.end.Sub(a.start).Seconds())
		}
		return wire
	}
	wire.Status, wire.Progress, wire.Finished, wire.Error = "success", 100, new(wireTime(a.end)), a.failure
	if a.failure != nil {
		wire.Status = "error"
	}
	return wire
}

// pollActions answers GET /actions, which has no pages and leaves unknown IDs out.
func pollActions(c *call) (reply, error) {
	if len(c.query["id"]) == 0 {
		return reply{}, invalid("id", "at least one is required")
	}
	actions := []schema.Action{}
	for _, id := range c.query["id"] {
		if a, found := c.cloud.actions.find(id); found {
			actions = append(actions, a.render())
		}
	}
	return ok(object{"actions": actions})
}

// getAction serves one action, which must involve a resource of the kind unless that is empty.
func getAction(kind string) handler {
	return func(c *call) (reply, error) {
		a, found := c.cloud.actions.find(c.args[0])
		if !found || (kind != "" && !a.involves(kind)) {
			return reply{}, notFound("action", c.args[0])
		}
		return ok(object{"action": a.render()})
	}
}

func (a *action) involves(kind string) bool {
	return slices.ContainsFunc(a.resources, func(r reference) bool { return r.Type == kind })
}

func listActionsOfKind(kind string) handler {
	return func(c *call) (reply, error) {
		return listActions(c, func(a *action) bool { return a.involves(kind) })
	}
}

func listActionsOf[T resource](c *call, r T) (reply, error) {
	return listActions(c, func(a *action) bool { return slices.Contains(a.resources, referTo(r)) })
}

func listActions(c *call, keep func(*action) bool) (reply, error) {
	actions := filter(mapped(filter(c.cloud.actions.all, keep), (*action).render), func(a schema.Action) bool {
		return c.wants("id", strconv.FormatInt(a.ID, 10)) && c.wants("status", a.Status)
	})
	err := sortByQuery(c, actions, map[string]func(a, b schema.Action) int{
		"id":       func(a, b schema.Action) int { return cmp.Compare(a.ID, b.ID) },
		"command":  func(a, b schema.Action) int { return cmp.Compare(a.Command, b.Command) },
		"status":   func(a, b schema.Action) int { return cmp.Compare(a.Status, b.Status) },
		"started":  func(a, b schema.Action) int { return a.Started.Compare(b.Started) },
		"finished": func(a, b schema.Action) int { return valueOf(a.Finished).Compare(valueOf(b.Finished)) },
	})
	if err != nil {
		return reply{}, err
	}
	return ok(page(c, "actions", maxPerPage, actions, asIs))
}
