package spec

import (
	"cmp"
	"slices"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
)

// Ports that have special defaults.
const (
	APIPort   = 6443
	HTTPPort  = 80
	HTTPSPort = 443
	maxPort   = 65535

	rke2JoinPort = 9345
	k0sJoinPort  = 9443
)

var (
	extraPorts = map[Distribution][]int{Rke2: {rke2JoinPort}, K0s: {8132, k0sJoinPort}}
	joinPorts  = map[Distribution]int{Rke2: rke2JoinPort, K0s: k0sJoinPort}
)

var cookieName = matching("^[!#$%&'*+.^_`|~0-9A-Za-z-]{1,100}$",
	"is not a cookie name. Use up to 100 letters, digits, '-' and '_'.")

func (s *Service) clean(c cleaner) {
	if !s.ListenPort.Set {
		c.Reject(&s.ListenPort.Meta, "is required. Set it to the port that clients connect to.")
	}
	c.between(&s.ListenPort, 1, maxPort)
	c.between(&s.DestinationPort, 1, maxPort)
	oneOf(c, &s.Protocol, TCP, HTTP, HTTPS)
	s.HealthCheck.Value.clean(c)
	c.text(&s.HTTP.Value.CookieName, cookieName)
	c.between(&s.HTTP.Value.CookieLifetime, 30, 86400)
	c.between(&s.HTTP.Value.TimeoutIdle, 30, 300)
	c.texts(&s.CertificateIDs, maxCertificates, hetznerID)
	c.texts(&s.ManagedCertificateDomains, maxDomains, hostnameOrWildcard)
	sortSet(&s.CertificateIDs)
	sortSet(&s.ManagedCertificateDomains)
}

// sortSet sorts a list and removes its duplicates, so that reordering the input is not a change.
func sortSet[T cmp.Ordered](list *input.List[T]) {
	slices.SortStableFunc(list.Value, func(a, b input.Field[T]) int { return cmp.Compare(a.Value, b.Value) })
	list.Value = slices.CompactFunc(list.Value, func(a, b input.Field[T]) bool {
		return a.Known() && Is(b, a.Value)
	})
}

// Redirects reports whether the service is known to answer on port 80 as well.
func (s Service) Redirects() bool {
	return Is(s.Protocol, HTTPS) && Is(s.HTTP.Value.RedirectHTTP, true)
}

// OnPort80 reports whether the service is known to use port 80, by itself or for its redirect.
func (s Service) OnPort80() bool { return Is(s.ListenPort, HTTPPort) || s.Redirects() }

// ForwardsToAPI reports whether the service is known to lead to the Kubernetes API: it forwards to port 6443, or it
// passes TCP from port 6443 to an API server on another port.
func (s Service) ForwardsToAPI() bool {
	return Is(s.DestinationPort, APIPort) || Is(s.ListenPort, APIPort) && Is(s.Protocol, TCP)
}

// ChangesProtocol reports whether s is known to have a different protocol than the existing service, which may be nil.
func (s Service) ChangesProtocol(live *hcloud.LoadBalancerService) bool {
	return live != nil && s.Protocol.Known() && s.Protocol.Value != Protocol(live.Protocol)
}

