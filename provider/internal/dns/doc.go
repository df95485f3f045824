// Package dns writes a component's A and AAAA records. It changes them in place, since resolvers cache a missing name
// for an hour.
//
// The component may write a record set that has its owner label, or that points only at its own load balancers. It
// labels only the sets that it creates. When a name is no longer declared, only the labelled sets are deleted.
//
// One [Publisher] writes the records of all names. Each name also has a [Name], which enters the state before the first
// write and deletes the records when it is deleted. Each load balancer has a [Withdrawal], which the engine deletes
// after the names and before the load balancer.
package dns

// The resources' types.
const (
	PublisherToken  = "hcloudx:index:DnsPublisher"
	NameToken       = "hcloudx:index:DnsName"
	WithdrawalToken = "hcloudx:index:DnsDrain"
)
