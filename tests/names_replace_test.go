package tests_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

// These tests give --replace the children that stand for DNS names, or look at them when they are deleted.

func TestTheGuardCanBeReplacedWhileHostnameChangesPlaces(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	zone := c.AddZone("example.com")
	s := c.stack()
	s.declare(hasWWW)
	s.up()

	s.declare(inputs{"hostname": "api.example.com", "additionalHostnames": []string{"www.example.com"}, "dnsZone": "example.com"})
	s.up("--replace", "**::api-guard")
	assert.Equal(t, pointingTo([]string{"api", "www"}, c.loadBalancer(apiName)), c.records(zone))
	c.assertNoRecordDeleted()
	s.settled()
}

func TestANameThatIsReplacedEndsWithItsRecords(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	zone := c.AddZone("example.com")
	s := c.stack()
	s.declare(inputs{"additionalHostnames": []string{"www.example.com"}, "dnsZone": "example.com"})
	s.up()

	s.up("--replace", "**::api-name-*")
	assert.Equal(t, pointingTo(www, c.loadBalancer(apiName)), c.records(zone))
	s.settled()
}

func TestRefusingToReplaceADrainLeavesNothingPending(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	c.AddZone("example.com")
	s := c.stack()
	s.declarePool(inputs{"locations": []string{"fsn1"}})
	s.up()

	assert.Empty(t, c.writesDuring(func() {
		s.failed(s.Up(t.Context(), "--replace", "**::web-fsn1-drain"), "run a plain `pulumi up`")
	}))
	s.up()
	s.settled()
}
