package simulator_test

import (
	"net/http"
	"testing"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

func TestAManagedCertificateNeedsAZone(t *testing.T) {
	w, ctx := newWorld(t, simulator.Options{}), t.Context()
	w.AddZone("ample.com")
	result, _, err := w.api.Certificate.CreateCertificate(ctx, hcloud.CertificateCreateOpts{
		Name: "site", Type: hcloud.CertificateTypeManaged, DomainNames: []string{"example.com", "*.example.com"},
	})
	require.NoError(t, err)
	require.ErrorContains(t, w.api.Action.WaitFor(ctx, result.Action), "dns_zone_not_found")
	const https = `{"protocol":"https","http":{"certificates":[%d]}}`
	assert.Equal(t, "invalid_input", w.tryAction("add_service", https, result.Certificate.ID))

	w.AddZone("example.com")
	action, _, err := w.api.Certificate.RetryIssuance(ctx, result.Certificate)
	require.NoError(t, err)
	require.NoError(t, w.api.Action.WaitFor(ctx, action))
	w.act("add_service", https, result.Certificate.ID)
	issued, _, err := w.api.Certificate.GetByName(ctx, "site")
	require.NoError(t, err)
	assert.Equal(t, hcloud.CertificateStatusTypeCompleted, issued.Status.Issuance)
	assert.Equal(t, w.lb.ID, issued.UsedBy[0].ID)
}

func TestAnUploadNeedsTheMatchingKey(t *testing.T) {
	w := newWorld(t, simulator.Options{})
	chain, key := newKeyPair(t, "example.com")
	_, otherKey := newKeyPair(t, "example.com")
	_, _, err := w.api.Certificate.Create(t.Context(), hcloud.CertificateCreateOpts{Name: "a", Certificate: chain, PrivateKey: otherKey})
	requireCode(t, "invalid_input", err)
	uploaded, _, err := w.api.Certificate.Create(t.Context(), hcloud.CertificateCreateOpts{Name: "a", Certificate: chain, PrivateKey: key})
	require.NoError(t, err)
	assert.Equal(t, []string{"example.com"}, uploaded.DomainNames)
}

func TestRRSetRules(t *testing.T) {
	const rrsets, records = "/zones/example.com/rrsets", `,"records":[{"value":"192.0.2.1"}]}`
	w := newWorld(t, simulator.Options{})
	w.AddZone("example.com")
	for _, c := range []struct{ path, body, want string }{
		{"", `{"name":"API","type":"A"` + records, "invalid_input"},
		{"", `{"name":"api","type":"AAAA"` + records, "invalid_input"},
		{"", `{"name":"api","type":"A","ttl":59` + records, "invalid_input"},
		{"", `{"name":"api","type":"A","records":[]}`, "invalid_input"},
		{"", `{"name":"*.apps","type":"A"` + records, ""},
		{"", `{"name":"*.apps","type":"A"` + records, "uniqueness_error"},
		{"", `{"name":"*.apps","type":"CNAME","records":[{"value":"a.example.com."}]}`, "invalid_input"},
		{"/*.apps/A/actions/set_records", `{"records":[{"value":"192.0.2.2"}]}`, ""},
		{"/*.apps/A/actions/change_protection", `{"change":true}`, ""},
		{"/*.apps/A/actions/set_records", `{"records":[{"value":"192.0.2.3"}]}`, "protected"},
	} {
		assert.Equal(t, c.want, w.try(http.MethodPost, rrsets+c.path, c.body), c.body)
	}
	set, _, err := w.api.Zone.GetRRSetByNameAndType(t.Context(), &hcloud.Zone{Name: "example.com"}, "*.apps", "A")
	require.NoError(t, err)
	assert.Equal(t, []hcloud.ZoneRRSetRecord{{Value: "192.0.2.2"}}, set.Records)
}

func TestReverseDNS(t *testing.T) {
	const pointer = `{"ip":%q,"dns_ptr":%s}`
	w := newWorld(t, simulator.Options{})
	initial := w.balancer().PublicNet
	assert.NotEmpty(t, initial.IPv4.DNSPtr)
	assert.Empty(t, initial.IPv6.DNSPtr)
	assert.Equal(t, "invalid_input", w.tryAction("change_dns_ptr", pointer, "192.0.2.1", `"a.example.com"`))
	assert.Equal(t, "invalid_input", w.tryAction("change_dns_ptr", pointer, initial.IPv4.IP, `"a.example.com."`))

	w.act("change_dns_ptr", pointer, initial.IPv4.IP, `"a.example.com"`)
	w.act("change_dns_ptr", pointer, initial.IPv6.IP, `"b.example.com"`)
	assert.Equal(t, "a.example.com", w.balancer().PublicNet.IPv4.DNSPtr)
	assert.Equal(t, "b.example.com", w.balancer().PublicNet.IPv6.DNSPtr)

	w.act("change_dns_ptr", pointer, initial.IPv4.IP, "null")
	w.act("change_dns_ptr", pointer, initial.IPv6.IP, "null")
	assert.Equal(t, initial, w.balancer().PublicNet)
}
