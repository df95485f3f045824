package simulator

import (
	"cmp"
	"time"

	"github.com/hetznercloud/hcloud-go/v2/hcloud/schema"
)

var loadBalancerRoutes = []route{
	{"GET /load_balancers", listLoadBalancers},
	{"POST /load_balancers", with(createLoadBalancer)},
	{"GET /load_balancers/*", on(pathLoadBalancer, getLoadBalancer)},
	{"PUT /load_balancers/*", onWith(pathLoadBalancer, updateLoadBalancer)},
	{"DELETE /load_balancers/*", on(pathLoadBalancer, deleteLoadBalancer)},
	{"POST /load_balancers/*/actions/add_service", onWith(pathLoadBalancer, addService)},
	{"POST /load_balancers/*/actions/update_service", onWith(pathLoadBalancer, updateService)},
	{"POST /load_balancers/*/actions/delete_service", onWith(pathLoadBalancer, deleteService)},
	{"POST /load_balancers/*/actions/add_target", onWith(pathLoadBalancer, addTarget)},
	{"POST /load_balancers/*/actions/remove_target", onWith(pathLoadBalancer, removeTarget)},
	{"POST /load_balancers/*/actions/attach_to_network", onWith(pathLoadBalancer, attachLoadBalancer)},
	{"POST /load_balancers/*/actions/detach_from_network", onWith(pathLoadBalancer, detachLoadBalancer)},
	{"POST /load_balancers/*/actions/enable_public_interface", on(pathLoadBalancer, enablePublicInterface)},
	{"POST /load_balancers/*/actions/disable_public_interface", on(pathLoadBalancer, disablePublicInterface)},
	{"POST /load_balancers/*/actions/change_algorithm", onWith(pathLoadBalancer, changeAlgorithm)},
	{"POST /load_balancers/*/actions/change_type", onWith(pathLoadBalancer, changeLoadBalancerType)},
	{"POST /load_balancers/*/actions/change_protection", onWith(pathLoadBalancer, protectLoadBalancer)},
	{"POST /load_balancers/*/actions/change_dns_ptr", onWith(pathLoadBalancer, changeLoadBalancerPointer)},
}

type loadBalancer struct {
	identity
	publicNet
	Type       string      `json:"type"`
	Location   string      `json:"location"`
	Algorithm  string      `json:"algorithm"`
	Public     bool        `json:"public_interface"`
	Attachment *attachment `json:"private_net,omitempty"`
	Services   []service   `json:"services,omitempty"`
	Targets    []target    `json:"targets,omitempty"`
	Protected  bool        `json:"protected,omitempty"`
	GoneAt     time.Time   `json:"gone_at,omitzero"` // When its slow deletion ends.

	stale staleView
}

func (*loadBalancer) kind() string { return "load_balancer" }

func pathLoadBalancer(c *call) (*loadBalancer, error) { return c.LoadBalancers.findInPath(c.args[0]) }

func (p *project) typeOf(lb *loadBalancer) schema.LoadBalancerType {
	return p.loadBalancerTypes().named(lb.Type)
}

func listLoadBalancers(c *call) (reply, error) {
	return list(c, c.LoadBalancers, func(lb *loadBalancer) wireLoadBalancer { return readLoadBalancer(c, lb) })
}

func getLoadBalancer(c *call, lb *loadBalancer) (reply, error) {
	return ok(object{"load_balancer": readLoadBalancer(c, lb)})
}

// loadBalancerRequest is the body of POST /load_balancers.
type loadBalancerRequest struct {
	Name            string                                    `json:"name"`
	Labels          map[string]string                         `json:"labels"`
	Type            schema.IDOrName                           `json:"load_balancer_type"`
	Location        string                                    `json:"location"`
	NetworkZone     string                                    `json:"network_zone"`
	Algorithm       schema.LoadBalancerAlgorithm              `json:"algorithm"`
	Network         int64                                     `json:"network"`
	PublicInterface *bool                                     `json:"public_interface"`
	PublicNet       schema.LoadBalancerCreateRequestPublicNet `json:"public_net"`
	Services        []serviceRequest                          `json:"services"`
	Targets         []targetRequest                           `json:"targets"`
}

func (in loadBalancerRequest) location() (schema.Location, error) {
	switch {
	case (in.Location == "") == (in.NetworkZone == ""):
		return schema.Location{}, invalid("location", "exactly one of location and network_zone is required")
	case in.Location == "":
		return firstLocationIn(in.NetworkZone)
	default:
		return locations.choose(idOrName(in.Location))
	}
}

func createLoadBalancer(c *call, in loadBalancerRequest) (reply, error) {
	lb, err := c.addLoadBalancer(in, attachRequest{Network: in.Network}, c.cloud.quota)
	if err != nil {
		return reply{}, err
	}
	return c.actCreated("create_load_balancer", referTo(lb), object{"load_balancer": c.cloud.renderLoadBalancer(lb)},
		func() { c.removeLoadBalancer(lb) })
}

