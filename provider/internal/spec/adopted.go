package spec

import (
	"maps"
	"slices"
	"time"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/pulumi/pulumi/sdk/v3/go/common/slice"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
)

// Adopted is a snapshot of a load balancer at the time of its adoption. From then on, inputs that are left unset
// default to these values, so the snapshot is stored in the state.
type Adopted struct {
	ID               int64                  `pulumi:"id"`
	Name             input.Field[string]    `pulumi:"name"`
	Type             input.Field[string]    `pulumi:"type"`
	Algorithm        input.Field[Algorithm] `pulumi:"algorithm"`
	SubnetID         input.Field[string]    `pulumi:"subnetId"`
	PublicInterface  input.Field[bool]      `pulumi:"publicInterface"`
	DeleteProtection input.Field[bool]      `pulumi:"deleteProtection"`
	Labels           map[string]string      `pulumi:"labels"`
	Services         []Service              `pulumi:"services"`
	Targets          []Target               `pulumi:"targets"`
	// Dropped are the parts that the program had stopped declaring when the snapshot was last stored.
	Dropped Parts `pulumi:"dropped"`

	unseen bool
}

// Unseen returns the snapshot for a preview that will adopt a load balancer but cannot read it yet, because the adopt
// input or the connection is unknown. The values that would come from the load balancer are unknown.
func Unseen() *Adopted {
	unknown := input.Mark{Unknown: true}
	return &Adopted{
		Name: input.Of("", unknown), Type: input.Of("", unknown), Algorithm: input.Of(Algorithm(""), unknown),
		SubnetID: input.Of("", unknown), PublicInterface: input.Of(false, unknown), DeleteProtection: input.Of(true),
		unseen: true,
	}
}

// Adopt returns a snapshot of lb. subnetID is the subnet that lb is in, or empty if it is in none.
func Adopt(lb *hcloud.LoadBalancer, subnetID string) *Adopted {
	adopted := &Adopted{
		ID:              lb.ID,
		Name:            input.Of(lb.Name),
		Type:            input.Of(lb.LoadBalancerType.Name),
		Algorithm:       input.Of(Algorithm(lb.Algorithm.Type)),
		PublicInterface: input.Of(lb.PublicNet.Enabled),
		// Adoption turns delete protection on. In a snapshot from an earlier release, this is set only if the
		// protection was already on.
		DeleteProtection: input.Of(true),
		Labels:           maps.Clone(lb.Labels),
		Services:         ServicesOf(lb),
		Targets:          TargetsOf(lb),
	}
	delete(adopted.Labels, OwnerLabel)
	delete(adopted.Labels, ControllerLabel)
	if subnetID != "" {
		adopted.SubnetID = input.Of(subnetID)
	}
	return adopted
}

// reachedPublicly reports whether the load balancer had cloud servers as targets, and reached all of them over their
// public addresses.
func (a *Adopted) reachedPublicly() bool {
	return slices.ContainsFunc(a.Targets, func(t Target) bool { return t.Kind != IPTarget }) &&
		!slices.ContainsFunc(a.Targets, func(t Target) bool { return t.Private })
}

// ServicesOf converts the services of an existing load balancer, leaving out trial services.
func ServicesOf(lb *hcloud.LoadBalancer) []Service { return slice.Map(withoutTrials(lb), adoptService) }

func adoptService(live hcloud.LoadBalancerService) Service {
	service := Service{
		ListenPort:      input.Of(live.ListenPort),
		DestinationPort: input.Of(live.DestinationPort),
		Protocol:        input.Of(Protocol(live.Protocol)),
		ProxyProtocol:   input.Of(live.Proxyprotocol),
		HealthCheck:     input.Of(adoptCheck(live)),
	}
	if service.Protocol.Value == TCP {
		return service
	}
	service.HTTP = input.Of(HTTPSettings{
		StickySessions: input.Of(live.HTTP.StickySessions),
		CookieName:     input.Of(live.HTTP.CookieName),
		CookieLifetime: seconds(live.HTTP.CookieLifetime),
		RedirectHTTP:   input.Of(live.HTTP.RedirectHTTP),
		TimeoutIdle:    seconds(live.HTTP.TimeoutIdle),
	})
	for _, certificate := range live.HTTP.Certificates {
		service.CertificateIDs = input.Of(append(service.CertificateIDs.Value, input.Of(FormatID(certificate.ID))))
	}
	return service
}

func adoptCheck(service hcloud.LoadBalancerService) HealthCheck {
	live := service.HealthCheck
	check := HealthCheck{
		Protocol: input.Of(Protocol(live.Protocol)),
		Interval: seconds(live.Interval),
		Timeout:  seconds(live.Timeout),
		Retries:  input.Of(live.Retries),
	}
	// A check on the destination port should follow that port when it changes.
	if live.Port != service.DestinationPort {
		check.Port = input.Of(live.Port)
	}
	if live.HTTP != nil {
		check.Path = input.Of(live.HTTP.Path)
		check.Domain = input.Of(live.HTTP.Domain)
		check.Response = input.Of(live.HTTP.Response)
		check.StatusCodes = input.ListOf(live.HTTP.StatusCodes...)
		check.TLS = input.Of(live.HTTP.TLS)
	}
	return check
}

func seconds(d time.Duration) input.Field[int] { return input.Of(int(d.Seconds())) }
