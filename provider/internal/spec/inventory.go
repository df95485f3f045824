package spec

import (
	"slices"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
)

// An Inventory is a set of services, each named by its port, and targets.
type Inventory struct {
	Ports   []int    `pulumi:"ports"`
	Targets []Target `pulumi:"targets"`
}

// InventoryOf lists what a live load balancer has. That is nothing if lb is nil.
func InventoryOf(lb *hcloud.LoadBalancer) (live Inventory) {
	if lb == nil {
		return live
	}
	for _, service := range lb.Services {
		live.Ports = append(live.Ports, service.ListenPort)
	}
	live.Targets = TargetsOf(lb)
	return live
}

// Inventory lists what is declared. It is unknown if anything is missing for that reason.
func (s *Spec) Inventory() input.Field[Inventory] {
	declared := input.Of(Inventory{Ports: s.Ports(), Targets: s.KnownTargets()})
	declared.Unknown = s.Distribution.Unknown || s.DefaultServices.Unknown
	for _, service := range s.Listeners {
		declared.Mark = input.Join(declared.Mark, service.ListenPort.Mark)
	}
	for _, target := range s.Targets {
		declared.Mark = input.Join(declared.Mark, target.Mark)
	}
	return declared
}

// Empty reports whether there is nothing in i.
func (i Inventory) Empty() bool { return len(i.Ports)+len(i.Targets) == 0 }

// Without returns what is in i and not in other.
func (i Inventory) Without(other Inventory) Inventory {
	return Inventory{
		Ports:   slices.DeleteFunc(slices.Clone(i.Ports), func(port int) bool { return slices.Contains(other.Ports, port) }),
		Targets: slices.DeleteFunc(slices.Clone(i.Targets), func(t Target) bool { return t.In(other.Targets) }),
	}
}

// Within returns what is in both i and other.
func (i Inventory) Within(other Inventory) Inventory { return i.Without(i.Without(other)) }

// With returns what is in either i or other.
func (i Inventory) With(other Inventory) Inventory {
	other = other.Without(i)
	return Inventory{slices.Concat(i.Ports, other.Ports), slices.Concat(i.Targets, other.Targets)}
}
