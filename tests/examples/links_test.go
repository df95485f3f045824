package examples

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	localLink   = regexp.MustCompile(`\]\(([^:#)]*)(?:#([^)]+))?\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.+)$`)
	punctuation = regexp.MustCompile(`[^a-z0-9 _-]`)
)

// anchor is what GitHub makes of a heading.
func anchor(title string) string {
	return strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(title), ""), " ", "-")
}

func TestEveryLinkOfTheManualLeadsSomewhere(t *testing.T) {
	pages, err := filepath.Glob(checkout + "/docs/*.md")
	require.NoError(t, err)
	require.NotEmpty(t, pages)
	pages = append(pages, checkout+"/README.md", checkout+"/examples/README.md", checkout+"/examples/production/README.md")
	for _, page := range pages {
		for _, link := range localLink.FindAllStringSubmatch(read(t, page), -1) {
			target, section := page, link[2]
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(page), link[1])
			}
			if _, err := os.Stat(target); !assert.NoError(t, err, page) || section == "" {
				continue
			}
			var anchors []string
			for _, title := range heading.FindAllStringSubmatch(read(t, target), -1) {
				anchors = append(anchors, anchor(title[1]))
			}
			assert.Contains(t, anchors, section, "%s links to %s", page, target)
		}
	}
}
