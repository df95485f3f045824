package spec_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

func TestAnIgnoredPathIsHonouredOrWarnedOf(t *testing.T) {
	for path, want := range map[string]string{
		"type": "type", "algorithm": "algorithm", "name": "name", "labels": "labels",
		`["type"]`: "type", "Name": "name",
		"labels.team": "", `labels["team"]`: "", "loadBalancerType": "", "deleteProtection": "", "*": "",
	} {
		report := &input.Report{}
		settings := spec.Ignored([]string{path}, report)
		if want != "" {
			assert.Equal(t, []string{want}, settings, path)
			assert.Empty(t, report.Warnings, path)
		} else if assert.Empty(t, settings, path) && assert.Len(t, report.Warnings, 1, path) {
			assert.Contains(t, report.Warnings[0], fmt.Sprintf("ignoreChanges: %q cannot be ignored", path))
		}
	}
}
