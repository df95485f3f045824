//go:build examples

package examples

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

// The sections of the first task that need the network, and so cannot run in the sandbox.
const (
	// installSection is covered by tests/install. Here the plugin is on PATH.
	installSection = "install"
	// projectSection runs once, and each reader gets a copy of the result.
	projectSection = "make-a-project"
)

// A block is fenced code on a page of the manual.
type block struct{ section, language, text string }

var headingOrBlock = regexp.MustCompile("(?ms)^## ([^\n]+)$|^```(\\w+)\n(.*?)^```")

func TestEachTaskOfTheManualWorks(t *testing.T) {
	t.Parallel()
	pages, err := filepath.Glob(checkout + "/docs/*.md")
	require.NoError(t, err)
	// The first task runs as the start of each of the others.
	pages = slices.DeleteFunc(pages, func(page string) bool { return !startsFrom.MatchString(read(t, page)) })
	require.NotEmpty(t, pages)
	for _, page := range pages {
		t.Run(filepath.Base(page), func(t *testing.T) {
			t.Parallel()
			follow(t, routeTo(t, filepath.Base(page), ""))
		})
	}
}

var everyTask = flag.Bool("every-task", false, "also follow each task of day two on its own, which takes some minutes")

// A reader may jump to any task of day two, so none may build on another.
func TestEachTaskOfDayTwoStandsAlone(t *testing.T) {
	t.Parallel()
	const page = "day-two.md"
	own := blocksOf(t, page)
	route := routeTo(t, page, "")
	start := route[:len(route)-len(own)]
	for i, first := range own {
		if i > 0 && own[i-1].section == first.section {
			continue
		}
		t.Run(first.section, func(t *testing.T) {
			t.Parallel()
			task := slices.Concat(start, slices.DeleteFunc(slices.Clone(own), func(b block) bool { return b.section != first.section }))
			program := ""
			for _, b := range task {
				program = edited(t, program, b)
			}
			if *everyTask {
				follow(t, task)
			}
		})
	}
}

var makeProject sync.Once

func follow(t *testing.T, route []block) {
	t.Helper()
	clone, project := copied("clone"), copied("project")
	makeProject.Do(func() {
		installClone(t, clone)
		require.NoError(t, os.Mkdir(project, 0o700))
		for _, b := range route {
			if b.section == projectSection {
				_, err := output(project, append(os.Environ(), "HCLOUDX="+clone), "bash", "-ec", b.text)
				require.NoError(t, err)
			}
		}
	})
	r := newReader(t, clone, project)
	for _, b := range route {
		if b.section != installSection && b.section != projectSection {
			r.follow(b)
		}
	}
	r.typeCheck()
}

// installClone fills a folder with what the manual takes from a clone after `make install simulator`.
func installClone(t *testing.T, clone string) {
	t.Helper()
	require.NoError(t, prepare())
	names, err := sourceFiles("sdk/nodejs", "examples/typescript")
	require.NoError(t, err)
	for _, name := range names {
		require.NoError(t, copyFile(filepath.Join(checkout, name), filepath.Join(clone, name)))
	}
	require.NoError(t, run(checkout, "go", "build", "-o", clone+"/bin/hcloud-simulator", "./simulator/cmd/hcloud-simulator"))
}

func blocksOf(t *testing.T, page string) (blocks []block) {
	t.Helper()
	section := ""
	for _, match := range headingOrBlock.FindAllStringSubmatch(read(t, checkout+"/docs/"+page), -1) {
		if match[1] != "" {
			section = anchor(match[1])
		} else {
			blocks = append(blocks, block{section, match[2], match[3]})
		}
	}
	require.NotEmpty(t, blocks, "%s has nothing to try", page)
	return blocks
}

// routeTo returns the blocks from an empty folder to the end of a section, or of the page if that is empty.
func routeTo(t *testing.T, page, section string) []block {
	t.Helper()
	blocks := blocksOf(t, page)
	for section != "" && blocks[len(blocks)-1].section != section {
		blocks = blocks[:len(blocks)-1]
		require.NotEmpty(t, blocks, "%s has nothing to try under #%s", page, section)
	}
	if start := startsFrom.FindStringSubmatch(read(t, checkout+"/docs/"+page)); start != nil {
		return append(routeTo(t, start[1], start[2]), blocks...)
	}
	return blocks
}

// A command is what a console block says to type, with the lines that it says to expect.
type command struct {
	typed string
	shown []string
}

func commandsOf(console string) (commands []command) {
	for _, entry := range strings.Split("\n"+strings.ReplaceAll(console, "\\\n", ""), "\n$ ")[1:] {
		lines := strings.Split(strings.TrimSpace(entry), "\n")
		commands = append(commands, command{lines[0], lines[1:]})
	}
	return commands
}

func (c command) fails() bool {
	return slices.ContainsFunc(c.shown, func(line string) bool { return strings.HasPrefix(line, "error:") })
}

// pattern matches output that has the shown lines in order. Each is a whole line, in which … stands for anything.
func (c command) pattern() string {
	var lines []string
	for _, line := range c.shown {
		lines = append(lines, strings.NewReplacer(" … ", ".*", "… ", ".*", " …", ".*", "…", ".*", " ", " +").Replace(regexp.QuoteMeta(line)))
	}
	return `(?m)^ *` + strings.Join(lines, `\s*$(?s:.*)^ *`) + `\s*$`
}
