// Package mirror imitates the project's GitHub release on loopback, so that a test can see Pulumi download the plugin.
package mirror

import (
	"archive/tar"
	"compress/gzip"
	"encoding/json"
	"encoding/pem"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"text/template"

	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
)

const (
	checkout = "../.."
	plugin   = "pulumi-resource-hcloudx"
)

// Package is what schema.json says about the release.
type Package struct{ Version, Repository, PluginDownloadURL string }

// ReadPackage reads schema.json.
func ReadPackage(t *testing.T) (pkg Package) {
	t.Helper()
	require.NoError(t, json.Unmarshal(read(t, "schema.json"), &pkg))
	return pkg
}

// A Release is the GitHub release of the schema's version in the schema's repository.
type Release struct{ downloads atomic.Int64 }

// Downloads counts the archives that have been fetched.
func (r *Release) Downloads() int { return int(r.downloads.Load()) }

// Serve offers the archives in a folder as the release's assets, and lets the stack's commands download plugins.
// Only the host of GitHub's API is replaced, so Pulumi must ask for the right repository, tag and archive.
func Serve(t *testing.T, stack *sandbox.Stack, archives string) *Release {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("Pulumi speaks to GitHub only over TLS, and SSL_CERT_FILE makes it trust the mirror only on Linux")
	}
	pkg, release := ReadPackage(t), &Release{}
	paths, err := filepath.Glob(filepath.Join(archives, "*.tar.gz"))
	require.NoError(t, err)

	routes := http.NewServeMux()
	repository := strings.TrimPrefix(pkg.Repository, "https://github.com/")
	routes.HandleFunc("GET /repos/"+repository+"/releases/tags/v"+pkg.Version, func(w http.ResponseWriter, r *http.Request) {
		var assets []map[string]string
		for _, path := range paths {
			name := filepath.Base(path)
			assets = append(assets, map[string]string{"name": name, "url": "https://" + r.Host + "/assets/" + name})
		}
		_ = json.NewEncoder(w).Encode(map[string]any{"assets": assets})
	})
	routes.HandleFunc("GET /assets/{name}", func(w http.ResponseWriter, r *http.Request) {
		release.downloads.Add(1)
		http.ServeFileFS(w, r, os.DirFS(archives), r.PathValue("name"))
	})
	server := httptest.NewTLSServer(routes)
	t.Cleanup(server.Close)

	trusted := filepath.Join(t.TempDir(), "mirror.pem")
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	require.NoError(t, os.WriteFile(trusted, certificate, 0o600))
	stack.Setenv("SSL_CERT_FILE", trusted)
	stack.Setenv("PULUMI_PLUGIN_DOWNLOAD_URL_OVERRIDES", `^github://api\.github\.com/(.*)=github://`+server.Listener.Addr().String()+"/$1")
	stack.Setenv("PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION", "false")
	return release
}

// Pack returns a folder with one archive of the plugin in bin/, under the name that GoReleaser would give it.
func Pack(t *testing.T) (archives string) {
	t.Helper()
	archives = t.TempDir()
	file, err := os.Create(filepath.Join(archives, archiveName(t)))
	require.NoError(t, err)
	compressed, err := gzip.NewWriterLevel(file, gzip.NoCompression)
	require.NoError(t, err)
	archive, binary := tar.NewWriter(compressed), read(t, "bin/"+plugin)
	require.NoError(t, archive.WriteHeader(&tar.Header{Name: plugin, Mode: 0o755, Size: int64(len(binary))}))
	_, err = archive.Write(binary)
	require.NoError(t, errors.Join(err, archive.Close(), compressed.Close(), file.Close()))
	return archives
}

func archiveName(t *testing.T) string {
	t.Helper()
	setting := func(pattern string) string {
		match := regexp.MustCompile(pattern).FindSubmatch(read(t, ".goreleaser.yaml"))
		require.NotNil(t, match, ".goreleaser.yaml has no line like %s", pattern)
		return string(match[1])
	}
	format, err := template.New("name").Parse(setting(`name_template: "(.*)"`) + "." + setting(`formats: \[(.*)\]`))
	require.NoError(t, err)
	var name strings.Builder
	require.NoError(t, format.Execute(&name, map[string]string{
		"ProjectName": setting(`project_name: (.*)`), "Version": ReadPackage(t).Version, "Os": runtime.GOOS, "Arch": runtime.GOARCH,
	}))
	return name.String()
}

// BinWithoutPlugin returns a folder for [sandbox.Options] that has the engine's programs, but not the hcloudx plugin.
func BinWithoutPlugin(t *testing.T) string {
	t.Helper()
	bin := t.TempDir()
	for _, name := range []string{"pulumi", "pulumi-language-yaml", "pulumi-language-java", "pulumi-resource-hcloud"} {
		built, err := filepath.Abs(filepath.Join(checkout, "bin", name))
		require.NoError(t, err)
		if _, err := os.Stat(built); err == nil {
			require.NoError(t, os.Symlink(built, filepath.Join(bin, name)))
		}
	}
	return bin
}

func read(t *testing.T, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(checkout, path))
	require.NoError(t, err)
	return content
}
