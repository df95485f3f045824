package harm

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

// A Write is what one request of the simulator's log set out to do.
type Write struct {
	Collection string // Such as load_balancers.
	ID         int64  // Zero if the path has none.
	Action     string // Such as add_service, or the method if the request is no action.

	Effect  Effect
	Part    Part
	Sets    Settings
	Outcome Outcome
	Time    time.Time
	After   Traffic // What served once it was answered. The log does not show it, so the caller sets it.
	Group   Census  // A NodeGroup just before the write. The caller sets this too.

	// What a write to a record set gives it. Each is zero if the write leaves it as it is.
	Addresses []string
	TTL       time.Duration
}

// Effect is what a write does to its part.
type Effect int

// The effects.
const (
	Updates Effect = iota
	Makes
	Removes
	Unprotects
)

// Outcome is what became of a write.
type Outcome string

// The outcomes.
const (
	Done    Outcome = "done"
	Failed  Outcome = "failed"  // A fault stopped it. It is judged, since only luck kept it from taking effect.
	Refused Outcome = "refused" // It could not have taken effect, as when a target is added twice.
)

// Settings are values of the load balancer that a person may set by hand.
type Settings map[string]string

// The keys of [Settings]. Of the labels, only the value of HandLabel counts.
const (
	Type      = "type"
	Name      = "name"
	Algorithm = "algorithm"
	Labels    = "labels"

	HandLabel = "edited"
)

// OwnerLabel says whose a load balancer or a record set is.
const OwnerLabel = "hcloudx/owner"

// body has the fields that matter of every write's body.
type body struct {
	Name, Type       string
	Labels           map[string]string
	Delete           *bool
	TTL              int
	Records          []struct{ Value string }
	Server           struct{ ID json.Number }
	IP               any                       // An object in a target, and otherwise an address.
	LabelSelector    struct{ Selector string } `json:"label_selector"`
	ListenPort       int                       `json:"listen_port"`
	DNSPtr           string                    `json:"dns_ptr"`
	LoadBalancerType any                       `json:"load_balancer_type"`
}

// Read interprets a request that is not a GET. The log does not show that a fault made it fail, so the caller says so.
func Read(request simulator.Request, failedByFault bool) Write {
	path, action, _ := strings.Cut(request.Path, "/actions/")
	collection, rest, _ := strings.Cut(strings.TrimPrefix(path, "/"), "/")
	id, rest, _ := strings.Cut(rest, "/")
	var in body
	_ = json.Unmarshal([]byte(request.Body), &in) // Many writes have no body.

	w := Write{Collection: collection, Action: cmp.Or(action, request.Method), Outcome: Done, Time: request.Time}
	w.ID, _ = strconv.ParseInt(id, 10, 64) // A zone may go by its name.
	if failedByFault {
		w.Outcome = Failed
	} else if request.Status >= http.StatusBadRequest {
		w.Outcome = Refused
	}

	switch w.Action {
	case http.MethodPost, "add_service", "add_target", "attach_to_network":
		w.Effect = Makes
	case http.MethodDelete, "delete_service", "remove_target", "detach_from_network", "remove_records":
		w.Effect = Removes
	}
	switch {
	case collection == "load_balancers":
		w.readLoadBalancer(in)
	case collection == "certificates":
		w.Part = Certificate.Of(id)
	case collection == "zones" && rest == "rrsets":
		w.readRecordSet(in.Name+"/"+in.Type, in)
	case collection == "zones" && rest != "":
		w.readRecordSet(strings.TrimPrefix(rest, "rrsets/"), in)
	}
	return w
}

func (w *Write) readRecordSet(key string, in body) {
	w.Part, w.TTL = Record.Of(key), time.Duration(in.TTL)*time.Second
	for _, record := range in.Records {
		w.Addresses = append(w.Addresses, record.Value)
	}
}

func (w *Write) readLoadBalancer(in body) {
	w.Part = Part{Kind: LoadBalancer}
	switch w.Action {
	case "add_service", "update_service", "delete_service":
		w.Part = Service.Of(in.ListenPort)
	case "add_target", "remove_target":
		w.Part = Target.Of(in.LabelSelector.Selector + in.Server.ID.String())
		if target, byAddress := in.IP.(map[string]any); byAddress {
			w.Part = Target.Of(target["ip"])
		}
	case "attach_to_network", "detach_from_network":
		w.Part = Part{Kind: Attachment}
	case "change_dns_ptr":
		if w.Part = Pointer.Of(in.IP); in.DNSPtr == "" {
			w.Effect = Removes
		}
	case "change_protection":
		if in.Delete != nil && !*in.Delete {
			w.Effect = Unprotects
		}
	case "change_type":
		w.Sets = Settings{Type: fmt.Sprint(in.LoadBalancerType)}
	case "change_algorithm":
		w.Sets = Settings{Algorithm: in.Type}
	case http.MethodPut:
		w.Sets = Settings{}
		if in.Name != "" {
			w.Sets[Name] = in.Name
		}
		if in.Labels != nil {
			w.Sets[Labels] = in.Labels[HandLabel]
		}
	}
}

func (w Write) String() string {
	text := w.Action + " " + cmp.Or(w.Part.String(), w.Collection)
	if w.Collection == "servers" && w.ID != 0 {
		text += fmt.Sprint("/", w.ID)
	}
	if w.Effect == Unprotects || w.Effect == Removes && w.Part.Kind == Pointer {
		text += " off"
	}
	if len(w.Sets) > 0 {
		text += " " + strings.TrimPrefix(fmt.Sprint(w.Sets), "map")
	}
	if len(w.Addresses) > 0 {
		text += fmt.Sprint(" ", w.Addresses)
	}
	if w.TTL > 0 {
		text += fmt.Sprint(" ", w.TTL)
	}
	if w.Outcome != Done {
		text += " (" + string(w.Outcome) + ")"
	}
	return text
}
