package main

import (
	"encoding/json"

	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
)

// hcloudSDK is the oldest version of the hcloud SDK that the generated SDKs accept. That dependency makes `pulumi
// install` fetch an hcloud plugin. The child resources use the plugin version in go.mod, which the engine downloads on
// first use if it differs.
const hcloudSDK = "1.41.0"

type settings = map[string]any

func raw(language settings) schema.RawMessage { return must(json.Marshal(language)) }

// languageSettings names each SDK's package and what it depends on.
func languageSettings() map[string]schema.RawMessage {
	return map[string]schema.RawMessage{
		"go": raw(settings{
			"respectSchemaVersion": true,
			"importBasePath":       module + "/sdk/go/hcloudx",
			"internalDependencies": []string{"github.com/pulumi/pulumi-hcloud/sdk/go/hcloud"},
		}),
		"nodejs": raw(settings{
			"respectSchemaVersion": true,
			"packageName":          "@" + owner + "/hcloudx",
			"packageDescription":   summary,
			"typescriptVersion":    "^5.9.0",
			"dependencies":         settings{"@pulumi/hcloud": "^" + hcloudSDK},
		}),
		"python": raw(settings{
			"respectSchemaVersion": true,
			"packageName":          "pulumi_hcloudx",
			"pyproject":            settings{"enabled": true},
			"requires":             settings{"pulumi-hcloud": ">=" + hcloudSDK + ",<2.0.0"},
		}),
		"csharp": raw(settings{
			"respectSchemaVersion": true,
			"rootNamespace":        "Pulumihcloudx",
			"namespaces":           settings{"hcloudx": "HCloudX"},
			"packageReferences":    settings{"Pulumi.HCloud": "[" + hcloudSDK + ",2)"},
		}),
		"java": raw(settings{
			"basePackage":  "io.github.pulumihcloudx",
			"dependencies": settings{"com.pulumi:pulumi": "1.36.1"},
		}),
	}
}
