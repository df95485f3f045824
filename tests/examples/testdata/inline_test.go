package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/auto"
)

// TestMain stands in for the main function of the package that this file is copied into. It runs that package's program
// on the stack in the current folder: preview, up or destroy. A preview prints its count of each kind of step.
func TestMain(*testing.M) {
	if err := inline(context.Background(), os.Args[1]); err != nil {
		// With Pulumi's SDK loaded, log.Fatal prints nothing.
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func inline(ctx context.Context, operation string) error {
	stack, err := auto.SelectStackInlineSource(ctx, "dev", "sandbox", program, auto.WorkDir("."))
	if err != nil {
		return err
	}
	switch operation {
	case "preview":
		preview, err := stack.Preview(ctx)
		if err != nil {
			return err
		}
		return json.NewEncoder(os.Stdout).Encode(preview.ChangeSummary)
	case "up":
		_, err = stack.Up(ctx)
	case "destroy":
		_, err = stack.Destroy(ctx)
	default:
		err = fmt.Errorf("unknown operation %s", operation)
	}
	return err
}
