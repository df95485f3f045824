package examples

import (
	"encoding/json"
	"encoding/xml"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// These tests hold the package to the rules of the Pulumi Registry, which are in docs/adding-a-new-package.md and
// docs/overview-page.md of github.com/pulumi/registry. The registry publishes these two pages on its own site.
const (
	overviewPage     = checkout + "/docs/_index.md"
	installationPage = checkout + "/docs/installation-configuration.md"
)

var (
	frontMatter = regexp.MustCompile(`\A---\ntitle: (.+)\nmeta_desc: (.+)\nlayout: package\n---\n\n`)
	fencedCode  = regexp.MustCompile("(?ms)^```\\w*\n(.*?)^```")
	anyLink     = regexp.MustCompile(`(?:\]\(|src=["']|href=["'])([^)"']*)`)
	shortcode   = regexp.MustCompile(`\{\{.*\}\}`)
	tab         = regexp.MustCompile(`(?s)\{\{% choosable language (\w+) %\}\}(.*?)\{\{% /choosable %\}\}`)
)

type listing struct{ Name, DisplayName, Version, Publisher, LogoURL, PluginDownloadURL string }

func readListing(t *testing.T) (l listing) {
	t.Helper()
	require.NoError(t, json.Unmarshal([]byte(read(t, checkout+"/schema.json")), &l))
	return l
}

func TestTheSchemaHasAPublisherAndAnSVGLogo(t *testing.T) {
	l := readListing(t)
	assert.NotEmpty(t, l.Publisher)

	link := ownLink.FindStringSubmatch(l.LogoURL)
	require.NotNil(t, link, "the logo is not in this repository")
	var logo struct{ XMLName xml.Name }
	require.NoError(t, xml.Unmarshal([]byte(read(t, filepath.Join(checkout, link[2]))), &logo))
	assert.Equal(t, xml.Name{Space: "http://www.w3.org/2000/svg", Local: "svg"}, logo.XMLName)
}

func TestTheRegistrysPagesHaveATitleAndOnlyAbsoluteLinks(t *testing.T) {
	l := readListing(t)
	for page, title := range map[string]string{overviewPage: l.DisplayName, installationPage: l.DisplayName + " Installation & Configuration"} {
		front := frontMatter.FindStringSubmatch(read(t, page))
		require.NotNil(t, front, "%s must begin with its front matter", page)
		assert.Equal(t, title, front[1])
		assert.Contains(t, front[2], l.Name)

		prose := fencedCode.ReplaceAllString(read(t, page), "")
		assert.NotRegexp(t, `(?m)^# `, prose, "the title is the only heading of the first level")
		for _, link := range anyLink.FindAllStringSubmatch(prose, -1) {
			assert.Regexp(t, `^(https://|#)`, link[1], page)
		}
	}
}

func TestTheOverviewOpensWithProseAndThenHasTheRegistrysSections(t *testing.T) {
	parts := strings.Split(frontMatter.ReplaceAllString(read(t, overviewPage), ""), "\n## ")
	require.Greater(t, len(parts), 3)
	assert.Regexp(t, `\A\w`, parts[0])
	for i, title := range []string{"Installation", "Example Usage", "Configuration"} {
		assert.True(t, strings.HasPrefix(parts[i+1], title+"\n"), "section %d must be %s", i+1, title)
	}
}

func TestTheOverviewSaysHowToInstallInEveryLanguage(t *testing.T) {
	for language, text := range tabsOf(t, "Installation", "typescript", "python", "go", "csharp", "java", "yaml", "hcl") {
		assert.Regexp(t, fencedCode, text, language)
	}
}

func TestTheOverviewShowsTheTestedProgramOfEachLanguage(t *testing.T) {
	tabs := tabsOf(t, "Example Usage", "typescript", "python", "go", "java", "yaml")
	for language, file := range map[string]string{
		"typescript": "index.ts", "python": "__main__.py", "go": "main.go", "java": "src/main/java/example/App.java", "yaml": "Pulumi.yaml",
	} {
		code := fencedCode.FindStringSubmatch(tabs[language])
		require.NotNil(t, code, language)
		assert.Equal(t, read(t, filepath.Join(checkout, "examples", language, file)), code[1], language)
	}
}

func TestTheRegistrysPagesInstallThisRelease(t *testing.T) {
	l, pages := readListing(t), read(t, overviewPage)+read(t, installationPage)
	for pattern, want := range map[string]string{`(?:hcloudx(?: |@|-v)|version = ")(\d+\.\d+\.\d+)`: l.Version, `--server (\S+)`: l.PluginDownloadURL} {
		matches := regexp.MustCompile(pattern).FindAllStringSubmatch(pages, -1)
		assert.NotEmpty(t, matches, pattern)
		for _, match := range matches {
			assert.Equal(t, want, match[1], match[0])
		}
	}
}

// tabsOf asserts that a section of the overview has one well-formed language chooser, and returns the text of its tabs.
func tabsOf(t *testing.T, title string, languages ...string) map[string]string {
	t.Helper()
	_, section, _ := strings.Cut(read(t, overviewPage), "\n## "+title+"\n")
	section, _, _ = strings.Cut(section, "\n## ")

	want := []string{`{{< chooser language "` + strings.Join(languages, ",") + `" >}}`}
	for _, language := range languages {
		want = append(want, "{{% choosable language "+language+" %}}", "{{% /choosable %}}")
	}
	require.Equal(t, append(want, "{{< /chooser >}}"), shortcode.FindAllString(section, -1))

	tabs := map[string]string{}
	for _, match := range tab.FindAllStringSubmatch(section, -1) {
		tabs[match[1]] = match[2]
	}
	return tabs
}
