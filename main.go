// Command pulumi-resource-hcloudx is the Pulumi plugin of the hcloudx package.
package main

import (
	"context"
	_ "embed"
	"fmt"
	"os"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider"
)

//go:embed schema.json
var schema string

func main() {
	if len(os.Args) == 2 && (os.Args[1] == "--version" || os.Args[1] == "-version") {
		fmt.Println(provider.Version)
		return
	}
	if err := provider.Serve(context.Background(), schema); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
