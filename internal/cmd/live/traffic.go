package main

import (
	"bufio"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"time"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/visitor"
)

func addService(protocol, more string) string {
	return fmt.Sprintf(`add_service {"protocol": %q, "listen_port": 80, "destination_port": 80, %s}`, protocol, more)
}

// serve gives the load balancer port 80 and some targets, and waits until they are healthy and take traffic.
func (a *asker) serve(targets ...string) { a.serveWith(quick.check("tcp", ""), targets...) }

func (a *asker) serveWith(quickCheck string, targets ...string) {
	a.given(addService("tcp", `"proxyprotocol": false, `+quickCheck))
	for _, target := range targets {
		a.given("add_target " + target)
	}
	a.awaitStatuses(quick, healthy)
	a.settle()
}

// settle waits until the last change has reached the traffic.
func (a *asker) settle() { a.note(sleep(a.ctx, a.settleTime)) }

// address is on the load balancer. If that cannot be read it is empty, since a port alone would mean this machine.
func (a *asker) address(port int) string {
	if ip := a.loadBalancer().PublicNet.IPv4.IP; ip != "" {
		return fmt.Sprint(ip, ":", port)
	}
	a.note(errors.New("the load balancer has no public address"))
	return ""
}

// get returns the body of an answer with status 200. It notes no failure, so it may run beside a question.
func (a *asker) get(url string) (string, error) {
	request, err := http.NewRequestWithContext(a.ctx, http.MethodGet, url, nil)
	if err != nil {
		return "", err
	}
	client := http.Client{Timeout: a.drainTime + 30*time.Second, Transport: &http.Transport{
		DialContext: a.dial, DisableKeepAlives: true,
		TLSClientConfig: &tls.Config{InsecureSkipVerify: true}, // Every certificate here is self-signed.
	}}
	response, err := client.Do(request)
	if err != nil {
		return "", err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return "", fmt.Errorf("%s answers %s", url, response.Status)
	}
	body, err := io.ReadAll(response.Body)
	return string(body), err
}

// answerOn sends a request over an open connection, and returns the status and the body.
func answerOn(connection net.Conn) (string, error) {
	_ = connection.SetDeadline(time.Now().Add(5 * time.Second))
	if _, err := io.WriteString(connection, "GET / HTTP/1.1\r\nHost: live\r\n\r\n"); err != nil {
		return "", err
	}
	response, err := http.ReadResponse(bufio.NewReader(connection), nil)
	if err != nil {
		return "", err
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	return fmt.Sprint(response.StatusCode, " ", string(body)), err
}

// answers counts what some requests get, each on a new connection. A failure counts as the empty answer.
func (a *asker) answers(requests int) map[string]int {
	counts, address := map[string]int{}, a.address(80)
	for range requests {
		answer := ""
		if connection, err := a.dial(a.ctx, "tcp", address); err == nil {
			answer, _ = answerOn(connection)
			_ = connection.Close()
		}
		counts[answer]++
	}
	return counts
}

const forwarded = "the request is forwarded"

// fateOfConnection says what a client gets that connects to a port and sends a request.
func (a *asker) fateOfConnection(port int) string {
	connection, err := a.dial(a.ctx, "tcp", a.address(port))
	if err != nil {
		return either(timedOut(err), "the dial times out", "the dial fails")
	}
	defer func() { _ = connection.Close() }()
	if _, err := answerOn(connection); err != nil {
		return "the connection opens, and " + either(timedOut(err), "stays silent", "is closed with no answer")
	}
	return forwarded
}

func timedOut(err error) bool {
	failure, ok := errors.AsType[net.Error](err)
	return ok && failure.Timeout()
}

// failuresOf stops a visitor, and says what it has lost.
func failuresOf(requests *visitor.Visitor) string {
	if report := requests.Stop(); len(report.Failures) > 0 {
		return fmt.Sprintf("%d requests fail", len(report.Failures))
	}
	return "no request fails"
}

// connectionAfter says what an event does to a connection that is open on port 80.
func (a *asker) connectionAfter(event func()) string {
	connection, err := a.dial(a.ctx, "tcp", a.address(80))
	if a.note(err); err != nil {
		return ""
	}
	defer func() { _ = connection.Close() }()
	_, err = answerOn(connection)
	a.note(err)
	event()
	a.settle()
	_, err = answerOn(connection)
	return either(err == nil, "open connections go on", "open connections are cut")
}

func either(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}
