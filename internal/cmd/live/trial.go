package main

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/hetznercloud/hcloud-go/v2/hcloud/schema"
)

const (
	timeoutVariable = "HCLOUDX_HEALTH_TIMEOUT"
	periodVariable  = "HCLOUDX_HEALTH_PERIOD"
)

// mistype requires the trial to stop a wrong destination port before it reaches the service.
func (c *cluster) mistype(ctx context.Context) error {
	before, err := c.services(ctx)
	if err != nil {
		return err
	}
	c.destinationPort = apiPort + 1
	// The trial fails only when its wait times out. This leaves the check the time to reach its verdict.
	c.stack.Setenv(timeoutVariable, (2*c.period(quick) + c.settleTime).String())
	defer func() {
		c.destinationPort = apiPort
		c.stack.Setenv(timeoutVariable, "")
	}()

	return c.underRequests(func() error {
		switch err := c.up(ctx, c.pin); {
		case err == nil:
			return errors.New("`pulumi up` has accepted a destination port on which nothing listens")
		case !strings.Contains(err.Error(), "has failed its trial"):
			return fmt.Errorf("`pulumi up` has failed, but not in the trial: %w", err)
		}
		after, err := c.services(ctx)
		if err == nil && !reflect.DeepEqual(before, after) {
			return fmt.Errorf("the failed trial has changed the services from %+v to %+v", before, after)
		}
		return err
	})
}

// changeCheck requires a sound health check to pass its trial, and to reach the service.
func (c *cluster) changeCheck(ctx context.Context) error {
	const path = "/tried"
	c.check = object{"protocol": "http", "tls": true, "path": path, "statusCodes": []string{"200"}}
	return c.underRequests(func() error {
		if err := c.up(ctx, c.pin); err != nil {
			return err
		}
		services, err := c.services(ctx)
		if err != nil {
			return err
		}
		if len(services) != 1 || services[0].HealthCheck.HTTP == nil || services[0].HealthCheck.HTTP.Path != path {
			return fmt.Errorf("there should be one service, which checks %s, but there are %+v", path, services)
		}
		// If Hetzner judged the service otherwise than the trial, the requests would fail only after this time.
		return sleep(ctx, c.period(quick)+c.settleTime)
	})
}

func (c *cluster) services(ctx context.Context) ([]schema.LoadBalancerService, error) {
	r, err := c.send(ctx, "GET /load_balancers/"+c.output("loadBalancerId"))
	return r.loadBalancer.Services, err
}
