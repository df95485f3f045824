package examples

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const checkout = "../.."

var codeBlock = regexp.MustCompile("(?ms)^[ \t]*```(?:ts|typescript|go|py|python|ya?ml)\n(.*?)^[ \t]*```")

// firstTask is the page that every other task starts from, directly or not.
const firstTask = "first-stack.md"

// startsFrom captures the page, and perhaps the section, whose end a task builds on.
var startsFrom = regexp.MustCompile(`(?m)^Start from \[.*?\]\(([^#)]+)#?(.*?)\)`)

func isTask(t *testing.T, page string) bool {
	t.Helper()
	return filepath.Base(page) == firstTask || startsFrom.MatchString(read(t, page))
}

func TestDocumentedCodeComesFromTheExamples(t *testing.T) {
	files, err := sourceFiles("examples")
	require.NoError(t, err)
	var programs []string
	for _, name := range files {
		if filepath.Ext(name) != ".md" {
			programs = append(programs, unindented(read(t, filepath.Join(checkout, name))))
		}
	}

	pages, err := filepath.Glob(checkout + "/docs/*.md")
	require.NoError(t, err)
	checked := 0
	for _, page := range append(pages, checkout+"/README.md") {
		if isTask(t, page) {
			continue // TestEachTaskOfTheManualWorks runs its code.
		}
		for _, match := range codeBlock.FindAllStringSubmatch(read(t, page), -1) {
			block := match[1]
			if !strings.Contains(block, "ClusterLoadBalancer") {
				continue
			}
			checked++
			quoted := slices.ContainsFunc(programs, func(program string) bool { return strings.Contains(program, unindented(block)) })
			assert.True(t, quoted, "%s has code that is in no file under examples/:\n%s", filepath.Base(page), block)
		}
	}
	assert.NotZero(t, checked, "no page shows the component")
}

// unindented puts each line, trimmed, between newlines, so that only whole lines match.
func unindented(code string) string {
	text := "\n"
	for line := range strings.Lines(code) {
		text += strings.TrimSpace(line) + "\n"
	}
	return text
}

// sourceFiles lists the files in folders of the checkout, without what builds have left there.
func sourceFiles(folders ...string) ([]string, error) {
	list := exec.Command("git", append([]string{"ls-files", "--cached", "--others", "--exclude-standard"}, folders...)...)
	list.Dir = checkout
	names, err := list.Output()
	return strings.Split(strings.TrimSpace(string(names)), "\n"), err
}

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(content)
}
