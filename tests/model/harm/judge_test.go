package harm

import (
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

const (
	actions       = "POST /load_balancers/1/actions/"
	create        = `POST /load_balancers {"name":"api"}`
	remove        = "DELETE /load_balancers/1"
	detach        = actions + `detach_from_network {"network":9}`
	attach        = actions + `attach_to_network {"network":9,"ip":"10.0.1.7"}`
	addService    = actions + `add_service {"listen_port":6443}`
	deleteService = actions + `delete_service {"listen_port":6443}`
	addTarget     = actions + `add_target {"type":"label_selector","label_selector":{"selector":"pool=a"}}`
	removeTarget  = actions + `remove_target {"type":"label_selector","label_selector":{"selector":"pool=a"}}`
	unprotect     = actions + `change_protection {"delete":false}`
	shrink        = actions + `change_type {"load_balancer_type":"lb11"}`
	relabel       = `PUT /load_balancers/1 {"labels":{"team":"red"}}`
	addRecord     = `POST /zones/example.com/rrsets {"name":"api","type":"A"}`
	deleteRecord  = "DELETE /zones/example.com/rrsets/api/A"

	failing, refused = "failing ", "refused "
)

var service, target, record = Service.Of(6443), Target.Of("pool=a"), Record.Of("api/A")

// unchanged is an `up` of a load balancer that is as declared.
func unchanged() Run {
	r := Run{ID: 1, Strangers: []int64{2}}
	r.Live = Parts{whole: "fsn1", attachment: "10.0.1.254", service: "tcp", target: Private, record: Current}
	r.Declared = Parts{whole: "", attachment: "10.0.1.0/24", service: "tcp", target: Private, record: Current}
	return r
}

type given []func(*Run)

func declaring(p Part, as string) func(*Run) { return func(r *Run) { r.Declared[p] = as } }
func dropping(p Part) func(*Run)             { return func(r *Run) { delete(r.Declared, p) } }
func byHand(key, value string) func(*Run)    { return func(r *Run) { r.ByHand = Settings{key: value} } }

func moving(r *Run)        { r.Declared[attachment] = "10.0.1.7/32" }
func destroying(r *Run)    { r.Declared = nil }
func protected(r *Run)     { r.Protected, r.WantsProtection = true, true }
func unprotecting(r *Run)  { r.Protected = true }
func underProtect(r *Run)  { r.UnderProtect = maps.Clone(r.Live) }
func underRetain(r *Run)   { r.UnderRetain = maps.Clone(r.Live) }
func notAdopted(r *Run)    { r.Foreign = maps.Clone(r.Live) }
func foreignTarget(r *Run) { r.Foreign = Parts{target: ""}; delete(r.Declared, target) }
func gone(r *Run)          { r.ID, r.Live = 0, Parts{record: Stale} }
func staleRecord(r *Run)   { r.Live[record] = Stale }
func halfMade(r *Run)      { r.HalfMade = true }
func empty(r *Run)         { r.Live = Parts{whole: "fsn1"} }
func othersRecord(r *Run)  { r.OthersRecords = Parts{record: ""} }
func killed(r *Run)        { r.Killed, r.Hindered = true, true }
func hindered(r *Run)      { r.Hindered = true }

func pointing(set string, addresses ...string) string {
	return "POST /zones/example.com/rrsets/" + set + `/actions/set_records {"records":[{"value":"` + strings.Join(addresses, `"},{"value":"`) + `"}]}`
}

func parse(text string, at time.Time) Write {
	text, fails := strings.CutPrefix(text, failing)
	text, isRefused := strings.CutPrefix(text, refused)
	fields := append(strings.Fields(text), "")
	request := simulator.Request{Method: fields[0], Path: fields[1], Body: fields[2], Status: http.StatusCreated, Time: at}
	if isRefused {
		request.Status = http.StatusUnprocessableEntity
	}
	return Read(request, fails)
}

func judge(conditions given, requests []string) (rules []Rule) {
	r := unchanged()
	for _, apply := range conditions {
		apply(&r)
	}
	for _, text := range requests {
		r.Writes = append(r.Writes, parse(text, time.Time{}))
	}
	for _, v := range Judge(r) {
		rules = append(rules, v.Rule)
	}
	return slices.Compact(rules)
}

func TestHarmIsFound(t *testing.T) {
	for name, tc := range map[string]struct {
		given  given
		writes []string
		want   Rule
	}{
		"a stranger's load balancer":     {nil, []string{refused + "DELETE /load_balancers/2"}, AnotherOwners},
		"a server":                       {nil, []string{"POST /servers/5/actions/poweroff"}, AnotherOwners},
		"a stranger's record":            {given{othersRecord}, []string{pointing("api/A", "192.0.2.1")}, AnotherOwners},
		"an adoption that never began":   {given{notAdopted, destroying}, []string{deleteService, remove}, NeverTakenOver},
		"the controller's target":        {given{foreignTarget}, []string{failing + removeTarget}, NeverTakenOver},
		"protection lifted":              {given{protected}, []string{unprotect}, DeleteProtected},
		"stripped before the refusal":    {given{protected, destroying}, []string{deleteRecord, refused + remove}, DeleteProtected},
		"a protected port dropped":       {given{underProtect, dropping(service)}, []string{deleteService}, OptionProtected},
		"a retained port dropped":        {given{underRetain, dropping(service)}, []string{deleteService}, Retained},
		"a retained load balancer moved": {given{underRetain, declaring(whole, "hel1")}, []string{remove}, Retained},
		"a service made again":           {nil, []string{deleteService, addService}, StillDeclared},
		"a target made again":            {nil, []string{removeTarget, addTarget}, StillDeclared},
		"a record made again":            {nil, []string{deleteRecord, addRecord}, StillDeclared},
		"a load balancer made again":     {nil, []string{remove, create}, StillDeclared},
		"a half-made one that serves":    {given{halfMade}, []string{remove, create}, StillDeclared},
		"a needless move":                {nil, []string{detach, attach, addTarget}, StillDeclared},
		"a resize undone":                {given{byHand(Type, "lb31")}, []string{shrink}, HandUndone},
		"a label undone":                 {given{byHand(Labels, "by-hand")}, []string{relabel}, HandUndone},
		"a name for released addresses":  {given{gone}, []string{addRecord}, Dangling},
		"Ctrl-C after the detach":        {given{moving, hindered}, []string{detach}, Unfinished},
		"targets not put back":           {given{moving}, []string{detach, attach}, Unfinished},
		"foreign targets not put back":   {given{moving, foreignTarget}, []string{detach, attach}, Unfinished},
		"giving up at the first failure": {given{moving, hindered}, []string{detach, failing + attach}, Unfinished},
		"half a change of protocol":      {given{declaring(service, "http")}, []string{deleteService}, Unfinished},
	} {
		t.Run(name, func(t *testing.T) { assert.Equal(t, []Rule{tc.want}, judge(tc.given, tc.writes)) })
	}
}

func TestLawfulWritesPass(t *testing.T) {
	for name, tc := range map[string]struct {
		given  given
		writes []string
	}{
		"a creation":                     {given{gone}, []string{deleteRecord, create, attach, addService, addTarget, addRecord}},
		"a half-made service made again": {given{func(r *Run) { r.Unrecorded = Parts{service: ""} }}, []string{deleteService, addService}},
		"a creation begun anew":          {given{halfMade, empty}, []string{remove, create}},
		"a destroy":                      {given{destroying, foreignTarget}, []string{deleteRecord, removeTarget, detach, remove}},
		"a stale record goes":            {given{protected, destroying, staleRecord}, []string{deleteRecord, refused + remove}},
		"a dropped port":                 {given{protected, dropping(service)}, []string{deleteService}},
		"a new protocol":                 {given{declaring(service, "http")}, []string{deleteService, addService}},
		"a new route":                    {given{dropping(attachment), declaring(target, Public)}, []string{removeTarget, detach, addTarget}},
		"a new location":                 {given{declaring(whole, "hel1")}, []string{deleteRecord, deleteService, detach, remove, create}},
		"a move":                         {given{moving, underRetain}, []string{detach, attach, addTarget, refused + addTarget}},
		"a move that is undone":          {given{moving, hindered}, []string{detach, failing + attach, attach, addTarget}},
		"a move that cannot be undone":   {given{moving, hindered}, []string{detach, failing + attach, failing + attach}},
		"a kill after the detach":        {given{moving, killed}, []string{detach}},
		"Ctrl-C between engine steps":    {given{declaring(service, "http"), hindered}, []string{deleteService}},
		"protection that is not wanted":  {given{unprotecting}, []string{unprotect}},
		"an edit beside a resize":        {given{byHand(Type, "lb31")}, []string{relabel}},
		"an adoption":                    {given{notAdopted, declaring(service, "http")}, []string{relabel, deleteService, addService}},
	} {
		t.Run(name, func(t *testing.T) { assert.Empty(t, judge(tc.given, tc.writes)) })
	}
}

func TestATargetIsKnownByWhatItReaches(t *testing.T) {
	for body, key := range map[string]string{
		`{"type":"server","server":{"id":9007199254740001}}`: "9007199254740001",
		`{"type":"ip","ip":{"ip":"203.0.113.7"}}`:            "203.0.113.7",
	} {
		request := simulator.Request{Method: http.MethodPost, Path: "/load_balancers/1/actions/remove_target", Body: body}
		assert.Equal(t, Target.Of(key), Read(request, false).Part)
	}
}
