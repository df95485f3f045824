package main

import (
	"context"
	"fmt"
	"time"
)

// drainQuestions ask whether a drain is of any use: whether a removed target may finish what it has begun.
var drainQuestions = []question{
	{"A target is removed during an HTTPS request through a `tcp` service", func(a *asker) string {
		return a.requestAcrossDrain(`"protocol": "tcp", "destination_port": 6443`)
	}},
	{"A target is removed during a request to an `https` service", func(a *asker) string {
		a.vars["certificate"] = a.uploadCertificate()
		return a.requestAcrossDrain(endingTLS)
	}},
	{"Deleting a certificate that is in use", func(a *asker) string {
		a.given(`add_service {"listen_port": 443, ` + endingTLS + `}`)
		return a.try("DELETE /certificates/$certificate")
	}},
}

const endingTLS = `"protocol": "https", "destination_port": 80, "http": {"certificates": [$certificate]}`

// requestAcrossDrain removes the only target of a service on port 443, while it holds a request for a whole drain.
func (a *asker) requestAcrossDrain(service string) string {
	a.given(`add_service {"listen_port": 443, "proxyprotocol": false, `+service+`, `+quick.check("tcp", "")+`}`,
		"add_target "+serverTarget("$a", false))
	a.awaitStatuses(quick, healthy)
	a.settle()
	url := "https://" + a.address(443)
	if a.failure != nil {
		return ""
	}

	// The removal takes a few pauses to begin, and the drain counts from then.
	delay := a.drainTime + 3*a.pause
	ended := make(chan error, 1)
	go func() {
		_, err := a.get(fmt.Sprint(url, "/slow/", delay.Milliseconds()))
		ended <- err
	}()
	a.awaitSlowRequest(url, delay)
	// Even if the request is cut, the node holds it to the end, and the next question must not take it for its own.
	defer func(released time.Time) { a.note(sleep(a.ctx, time.Until(released))) }(time.Now().Add(delay))
	removed := time.Now()
	a.given("remove_target " + serverTarget("$a", false))
	if err := <-ended; err != nil {
		return fmt.Sprint("the request fails within ", time.Since(removed).Round(time.Second))
	}
	return "the request is answered"
}

// awaitSlowRequest waits until the node holds a request. One that was still on its way would fail for want of a target.
func (a *asker) awaitSlowRequest(url string, patience time.Duration) {
	ctx, cancel := context.WithTimeout(a.ctx, patience)
	defer cancel()
	for a.failure == nil {
		held, err := a.get(url + "/held")
		if a.note(err); held == "yes" {
			return
		}
		if err := sleep(ctx, a.pause); err != nil {
			a.note(fmt.Errorf("waiting for the slow request to reach the node: %w", err))
		}
	}
}
