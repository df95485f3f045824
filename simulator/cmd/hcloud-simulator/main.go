// Command hcloud-simulator serves a simulated Hetzner Cloud project on loopback until it is interrupted.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

type config struct {
	listen, scene string
	options       simulator.Options
}

func main() {
	var cfg config
	flag.StringVar(&cfg.listen, "listen", "127.0.0.1:4280", "loopback `address` to serve on; port 0 takes a free one")
	flag.StringVar(&cfg.scene, "scene", "", "JSON `file` with the networks, servers, load balancers and zones to start with")
	flag.DurationVar(&cfg.options.ActionTime, "action-time", 0, "how long an action stays running")
	flag.BoolVar(&cfg.options.AddressFirst, "address-first", false,
		"check an attach's address before noticing that the load balancer is attached")
	flag.BoolVar(&cfg.options.SlowDeletion, "slow-deletion", false,
		"keep a load balancer's name and addresses until its deletion ends; needs -action-time")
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
	address, err := loopbackAddress(cfg.listen)
	if err != nil {
		return err
	}
	cloud, err := newCloud(cfg)
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", address.String())
	if err != nil {
		return err
	}
	server := &http.Server{Handler: cloud, ReadHeaderTimeout: time.Minute}
	defer func() { _ = server.Close() }()
	stopped := make(chan error, 1)
	go func() { stopped <- server.Serve(listener) }()

	_, err = fmt.Fprintf(stdout, "export HCLOUD_ENDPOINT=http://%s/v1\nexport HCLOUD_TOKEN=%s\n", listener.Addr(), simulator.Token)
	if err != nil {
		return err
	}
	select {
	case err := <-stopped:
		return err
	case <-ctx.Done():
		return nil
	}
}

// loopbackAddress keeps the simulator, whose token is no secret, off the network. It resolves no names.
func loopbackAddress(text string) (netip.AddrPort, error) {
	if host, port, err := net.SplitHostPort(text); err == nil && host == "localhost" {
		text = net.JoinHostPort("127.0.0.1", port)
	}
	address, err := netip.ParseAddrPort(text)
	if err != nil || !address.Addr().IsLoopback() {
		return address, fmt.Errorf("-listen %q is not a loopback address with a port, such as 127.0.0.1:4280", text)
	}
	return address, nil
}

func newCloud(cfg config) (*simulator.Cloud, error) {
	cloud := simulator.New(cfg.options)
	if cfg.scene == "" {
		return cloud, nil
	}
	scene, err := os.ReadFile(cfg.scene)
	if err != nil {
		return nil, err
	}
	if err := cloud.LoadScene(scene); err != nil {
		return nil, fmt.Errorf("%s: %w", cfg.scene, err)
	}
	return cloud, nil
}
