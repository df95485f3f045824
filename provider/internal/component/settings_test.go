package component

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

func TestWhatIsSentAgainAndWhatIsWarnedOf(t *testing.T) {
	const leaves, changes = "this run leaves it", "this run changes it"
	for name, tc := range map[string]struct {
		// The last two are empty if the engine makes no update.
		live, declared, held, sent, wanted, before string
		unsent, warning                            string
	}{
		"all agree":                   {"a", "a", "a", "a", "", "", "", ""},
		"an edit":                     {"a", "b", "a", "a", "b", "a", "", ""},
		"recorded and never sent":     {"a", "b", "b", "a", "b", "a", "b", ""},
		"by hand":                     {"h", "a", "a", "a", "", "", "", leaves},
		"by hand, beside an update":   {"h", "a", "a", "a", "a", "a", "", leaves},
		"by hand, and then edited":    {"h", "b", "a", "a", "b", "a", "", changes},
		"by hand, read by an update":  {"h", "a", "h", "a", "a", "a", "", changes},
		"by hand, read by a refresh":  {"h", "a", "h", "a", "a", "h", "", changes},
		"by hand, in format 1":        {"h", "a", "h", "", "a", "a", "", changes},
		"by hand, and then declared":  {"h", "h", "a", "a", "h", "a", "", ""},
		"what a transform has chosen": {"t", "a", "t", "t", "", "", "", ""},
	} {
		typed := func(value string) spec.Settings {
			if value == "" {
				return spec.Settings{}
			}
			return spec.Settings{spec.TypeSetting: value}
		}
		var report input.Report

		unsent := drift{
			typed(tc.live), typed(tc.declared), typed(tc.held), typed(tc.sent), typed(tc.wanted), typed(tc.before),
		}.compare(&report)

		assert.Equal(t, typed(tc.unsent), unsent, name)
		assert.Equal(t, tc.warning == "", len(report.Warnings) == 0, name)
		assert.Contains(t, strings.Join(report.Warnings, ""), tc.warning, name)
	}
}
