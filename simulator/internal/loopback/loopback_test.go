package loopback

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOnlyLoopbackAddressesParse(t *testing.T) {
	for text, allowed := range map[string]bool{
		"127.0.0.1:4280": true, "[::1]:0": true, "localhost:1": true,
		":4280": false, "0.0.0.0:4280": false, "[::]:4280": false, "192.0.2.1:80": false, "example.com:80": false, "127.0.0.1": false,
	} {
		_, ok := Parse(text)
		assert.Equal(t, allowed, ok, text)
	}
}
