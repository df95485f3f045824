// Package dns keeps the records that hcloud's ZoneRrset cannot: it neither takes over a live record
// set safely, nor looks whose a set is before it deletes it.
//
// One [Publisher] writes all of a component's names. Each name also has a [Name], which is in the
// state before the first write and deletes the records when it goes. So a run that dies leaves nothing
// unaccounted for, and a name that has passed to another owner stays. A pool adds an [Identity], and a [Drain] for each member.
package dns

// The resources' types.
const (
	PublisherToken = "hcloudx:index:DnsPublisher"
	NameToken      = "hcloudx:index:DnsName"
	DrainToken     = "hcloudx:index:DnsDrain"
	IdentityToken  = "hcloudx:index:PoolIdentity"
)
