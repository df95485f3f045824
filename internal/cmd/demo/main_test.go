package main

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
)

const checkout = "../../.."

func TestNoRequestFailsInARollOrATypoAndTheOthersAnswerOnceAServerIsOff(t *testing.T) {
	require.NoError(t, sandbox.BuildPlugin(t.Context(), checkout))
	var out strings.Builder
	require.NoError(t, run(checkout+"/bin", &out), &out)

	before, after, found := strings.Cut(out.String(), "cp-2 is off")
	require.True(t, found, &out)
	assert.Equal(t, map[string]int{"cp-1": 2, "cp-2": 2, "cp-3": 2}, answersByServer(before))
	assert.Contains(t, before, "node 3 of 3 (cp-3): waiting until it is healthy")
	assert.Contains(t, before, "port 6433 is unhealthy")
	assert.Len(t, regexp.MustCompile(`Meanwhile [1-9]\d+ requests were answered, and 0 failed`).FindAllString(before, -1), 2)
	assert.Contains(t, after, "cp-2 is unhealthy")
	assert.Equal(t, map[string]int{"cp-1": 3, "cp-3": 3}, answersByServer(after))
}

func answersByServer(printed string) map[string]int {
	answers := map[string]int{}
	for _, match := range regexp.MustCompile(`GET https://\S+:6443 +200 OK from (\S+)`).FindAllStringSubmatch(printed, -1) {
		answers[match[1]]++
	}
	return answers
}
