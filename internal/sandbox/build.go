package sandbox

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// BuildPlugin brings bin/pulumi-resource-hcloudx up to date in the checkout at root. The file is
// swapped in whole, so commands that are running meanwhile never see half of it.
func BuildPlugin(ctx context.Context, root string) error {
	plugin, err := filepath.Abs(filepath.Join(root, "bin", "pulumi-resource-hcloudx"))
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(plugin), 0o750); err != nil {
		return err
	}
	// Each call has a folder of its own, since tests that run side by side all call this.
	scratch, err := os.MkdirTemp(filepath.Dir(plugin), "building-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	fresh := filepath.Join(scratch, filepath.Base(plugin))
	_ = os.Link(plugin, fresh) // Go skips the slow link step if it finds a current binary there.

	// The flags are those of `make build`, or each would undo the other's work.
	build := exec.CommandContext(ctx, "go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", fresh, ".")
	build.Dir = root
	if output, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("building the plugin: %w\n%s", err, output)
	}
	return os.Rename(fresh, plugin)
}
