package sandbox

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
)

const rootType = "pulumi:pulumi:Stack"

// StateFile is the path of the stack's checkpoint in the backend.
func (s *Stack) StateFile() string {
	return filepath.Join(s.backendDir(), ".pulumi", "stacks", ProjectName, StackName+".json")
}

// initBackend leaves the backend as `pulumi stack init` would.
func (s *Stack) initBackend() error {
	checkpoint := fmt.Appendf(nil, `{"version":3,"checkpoint":{"stack":"organization/%s/%s"}}`, ProjectName, StackName)
	return errors.Join(
		writeFile(filepath.Join(s.backendDir(), ".pulumi", "meta.yaml"), []byte("version: 1\n")),
		writeFile(s.StateFile(), checkpoint),
	)
}

// repairBackend does what docs/recovery.md advises after a kill. A file backend empties the attributes of a file
// before it writes them, and cannot read that file while they are empty.
func (s *Stack) repairBackend() {
	_ = filepath.Walk(s.backendDir(), func(path string, info fs.FileInfo, err error) error {
		if err == nil && filepath.Ext(path) == ".attrs" && info.Size() == 0 {
			return os.Remove(path)
		}
		return nil
	})
}

// State returns what `pulumi stack export` would print. Secrets stay encrypted.
func (s *Stack) State() (apitype.DeploymentV3, error) {
	data, err := os.ReadFile(s.StateFile())
	if err != nil {
		return apitype.DeploymentV3{}, err
	}
	var file struct {
		Checkpoint struct{ Latest apitype.DeploymentV3 }
	}
	if err := json.Unmarshal(data, &file); err != nil {
		return apitype.DeploymentV3{}, fmt.Errorf("reading %s: %w", s.StateFile(), err)
	}
	return file.Checkpoint.Latest, nil
}

// Outputs returns the stack's outputs. A secret one is an object that holds its "ciphertext";
// `pulumi stack output --show-secrets` reveals it.
func (s *Stack) Outputs() (map[string]any, error) {
	state, err := s.State()
	if err != nil {
		return nil, err
	}
	for _, r := range state.Resources {
		if r.Type == rootType {
			return r.Outputs, nil
		}
	}
	return map[string]any{}, nil
}
