// Command hcloud-simulator serves a simulated Hetzner Cloud project on loopback until it is interrupted.
package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator/internal/loopback"
)

type config struct {
	listen, proxy, scene string
	options              simulator.Options
}

func main() {
	var cfg config
	flag.StringVar(&cfg.listen, "listen", "127.0.0.1:4280", "loopback `address` to serve on; port 0 takes a free one")
	flag.StringVar(&cfg.proxy, "proxy", "", "loopback `address` for an HTTP proxy that reaches the load balancers; port 0 takes a free one")
	flag.StringVar(&cfg.scene, "scene", "", "JSON `file` with the networks, servers, load balancers, zones and backends to start with")
	flag.DurationVar(&cfg.options.ActionTime, "action-time", 0, "how long an action stays running")
	flag.DurationVar(&cfg.options.ProbeInterval, "probe-interval", 0, "shorten the interval of every health check to this")
	flag.DurationVar(&cfg.options.BootTime, "boot-time", 0, "how long a server stays silent after it is created or started")
	flag.BoolVar(&cfg.options.HopefulHealth, "hopeful-health", false,
		"report a new target as healthy, and send it traffic, until its check has failed")
	flag.BoolVar(&cfg.options.AddressFirst, "address-first", false,
		"check an attach's address before noticing that the load balancer is attached")
	flag.BoolVar(&cfg.options.SlowDeletion, "slow-deletion", false,
		"keep a load balancer's name and addresses until its deletion ends; needs -action-time")
	flag.BoolVar(&cfg.options.NoProgress, "no-progress", false, "leave an action's progress at 0 until it ends")
	flag.BoolVar(&cfg.options.TargetLock, "target-lock", false,
		"answer add_target with locked while another target is being added; needs -action-time")
	flag.Parse()
	if flag.NArg() > 0 {
		fmt.Fprintf(os.Stderr, "hcloud-simulator: unexpected argument %q\n", flag.Arg(0))
		flag.Usage()
		os.Exit(2)
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, cfg, os.Stdout)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "hcloud-simulator:", err)
		os.Exit(1)
	}
}

// run serves until the context ends.
func run(ctx context.Context, cfg config, stdout io.Writer) error {
	cloud := simulator.New(cfg.options)
	defer cloud.Close()
	if err := cmp.Or(checkProbeInterval(cfg.options.ProbeInterval), loadScene(cloud, cfg.scene)); err != nil {
		return err
	}

	failed := make(chan error, 2)
	api, err := serve("-listen", cfg.listen, cloud, failed)
	if err != nil {
		return err
	}
	defer func() { _ = api.Close() }()
	exports := fmt.Sprintf("export HCLOUD_ENDPOINT=http://%s/v1\nexport HCLOUD_TOKEN=%s\n", api.Addr, simulator.Token)
	if cfg.proxy != "" {
		proxy, err := serve("-proxy", cfg.proxy, cloud.Proxy(), failed)
		if err != nil {
			return err
		}
		defer func() { _ = proxy.Close() }()
		exports += fmt.Sprintf("export HCLOUD_SIMULATOR_PROXY=http://%s\n", proxy.Addr)
	}

	// One write, so that whoever waits for the token finds every line.
	if _, err := io.WriteString(stdout, exports); err != nil {
		return err
	}
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
		return nil
	}
}

// serve starts a server on the address in a flag. Only loopback will do, since the token is no secret.
func serve(flagName, text string, handler http.Handler, failed chan<- error) (*http.Server, error) {
	address, ok := loopback.Parse(text)
	if !ok {
		return nil, fmt.Errorf("%s %q is not a loopback address with a port, such as 127.0.0.1:4280", flagName, text)
	}
	listener, err := net.Listen("tcp", address.String())
	if err != nil {
		return nil, fmt.Errorf("%s %s: %w; port 0 takes a free one", flagName, text, err)
	}
	server := &http.Server{Addr: listener.Addr().String(), Handler: handler, ReadHeaderTimeout: time.Minute}
	go func() { failed <- server.Serve(listener) }()
	return server, nil
}

func checkProbeInterval(interval time.Duration) error {
	if interval < 0 {
		return fmt.Errorf("-probe-interval %s is negative: give one such as 100ms, or leave it out", interval)
	}
	return nil
}

func loadScene(cloud *simulator.Cloud, file string) error {
	if file == "" {
		return nil
	}
	scene, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	if err := cloud.LoadScene(scene); err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	return nil
}
