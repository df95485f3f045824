package simulator

// liftProtectionRoute is the simulator's own. Hetzner has nothing under /simulator, so it is harmless if sent there.
var liftProtectionRoute = route{"POST /simulator/lift_protection", liftProtection}

// liftProtection lets a trial of a stack end with its destruction, whatever the program protects.
func liftProtection(c *call) (reply, error) {
	for _, r := range c.Networks {
		r.Protected = false
	}
	for _, r := range c.Servers {
		r.Protected = false
	}
	for _, r := range c.LoadBalancers {
		r.Protected = false
	}
	for _, r := range c.PrimaryIPs {
		r.Protected = false
	}
	for _, r := range c.FloatingIPs {
		r.Protected = false
	}
	for _, r := range c.Volumes {
		r.Protected = false
	}
	for _, r := range c.Images {
		r.Protected = false
	}
	for _, z := range c.Zones {
		z.Protected = false
		for _, set := range z.RRSets {
			set.Protected = false
		}
	}
	return noContent()
}
