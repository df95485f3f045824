package visitor

import (
	"io"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestAnOutageLastsFromItsFirstFailureToTheNextAnswer(t *testing.T) {
	var report Report
	for second, server := range []string{"a", "", "", "b", "a", "", ""} {
		var err error
		if server == "" {
			err = io.EOF
		}
		report.note(time.Unix(int64(second), 0), server, err)
	}

	assert.Equal(t, 3*time.Second, report.Lost)
	assert.True(t, report.Down)
	assert.Equal(t, []string{"a", "b"}, report.Servers())
	assert.Equal(t, "4 of 7 requests failed, for 3s in all; answers: map[a:2 b:1]\n  4 × EOF", report.String())
}
