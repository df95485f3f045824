package address_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/address"
)

func TestParseRangeReadsWhatPeopleType(t *testing.T) {
	for text, want := range map[string]string{
		"10.0.1.7":              "10.0.1.7",
		"10.0.1.7/32":           "10.0.1.7",
		"10.0.1.128 / 25":       "10.0.1.128-10.0.1.255",
		" 10.0.1.5 - 10.0.1.9 ": "10.0.1.5-10.0.1.9",
		"10.0.1.9-10.0.1.5":     "10.0.1.5-10.0.1.9",
		"0.0.0.0/0":             "0.0.0.0-255.255.255.255",
	} {
		got, err := address.ParseRange(text)
		if assert.NoError(t, err, text) {
			assert.Equal(t, want, got.String())
		}
	}
}

func TestParseRangeRefusesWhatItWouldHaveToGuess(t *testing.T) {
	for _, text := range []string{
		"", "10.0.1", "10.0.1.5-9", "10.0.1.0/33", "fd00::1", "fd00::/64", "10.0.1.1-10.0.1.2-10.0.1.3",
	} {
		_, err := address.ParseRange(text)
		assert.ErrorContains(t, err, "is not an IPv4 address", text)
	}
	_, err := address.ParseRange("10.0.1.5/24")
	assert.ErrorContains(t, err, "the address 10.0.1.5 or all of 10.0.1.0/24")
}
