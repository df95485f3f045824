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

const repository = "pulumihcloudx/pulumi-hcloudx"

var (
	localLink   = regexp.MustCompile(`\]\(([^:#)]*)(?:#([^)]+))?\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.+)$`)
	punctuation = regexp.MustCompile(`[^a-z0-9 _-]`)
	// ownLink captures the branch, the path and the section of an absolute link to a file or folder of this repository.
	ownLink = regexp.MustCompile(`https://(?:github\.com/` + repository + `/(?:blob|tree|raw)|raw\.githubusercontent\.com/` +
		repository + `)/([^/]+)/([^\s#)">]*)(?:#([^\s)">]+))?`)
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
			target := page
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(page), link[1])
			}
			assertLeadsSomewhere(t, page, target, link[2])
		}
		for _, link := range ownLink.FindAllStringSubmatch(read(t, page), -1) {
			if assert.Equal(t, "main", link[1], "%s links to another branch: %s", page, link[0]) {
				assertLeadsSomewhere(t, page, filepath.Join(checkout, link[2]), link[3])
			}
		}
	}
}

// assertLeadsSomewhere asserts that the target of a link exists, and that it has the section if the link names one.
func assertLeadsSomewhere(t *testing.T, page, target, section string) {
	t.Helper()
	if _, err := os.Stat(target); !assert.NoError(t, err, page) || section == "" {
		return
	}
	var anchors []string
	for _, title := range heading.FindAllStringSubmatch(read(t, target), -1) {
		anchors = append(anchors, anchor(title[1]))
	}
	assert.Contains(t, anchors, section, "%s links to %s", page, target)
}
