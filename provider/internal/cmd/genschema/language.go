package main

import (
	"encoding/json"

	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
)

// hcloudSDK is the oldest hcloud SDK that goes with this package. Depending on it makes `pulumi install` fetch an hcloud
// plugin. The children ask for the version in go.mod, which the engine downloads on first use if it is another.
const hcloudSDK = "1.41.0"

type settings = map[string]any

// languageSettings names each SDK's package and what it depends on.
func languageSettings() (map[string]schema.RawMessage, error) {
	languages := map[string]settings{
		"go": {
			"respectSchemaVersion": true,
			"importBasePath":       module + "/sdk/go/hcloudx",
			"internalDependencies": []string{"github.com/pulumi/pulumi-hcloud/sdk/go/hcloud"},
		},
		"nodejs": {
			"respectSchemaVersion": true,
			"packageName":          "@" + owner + "/hcloudx",
			"packageDescription":   summary,
			"typescriptVersion":    "^5.9.0",
			"dependencies":         settings{"@pulumi/hcloud": "^" + hcloudSDK},
		},
		"python": {
			"respectSchemaVersion": true,
			"packageName":          "pulumi_hcloudx",
			"pyproject":            settings{"enabled": true},
			"requires":             settings{"pulumi-hcloud": ">=" + hcloudSDK + ",<2.0.0"},
		},
		"csharp": {
			"respectSchemaVersion": true,
			"rootNamespace":        "Pulumihcloudx",
			"namespaces":           settings{"hcloudx": "HCloudX"},
			"packageReferences":    settings{"Pulumi.HCloud": "[" + hcloudSDK + ",2)"},
		},
		"java": {
			"basePackage":  "io.github.pulumihcloudx",
			"dependencies": settings{"com.pulumi:pulumi": "1.36.1"},
		},
	}

	encoded := map[string]schema.RawMessage{}
	for name, language := range languages {
		text, err := json.Marshal(language)
		if err != nil {
			return nil, err
		}
		encoded[name] = text
	}
	return encoded, nil
}
