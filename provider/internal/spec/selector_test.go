package spec_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

func TestASelectorMatchesIfEveryTermHolds(t *testing.T) {
	t.Parallel()
	labels := map[string]string{"role": "worker", "spare": ""}
	for selector, want := range map[string]bool{
		"role": true, "zone": false, "!zone": true, "!spare": false,
		"role=worker": true, "role == worker": true, "role=db": false, "zone=": false,
		"role!=db": true, "zone!=a": true,
		"role in (db, worker)": true, "zone in (a)": false, "role notin (db,worker)": false, "zone notin (a)": true,
		"role in (db,worker), spare": true, "role=worker,!spare": false,
	} {
		assert.Equal(t, want, spec.Selects(selector, labels), selector)
	}
}
