//go:build kubernetes

package kubernetes

import (
	"context"
	"fmt"
	"net/http"
	"sync"
	"time"
)

const (
	configMaps    = "/api/v1/namespaces/default/configmaps"
	writeInterval = 100 * time.Millisecond
	writeTimeout  = 5 * time.Second
)

type configMap struct {
	Metadata struct {
		Name string `json:"name"`
	} `json:"metadata"`
	Data map[string]string `json:"data"`
}

// writer creates ConfigMaps through the load balancer. It never repeats a write that has failed.
type writer struct {
	api jsonClient

	mu           sync.Mutex
	acknowledged []string // Of all phases.
	report       writeReport
	lastSuccess  time.Time
}

// writeReport covers one phase.
type writeReport struct {
	sent       int
	failures   []error
	longestGap time.Duration // Without an acknowledged write.
}

func (r writeReport) String() string {
	return fmt.Sprintf("%d of %d writes failed, and the longest gap was %.1f s", len(r.failures), r.sent, r.longestGap.Seconds())
}

func newWriter(cp *controlPlane) *writer {
	transport := &http.Transport{DialContext: cp.DialContext, TLSClientConfig: cp.credentials.clientTLS()}
	return &writer{api: jsonClient{transport: transport, url: cp.endpoint, token: cp.credentials.adminToken, timeout: writeTimeout}}
}

// writeDuring starts a write at each interval, without waiting for the one before, until change returns.
func (w *writer) writeDuring(phase string, change func()) writeReport {
	w.report, w.lastSuccess = writeReport{}, time.Now()
	ctx, cancel := context.WithCancel(context.Background())
	var writing sync.WaitGroup
	defer writing.Wait()
	defer cancel()
	writing.Go(func() {
		for i := 0; sleep(ctx, writeInterval); i++ {
			writing.Go(func() { w.write(fmt.Sprint(phase, "-", i)) })
		}
	})
	change()

	cancel()
	ended := time.Now()
	writing.Wait()
	w.noteGap(ended)
	return w.report
}

func (w *writer) write(name string) {
	written := configMap{Data: map[string]string{"value": name}}
	written.Metadata.Name = name
	err := w.api.call(context.Background(), http.MethodPost, configMaps, written, nil)

	w.mu.Lock()
	defer w.mu.Unlock()
	w.report.sent++
	if err != nil {
		w.report.failures = append(w.report.failures, err)
		return
	}
	now := time.Now()
	w.noteGap(now)
	w.acknowledged, w.lastSuccess = append(w.acknowledged, name), now
}

func (w *writer) noteGap(now time.Time) {
	w.report.longestGap = max(w.report.longestGap, now.Sub(w.lastSuccess))
}

// missingFrom lists the acknowledged writes that are not in a list, or have another value there.
func (w *writer) missingFrom(list []configMap) (missing []string) {
	stored := map[string]string{}
	for _, item := range list {
		stored[item.Metadata.Name] = item.Data["value"]
	}
	for _, name := range w.acknowledged {
		if stored[name] != name {
			missing = append(missing, name)
		}
	}
	return missing
}
