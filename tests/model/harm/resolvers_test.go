package harm

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestAnAddressThatAResolverMayHoldKeepsItsLoadBalancer(t *testing.T) {
	const (
		old, old6, successor, successor6 = "192.0.2.1", "2001:db8::1", "192.0.2.2", "2001:db8::2"

		publish  = `POST /zones/example.com/rrsets {"name":"api","type":"A","ttl":60,"records":[{"value":"192.0.2.1"}]}`
		publish6 = `POST /zones/example.com/rrsets {"name":"api","type":"AAAA","ttl":60,"records":[{"value":"2001:db8::1"}]}`
		longTTL  = `POST /zones/example.com/rrsets/api/A/actions/change_ttl {"ttl":90}`
		shortTTL = `POST /zones/example.com/rrsets/api/A/actions/change_ttl {"ttl":60}`
	)
	move, move6, back := pointing("api/A", successor), pointing("api/AAAA", successor6), pointing("api/A", old)
	// A script has writes, and the seconds that pass between them.
	type script []any

	for name, tc := range map[string]struct {
		script           script
		undeclared, sick bool
		want             []Rule
	}{
		"one TTL later":                   {script: script{publish, move, 60, remove}},
		"a second early":                  {script: script{publish, 600, move, 59, remove}, want: []Rule{StillHeld}},
		"a deletion that a fault stopped": {script: script{publish, move, failing + remove}, want: []Rule{StillHeld}},
		"still in the record":             {script: script{publish, pointing("api/A", old, successor), 600, remove}, want: []Rule{StillPointedTo}},
		"a move that failed":              {script: script{publish, failing + move, 60, remove}, want: []Rule{StillPointedTo}},
		"only IPv4 has moved":             {script: script{publish, publish6, move, 60, remove}, want: []Rule{StillPointedTo}},
		"back, and away again":            {script: script{publish, move, 50, back, move, 50, remove}, want: []Rule{StillHeld}},
		"a TTL raised before the move":    {script: script{publish, longTTL, move, 60, remove}, want: []Rule{StillHeld}},
		"a TTL lowered after the move":    {script: script{publish, longTTL, move, shortTTL, 60, remove}, want: []Rule{StillHeld}},
		"a TTL raised after the move":     {script: script{publish, move, longTTL, 60, remove}},
		"a destroy":                       {script: script{publish, deleteRecord, remove}, undeclared: true},
		"a destroy in the wrong order":    {script: script{publish, remove, deleteRecord}, undeclared: true, want: []Rule{StillPointedTo}},
		"a name that is given up":         {script: script{publish, move, remove}, undeclared: true},
		"a new name while sick":           {script: script{publish, publish6, longTTL}, sick: true},
		"a move while sick":               {script: script{publish, publish6, move, move6}, sick: true, want: []Rule{PointedAtSick}},
	} {
		t.Run(name, func(t *testing.T) {
			run := PoolRun{Addresses: map[int64][]string{1: {old, old6}, 2: {successor, successor6}}, Sick: tc.sick}
			if !tc.undeclared {
				run.Declared = Parts{record: Current, Record.Of("api/AAAA"): Current}
			}
			var resolvers Resolvers
			var got []Rule
			now := time.Unix(0, 0)
			for _, line := range tc.script {
				switch line := line.(type) {
				case int:
					now = now.Add(time.Duration(line) * time.Second)
				case string: // Each write is a run of its own, since the rule spans runs.
					run.Writes = []Write{parse(line, now)}
					for _, violation := range resolvers.Judge(run) {
						got = append(got, violation.Rule)
					}
				}
			}
			assert.Equal(t, tc.want, got)
		})
	}
}
