package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/visitor"
)

// roll replaces both servers, and takes the second out of service in the same run. The first one's successor must then
// carry all of the traffic.
//
// Failed requests fail the check only at its end. They are to be expected if Hetzner sends requests to a server that
// is still booting, and one of the later questions finds out whether it does.
func (c *cluster) roll(ctx context.Context) error {
	before, err := c.serverIDs(ctx)
	if err != nil {
		return err
	}
	c.version, c.resting = c.version+1, nodeNames[1]
	requests := visitor.Start(c.dial, c.output("endpoint"))
	err = c.up(ctx, c.pin)
	if report := requests.Stop(); len(report.Failures) > 0 {
		c.lostInRoll = fmt.Errorf("while the group rolled, %s", report)
	}
	if err != nil {
		return err
	}

	after, err := c.serverIDs(ctx)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(after, func(id int64) bool { return slices.Contains(before, id) }) {
		return fmt.Errorf("both servers should be new, but they were %v and are %v", before, after)
	}
	if now := visitor.Start(c.dial, c.output("endpoint")).Stop(); !slices.Equal(now.Servers(), nodeNames[:1]) {
		return fmt.Errorf("only %s should answer now: %s", nodeNames[0], now)
	}
	return nil
}