func (p *project) addLoadBalancer(in loadBalancerRequest, place attachRequest, quota int) (*loadBalancer, error) {
	lbType, typeErr := p.loadBalancerTypes().choose(in.Type)
	location, locationErr := in.location()
	public := publicNetRequest{IPv4: in.PublicNet.IPv4, IPv6: in.PublicNet.IPv6}
	lb := &loadBalancer{
		Type: lbType.Name, Location: location.Name,
		Algorithm: cmp.Or(in.Algorithm.Type, "round_robin"), Public: valueOr(in.PublicInterface, true),
	}
	err := cmp.Or(
		p.LoadBalancers.checkNew(in.Name, in.Labels), typeErr, locationErr,
		checkAlgorithm(lb.Algorithm), p.checkPublicNet(public, lb.Location),
	)
	switch {
	case err != nil:
	case len(p.LoadBalancers) >= quota:
		err = overLimit("load_balancers", quota)
	case !lb.Public && (public.IPv4 != 0 || public.IPv6 != 0):
		err = invalid("public_net", "needs the public interface")
	case place.Network != 0:
		lb.Attachment, err = p.newAttachment(lb.Location, place)
	case !lb.Public:
		err = errNotAttached
	}
	if err != nil {
		return nil, err
	}
	if err := p.furnish(lb, in.Services, in.Targets); err != nil {
		return nil, err
	}
	lb.identity = p.newIdentity(in.Name, in.Labels)
	lb.publicNet = p.assignPublicNet(public, lb.ID, lb.Location)
	p.LoadBalancers.add(lb)
	return lb, nil
}

// furnish gives a new load balancer its services and targets.
func (p *project) furnish(lb *loadBalancer, services []serviceRequest, targets []targetRequest) error {
	for _, wanted := range services {
		s, err := p.newService(lb, wanted)
		if err != nil {
			return err
		}
		lb.Services = append(lb.Services, s)
	}
	for _, wanted := range targets {
		t, err := p.newTarget(lb, wanted)
		if err != nil {
			return err
		}
		lb.Targets = append(lb.Targets, t)
	}
	return nil
}

func updateLoadBalancer(c *call, lb *loadBalancer, in identityUpdate) (reply, error) {
	if err := c.LoadBalancers.update(lb, in); err != nil {
		return reply{}, err
	}
	return ok(object{"load_balancer": c.cloud.renderLoadBalancer(lb)})
}

func deleteLoadBalancer(c *call, lb *loadBalancer) (reply, error) {
	if lb.Protected {
		return reply{}, protected("load balancer")
	}
	return c.act("delete_load_balancer", func() { c.beginDeletion(lb) }, referTo(lb))
}

func (p *project) removeLoadBalancer(lb *loadBalancer) {
	p.releasePublicNet(lb.publicNet)
	p.LoadBalancers.remove(lb)
}

func checkAlgorithm(algorithm string) error {
	return checkOneOf("type", algorithm, "round_robin", "least_connections")
}

func changeAlgorithm(c *call, lb *loadBalancer, in schema.LoadBalancerAlgorithm) (reply, error) {
	if err := checkAlgorithm(in.Type); err != nil {
		return reply{}, err
	}
	return c.act("change_algorithm", func() { lb.Algorithm = in.Type }, referTo(lb))
}

func changeLoadBalancerType(c *call, lb *loadBalancer, in schema.LoadBalancerActionChangeTypeRequest) (reply, error) {
	wanted, err := c.loadBalancerTypes().choose(in.LoadBalancerType)
	if err != nil {
		return reply{}, err
	}
	if wanted.Name != lb.Type {
		if err := cmp.Or(checkServicesFit(lb.Services, wanted), c.checkTargetsFit(lb, lb.Targets, wanted)); err != nil {
			return reply{}, refuse("invalid_load_balancer_type", "%s is too small: %s", wanted.Name, asRefusal(err).Message)
		}
	}
	return c.act("change_load_balancer_type", func() { lb.Type = wanted.Name }, referTo(lb))
}

func protectLoadBalancer(c *call, lb *loadBalancer, in schema.LoadBalancerActionChangeProtectionRequest) (reply, error) {
	return c.act("change_protection", func() { lb.Protected = valueOr(in.Delete, lb.Protected) }, referTo(lb))
}

func changeLoadBalancerPointer(c *call, lb *loadBalancer, in pointerRequest) (reply, error) {
	// A server has a whole /64, but a load balancer only one address in it.
	own := filter(c.addressesOf(lb.publicNet), func(ip *publicAddress) bool { return ip.host() == in.address() })
	return c.changePointer(referTo(lb), in, own...)
}
