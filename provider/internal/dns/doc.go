// Package dns writes a component's A and AAAA records. It changes them in place, since resolvers remember a missing name for an hour.
//
// The component may write a record set that has its label, or that points only at its own load balancers. It labels the sets
// that it makes and no others, and the label is what lets it delete a set whose name is dropped.
//
// One [Publisher] writes all names. Each name also has a [Name], which is in the state before the first write and deletes
// the records when it goes. Each load balancer has a [Drain], which goes between the names and the load balancer.
// A pool adds an [Identity].
package dns

// The resources' types.
const (
	PublisherToken = "hcloudx:index:DnsPublisher"
	NameToken      = "hcloudx:index:DnsName"
	DrainToken     = "hcloudx:index:DnsDrain"
	IdentityToken  = "hcloudx:index:PoolIdentity"
)
