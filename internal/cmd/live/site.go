package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
)

const (
	serverTypeVariable = "HCLOUDX_LIVE_SERVER_TYPE"
	locationVariable   = "HCLOUDX_LIVE_LOCATION"

	// Hetzner's own tests use these, so they are the likeliest to be on sale.
	defaultServerType = "cpx12"
	defaultLocation   = "hel1"
)

// A site is where the check runs, and on what.
type site struct {
	serverType, location, networkZone string
	// Some questions need a second location, or a second network zone.
	otherLocation, otherNetworkZone string
}

// A setting is an environment variable that names something in Hetzner's catalog.
type setting struct{ variable, typed, fallback string }

func (s setting) name() string {
	return cmp.Or(strings.ToLower(strings.TrimSpace(s.typed)), s.fallback)
}

func (s setting) String() string {
	if strings.TrimSpace(s.typed) == "" {
		return fmt.Sprintf("%s is not set, and its default %q", s.variable, s.fallback)
	}
	return fmt.Sprintf("%s: %q", s.variable, s.typed)
}

// chooseSite checks the user's choice against Hetzner's catalog. It changes nothing.
func chooseSite(ctx context.Context, client *hcloud.Client, getenv func(string) string) (site, error) {
	locations, locationsErr := client.Location.All(ctx)
	types, typesErr := client.ServerType.All(ctx)
	if err := cmp.Or(locationsErr, typesErr); err != nil {
		return site{}, fmt.Errorf("reading the locations and server types: %w", err)
	}
	return catalog{locations, types}.choose(
		setting{serverTypeVariable, getenv(serverTypeVariable), defaultServerType},
		setting{locationVariable, getenv(locationVariable), defaultLocation},
	)
}

// A catalog is what Hetzner offers.
type catalog struct {
	locations []*hcloud.Location
	types     []*hcloud.ServerType
}

func (c catalog) choose(serverType, location setting) (site, error) {
	var typeErr, locationErr error
	typeNames := c.typeNames(func(*hcloud.ServerType) bool { return true })
	if !slices.Contains(typeNames, serverType.name()) {
		typeErr = fmt.Errorf("%s is not a server type.\nSet %s to one of %s",
			serverType, serverType.variable, strings.Join(typeNames, ", "))
	}
	var locationNames []string
	for _, l := range c.locations {
		locationNames = append(locationNames, l.Name)
	}
	here := slices.Index(locationNames, location.name())
	if here < 0 {
		locationErr = fmt.Errorf("%s is not a location.\nSet %s to one of %s",
			location, location.variable, strings.Join(locationNames, ", "))
	}
	if err := errors.Join(typeErr, locationErr); err != nil {
		return site{}, err
	}
	if chosen := c.types[slices.Index(typeNames, serverType.name())]; !onSale(chosen, location.name()) {
		return site{}, fmt.Errorf("%s is not on sale in %s (%s).\n%s",
			serverType, location.name(), location.variable, c.alternatives(chosen, location.name()))
	}
	return c.siteAt(c.locations[here], serverType.name()), nil
}

// siteAt prefers a second location in the same network zone, so that only the location can be why Hetzner refuses.
func (c catalog) siteAt(here *hcloud.Location, serverType string) site {
	var near, far, farZone string
	for _, l := range c.locations {
		if l.NetworkZone != here.NetworkZone {
			far, farZone = cmp.Or(far, l.Name), cmp.Or(farZone, string(l.NetworkZone))
		} else if l.Name != here.Name {
			near = cmp.Or(near, l.Name)
		}
	}
	return site{
		serverType: serverType, location: here.Name, networkZone: string(here.NetworkZone),
		otherLocation: cmp.Or(near, far), otherNetworkZone: farZone,
	}
}

// alternatives says what to do about a type that is not on sale in a location.
func (c catalog) alternatives(chosen *hcloud.ServerType, location string) string {
	var ways, elsewhere []string
	if others := c.typeNames(func(t *hcloud.ServerType) bool { return onSale(t, location) }); len(others) > 0 {
		ways = append(ways, serverTypeVariable+" to one of "+strings.Join(others, ", "))
	}
	for _, l := range c.locations {
		if onSale(chosen, l.Name) {
			elsewhere = append(elsewhere, l.Name)
		}
	}
	if len(elsewhere) > 0 {
		ways = append(ways, locationVariable+" to one of "+strings.Join(elsewhere, ", "))
	}
	if len(ways) == 0 {
		return fmt.Sprintf("Change both %s and %s, or try again later", serverTypeVariable, locationVariable)
	}
	return "Set " + strings.Join(ways, ", or set ")
}

func (c catalog) typeNames(keep func(*hcloud.ServerType) bool) (names []string) {
	for _, t := range c.types {
		if keep(t) {
			names = append(names, t.Name)
		}
	}
	return names
}

func onSale(t *hcloud.ServerType, location string) bool {
	return slices.ContainsFunc(t.Locations, func(l hcloud.ServerTypeLocation) bool {
		return l.Available && l.Location.Name == location
	})
}
