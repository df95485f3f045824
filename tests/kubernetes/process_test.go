//go:build kubernetes

package kubernetes

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// process is a server that runs until it is stopped or the test ends.
type process struct {
	cmd   *exec.Cmd
	ended chan struct{}
	log   bytes.Buffer // To be read once it has ended.
}

func startProcess(t *testing.T, program string, args ...string) *process {
	t.Helper()
	p, err := spawn(program, args)
	require.NoError(t, err)
	t.Cleanup(func() {
		p.stop()
		if t.Failed() {
			t.Log(p.logTail())
		}
	})
	return p
}

// spawn leaves it to the caller to stop the process.
func spawn(program string, args []string) (*process, error) {
	p := &process{cmd: exec.Command(program, args...), ended: make(chan struct{})}
	p.cmd.Env = []string{} // The caller's ETCD_* or proxy settings would configure it.
	p.cmd.Stdout, p.cmd.Stderr = &p.log, &p.log
	if err := p.cmd.Start(); err != nil {
		return nil, fmt.Errorf("%w. `make test-kubernetes` installs %s", err, program)
	}
	go func() {
		_ = p.cmd.Wait()
		close(p.ended)
	}()
	return p, nil
}

// logTail may be called once the process has ended.
func (p *process) logTail() string {
	return fmt.Sprintf("The log of %s ends with:\n%s", p.cmd.Args[0], p.log.Bytes()[max(0, p.log.Len()-2000):])
}

// terminate gives the process time to end by itself. etcd uses that time to hand over its leadership.
func (p *process) terminate() {
	_ = p.cmd.Process.Signal(syscall.SIGTERM) // It may have ended already.
	select {
	case <-p.ended:
	case <-time.After(10 * time.Second):
		p.stop()
	}
}

func (p *process) stop() {
	_ = p.cmd.Process.Kill() // It may have ended already.
	<-p.ended
}

// awaitStatus repeats a request until the process answers it with that status.
func (p *process) awaitStatus(t *testing.T, transport *http.Transport, request *http.Request, status int) {
	t.Helper()
	defer transport.CloseIdleConnections()
	client, deadline := &http.Client{Transport: transport, Timeout: patience}, time.After(patience)
	for {
		if response, err := client.Do(request); err == nil {
			_ = response.Body.Close()
			if response.StatusCode == status {
				return
			}
		}
		select {
		case <-p.ended:
			t.Fatalf("%s has ended: %s", p.cmd.Path, p.cmd.ProcessState)
		case <-deadline:
			t.Fatalf("%s does not answer %s with %d", p.cmd.Path, request.URL.Path, status)
		case <-time.After(pause):
		}
	}
}

// freeAddresses returns different loopback addresses for a program that cannot choose its own ports.
// They lie below the ports that the system hands out, which an outgoing connection could take before the program does.
func freeAddresses(t *testing.T, count int) []string {
	t.Helper()
	const lowest, firstEphemeral = 20000, 32768
	var addresses []string
	for len(addresses) < count {
		listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", lowest+rand.N(firstEphemeral-lowest)))
		if errors.Is(err, syscall.EADDRINUSE) {
			continue
		}
		require.NoError(t, err)
		defer func() { _ = listener.Close() }()
		addresses = append(addresses, listener.Addr().String())
	}
	return addresses
}

// writeFile returns the path of the file that it wrote.
func writeFile(t *testing.T, dir, name string, content []byte) string {
	t.Helper()
	path := filepath.Join(dir, name)
	require.NoError(t, os.WriteFile(path, content, 0o600))
	return path
}
