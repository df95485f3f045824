package main

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	"github.com/pulumihcloudx/pulumi-hcloudx/internal/visitor"
)

var progressOfARoll = regexp.MustCompile(`node \d+ of \d+ \(\S+\): .*`)

func (d *demo) roll(ctx context.Context) error {
	d.version = "v2"
	d.printf("  userData: %s\n\n", d.version)
	result, requests := d.deployUnderRequests(ctx)
	if result.Err != nil {
		return result.Err
	}
	for _, line := range progressOfARoll.FindAllString(result.Output, -1) {
		d.printf("  %s\n", line)
	}
	return d.showRequests(requests)
}

func (d *demo) mistypePort(ctx context.Context) error {
	d.mistypedPort = 6433
	defer func() { d.mistypedPort = 0 }()
	d.printf("  services: [{listenPort: %d, destinationPort: %d}]\n\n", apiPort, d.mistypedPort)
	result, requests := d.deployUnderRequests(ctx)
	if result.Err == nil {
		return errors.New("the run with the mistyped port has succeeded")
	}
	_, refusal, found := strings.Cut(strings.Join(result.Messages("error"), "\n"), "services: ")
	if !found {
		return result.Err
	}
	refusal, _, _ = strings.Cut(refusal, "\nCorrect the service")
	d.printf("  The run fails: %s\n", strings.ReplaceAll(refusal, "\n", "\n  "))
	return d.showRequests(requests)
}

func (d *demo) deployUnderRequests(ctx context.Context) (sandbox.Result, visitor.Report) {
	requests := visitor.Start(d.cloud.DialContext, d.endpoint)
	result := d.deploy(ctx)
	return result, requests.Stop()
}

// showRequests fails if any request did.
func (d *demo) showRequests(report visitor.Report) error {
	answered := 0
	for _, count := range report.Answers {
		answered += count
	}
	d.printf("\n  Meanwhile %d requests were answered, and %d failed.\n", answered, len(report.Failures))
	if len(report.Failures) > 0 {
		return fmt.Errorf("no request should have failed: %s", report)
	}
	return nil
}
