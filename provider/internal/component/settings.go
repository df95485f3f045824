package component

import (
	"context"
	"maps"
	"slices"
	"strconv"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// settingsIn reads the known settings from the properties of hcloud's load balancer.
func settingsIn(properties resource.PropertyMap) spec.Settings {
	lb := decode[struct {
		Name      input.Field[string]                         `pulumi:"name"`
		Type      input.Field[string]                         `pulumi:"loadBalancerType"`
		Labels    input.Field[map[string]input.Field[string]] `pulumi:"labels"`
		Protected input.Field[bool]                           `pulumi:"deleteProtection"`
		Algorithm struct {
			Type input.Field[spec.Algorithm] `pulumi:"type"`
		} `pulumi:"algorithm"`
	}](properties)
	return knownSettings(spec.Args{Name: lb.Name, Type: lb.Type, Algorithm: lb.Algorithm.Type, Labels: lb.Labels, DeleteProtection: lb.Protected})
}

func knownSettings(args spec.Args) spec.Settings {
	settings, labels, labelsKnown := spec.Settings{}, map[string]string{}, args.Labels.Known()
	for key, value := range args.Labels.Value {
		labels[key], labelsKnown = value.Value, labelsKnown && value.Known()
	}
	set := func(setting, value string, known bool) {
		if known {
			settings[setting] = value
		}
	}
	set(spec.NameSetting, args.Name.Value, args.Name.Known())
	set(spec.TypeSetting, args.Type.Value, args.Type.Known())
	set(spec.AlgorithmSetting, string(args.Algorithm.Value), args.Algorithm.Known())
	set(spec.LabelsSetting, spec.FormatLabels(labels), labelsKnown)
	set(spec.ProtectionSetting, strconv.FormatBool(args.DeleteProtection.Value), args.DeleteProtection.Known())
	return settings
}

// A drift is one load balancer's settings from every side.
type drift struct {
	live, declared spec.Settings
	// held are in the state. sent is what an update last delivered, as far as is known.
	held, sent spec.Settings
	// wanted are the engine's inputs if it is updating the load balancer. retried is true if they are as in its last try.
	wanted  spec.Settings
	retried bool
}

// judge returns the settings that a failed update recorded and never sent, and warns of those set by hand.
func (d drift) judge(report *input.Report) (unsent spec.Settings) {
	unsent = spec.Settings{}
	for _, setting := range slices.Sorted(maps.Keys(d.declared)) {
		live, declared, at := d.live[setting], d.declared[setting], input.Meta{Path: setting}
		wanted, updating := d.wanted[setting]
		sent, sentKnown := d.sent[setting]
		switch engineWrites := updating && wanted != d.held[setting]; {
		case live == declared, updating && live == wanted:
		case engineWrites && sentKnown && live != sent:
			report.Warn(at, "is %q in Hetzner, and this run changes it to %q. If it was set by hand and should stay, declare it.", live, wanted)
		case engineWrites:
		case d.retried && updating && (sentKnown && sent != wanted || d.sent == nil):
			unsent[setting] = wanted
		case live != d.held[setting]:
			report.Warn(at, "is %q in Hetzner and %q here, and this run leaves it so. Declare it to keep it, "+
				"or run `pulumi up --refresh` to go back.", live, declared)
		}
	}
	return unsent
}

// compareSettings is given the engine's update, or only the state's outputs if there is none.
func (b *builder) compareSettings(ctx context.Context, update *pulumi.ResourceHookArgs) error {
	declared := b.spec.Args
	declared.Labels.Value = b.wantedLabels()
	lb, report := b.plan.Kept(), b.report.Branch()
	unsent := drift{
		live: spec.SettingsOf(lb), declared: knownSettings(declared), held: settingsIn(update.OldOutputs), sent: b.plan.Memory.Sent,
		wanted: settingsIn(update.NewInputs), retried: update.NewInputs.DeepEquals(update.OldInputs),
	}.judge(report)
	if err := b.show(report); err != nil || len(unsent) == 0 || b.ctx.DryRun() {
		return err
	}
	return b.project.Edit(ctx, b.plan.Memory.Owner, lb.ID, func(lb *cloud.Editor) error {
		for setting, value := range unsent {
			if err := lb.Set(ctx, setting, value); err != nil {
				return err
			}
		}
		return nil
	})
}

// A serviceBody is a service as hcloud's resource takes it, and as the API does.
type serviceBody struct {
	ListenPort      int    `pulumi:"listenPort" json:"listen_port"`
	Protocol        string `pulumi:"protocol" json:"protocol"`
	DestinationPort int    `pulumi:"destinationPort" json:"destination_port"`
	ProxyProtocol   bool   `pulumi:"proxyprotocol" json:"proxyprotocol"`
	HealthCheck     struct {
		Protocol string `pulumi:"protocol" json:"protocol"`
		Port     int    `pulumi:"port" json:"port"`
		Interval int    `pulumi:"interval" json:"interval"`
		Timeout  int    `pulumi:"timeout" json:"timeout"`
		Retries  int    `pulumi:"retries" json:"retries"`
		HTTP     *struct {
			Domain      string   `pulumi:"domain" json:"domain"`
			Path        string   `pulumi:"path" json:"path"`
			Response    string   `pulumi:"response" json:"response"`
			StatusCodes []string `pulumi:"statusCodes" json:"status_codes"`
			TLS         bool     `pulumi:"tls" json:"tls"`
		} `pulumi:"http" json:"http,omitempty"`
	} `pulumi:"healthCheck" json:"health_check"`
	HTTP *struct {
		CookieName     string  `pulumi:"cookieName" json:"cookie_name"`
		CookieLifetime int     `pulumi:"cookieLifetime" json:"cookie_lifetime"`
		Certificates   []int64 `pulumi:"certificates" json:"certificates,omitempty"`
		RedirectHTTP   bool    `pulumi:"redirectHttp" json:"redirect_http"`
		StickySessions bool    `pulumi:"stickySessions" json:"sticky_sessions"`
		TimeoutIdle    int     `pulumi:"timeoutIdle" json:"timeout_idle"`
	} `pulumi:"http" json:"http,omitempty"`
}

// resendService sends a service that the hcloud provider recorded and never delivered. If the service
// exists and an input has changed, the provider sends it all by itself.
func (b *builder) resendService(ctx context.Context, made *parts, update *pulumi.ResourceHookArgs) error {
	body := decode[serviceBody](update.NewInputs)
	if b.plan.Live.Has(spec.ServiceOn(body.ListenPort)) && !update.NewInputs.DeepEquals(update.OldInputs) {
		return nil
	}
	return b.project.Edit(ctx, b.plan.Memory.Owner, spec.ID(made.lbID.Value), func(lb *cloud.Editor) error {
		return lb.SendService(ctx, body.ListenPort, body)
	})
}