// listeners merges the declared services with the role's defaults, fills in and checks each, and sorts them by port.
func (s *Spec) listeners(adopted *Adopted, report *input.Report) []Service {
	if Is(s.CloudControllerManaged, true) {
		return nil
	}
	var declared []Service
	for _, item := range s.Services.Value {
		service := item.Value
		if first, repeated := onPort(declared, service.ListenPort); repeated {
			report.Refuse(service.ListenPort.Meta,
				"port %d is also given in "+first.ListenPort.Path+". Merge the two services.", service.ListenPort.Value)
			continue
		}
		declared = append(declared, service)
	}

	// Add each default service as if it were declared with only its port. Skip port 80 if an adopted HTTPS service uses
	// it for its redirect.
	redirected := slices.ContainsFunc(adopted.Services, func(was Service) bool {
		now, _ := onPort(declared, was.ListenPort)
		return was.Redirects() && now.completedFrom(was).Redirects()
	})
	for _, port := range s.defaultPorts() {
		if _, given := onPort(declared, port); !given && (!redirected || port.Value != HTTPPort) {
			declared = append(declared, Service{ListenPort: port})
		}
	}

	services := make([]Service, len(declared))
	for i, service := range declared {
		services[i] = service.completedFrom(s.baseFor(service, declared))
		service.checkAgainst(services[i], report)
		services[i].refuseTrialPorts(report)
	}
	if !s.DefaultServices.Unknown && !s.CloudControllerManaged.Unknown && !adopted.unseen {
		checkRedirects(services, report)
	}
	slices.SortStableFunc(services, func(a, b Service) int {
		return cmp.Compare(a.ListenPort.Value, b.ListenPort.Value)
	})
	return services
}

func onPort(services []Service, port input.Field[int]) (Service, bool) {
	for _, service := range services {
		if port.Known() && Is(service.ListenPort, port.Value) {
			return service, true
		}
	}
	return Service{}, false
}

func (s *Spec) defaultPorts() []input.Field[int] {
	switch {
	case Is(s.DefaultServices, false):
		return nil
	case s.Role.Unknown:
		return []input.Field[int]{input.Of(0, s.Role.Mark)}
	case s.Role.Value == Ingress:
		return input.ListOf(HTTPPort, HTTPSPort).Value
	case s.Role.Value == Combined:
		return input.ListOf(append(s.controlPlanePorts(), HTTPPort, HTTPSPort)...).Value
	default:
		return input.ListOf(s.controlPlanePorts()...).Value
	}
}

func (s *Spec) controlPlanePorts() []int {
	return append([]int{APIPort}, extraPorts[s.Distribution.Value]...)
}

// baseFor returns the defaults that are specific to service: the adopted service on its port, and the Kubernetes API's
// health check where that applies. They take precedence over the general defaults.
func (s *Spec) baseFor(service Service, declared []Service) Service {
	base, wasAdopted := onPort(s.adopted.Services, service.ListenPort)
	completed, check := service.completedFrom(base), &base.HealthCheck.Value
	isRke2Join := s.ServesAPI() && Is(s.Distribution, Rke2) && Is(completed.DestinationPort, rke2JoinPort)
	switch {
	case s.probesAPI(completed):
		// This also fills in an adopted TCP check, so that it suits the API server if the user changes it to HTTP.
		*check = check.forAPI()
	case isRke2Join && !wasAdopted && !service.HealthCheck.Value.setsWhatToProbe():
		// An rke2 server opens the join port before it has finished joining, so probe its API instead.
		*check = s.apiProbe(declared)
	}
	if s.adopted.unseen {
		unknown := input.Mark{Unknown: true}
		base.Protocol = input.Of(Protocol(""), unknown)
		base.CertificateIDs = input.Of([]input.Field[string]{input.Of("", unknown)})
	}
	return base
}

// probesAPI reports whether the health check of service goes to the Kubernetes API server. The default service on port
// 6443 always counts. service must have its defaults filled in.
func (s *Spec) probesAPI(service Service) bool {
	port := service.HealthCheck.Value.Port
	probesAPIDestination := service.ForwardsToAPI() && port.Value == service.DestinationPort.Value
	isDefaultAPIService := Is(service.ListenPort, APIPort) && !Is(s.DefaultServices, false)
	return s.ServesAPI() && (Is(port, APIPort) || probesAPIDestination || isDefaultAPIService)
}

// apiProbe returns the health check of the Kubernetes API's service, with interval, timeout and retries unset.
func (s *Spec) apiProbe(declared []Service) HealthCheck {
	i := slices.IndexFunc(declared, func(service Service) bool { return Is(service.ListenPort, APIPort) })
	if i < 0 {
		i = slices.IndexFunc(declared, Service.ForwardsToAPI)
	}
	if i < 0 {
		return HealthCheck{Port: input.Of(APIPort)}.forAPI()
	}
	check, unset := declared[i].completedFrom(s.baseFor(declared[i], nil)).HealthCheck.Value, input.Field[int]{}
	check.Interval, check.Timeout, check.Retries = unset, unset, unset
	return check
}

// completedFrom fills in the unset fields of s from base, and then from the defaults. Every field gets a value, because
// the hcloud provider would keep the old value of a field that the user removes.
func (s Service) completedFrom(base Service) Service {
	s.DestinationPort = s.DestinationPort.Else(base.DestinationPort).Else(s.ListenPort)
	s.Protocol = s.Protocol.Else(base.Protocol).Or(TCP)
	s.ProxyProtocol = s.ProxyProtocol.Else(base.ProxyProtocol).Or(false)
	s.HealthCheck.Value = s.HealthCheck.Value.completedFrom(base.HealthCheck.Value, s)
	if !s.ManagedCertificateDomains.Set && Is(s.Protocol, HTTPS) {
		s.CertificateIDs = s.CertificateIDs.Else(base.CertificateIDs)
	}

	http, was := &s.HTTP.Value, base.HTTP.Value
	http.StickySessions = http.StickySessions.Else(was.StickySessions).Or(false)
	http.CookieName = http.CookieName.Else(was.CookieName).Or("HCLBSTICKY")
	http.CookieLifetime = http.CookieLifetime.Else(was.CookieLifetime).Or(300)
	http.TimeoutIdle = http.TimeoutIdle.Else(was.TimeoutIdle).Or(50)
	if Is(s.Protocol, HTTPS) {
		http.RedirectHTTP = http.RedirectHTTP.Else(was.RedirectHTTP)
	}
	http.RedirectHTTP = http.RedirectHTTP.Or(false)
	return s
}

// checkAgainst refuses contradictions in s, the service as the user wrote it. complete is s with its defaults filled
// in.
func (s Service) checkAgainst(complete Service, report *input.Report) {
	s.HealthCheck.Value.checkAgainst(complete.HealthCheck.Value, report)
	protocol := complete.Protocol
	switch {
	case protocol.Unknown:
		return
	case protocol.Value == HTTPS:
		if !complete.CertificateIDs.Set && !complete.ManagedCertificateDomains.Set {
			report.Refuse(protocol.Meta, `"https" needs a certificate. Set certificateIds or `+
				`managedCertificateDomains, or use "tcp" to pass TLS through to the targets.`)
		}
		return
	case protocol.Value == TCP && s.HTTP.Known():
		report.Refuse(s.HTTP.Meta,
			`has no meaning for a "tcp" service. Remove it, or set protocol to "http" or "https".`)
	case Is(s.HTTP.Value.RedirectHTTP, true):
		report.Refuse(s.HTTP.Value.RedirectHTTP.Meta,
			`true has no meaning for an "http" service. Set it on the "https" service.`)
	}
	for _, certificates := range []input.Meta{s.CertificateIDs.Meta, s.ManagedCertificateDomains.Meta} {
		if certificates.Known() {
			report.Refuse(certificates,
				`has no meaning for a %q service. Remove it, or set protocol to "https".`, protocol.Value)
		}
	}
}

func checkRedirects(services []Service, report *input.Report) {
	_, occupied := onPort(services, input.Of(HTTPPort))
	for _, service := range services {
		if !service.Redirects() {
			continue
		}
		if occupied {
			report.Refuse(service.HTTP.Value.RedirectHTTP.Meta, "the redirect of port %d needs port 80, which "+
				"another service uses. Remove redirectHttp or that service; "+
				"defaultServices: false removes the default one.", service.ListenPort.Value)
		}
		occupied = true
	}
}
