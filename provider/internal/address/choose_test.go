package address_test

import (
	"encoding/binary"
	"net/netip"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/address"
)

// These answers are frozen. Changing one moves the address of every load balancer made afterwards.
func TestFrozenAnswers(t *testing.T) {
	for _, c := range []struct {
		name, network, subnet string
		taken, excluded       []string
		api, ingress          string
	}{
		{
			"a /16 in a /8", "10.0.0.0/8", "10.255.0.0/16",
			[]string{"10.255.0.1"},
			nil,
			"10.255.255.254", "10.255.255.253",
		},
		{"a whole /8", "10.0.0.0/8", "10.0.0.0/8", nil, nil, "10.255.255.254", "10.255.255.253"},
		{"the low half of a /24", "10.0.0.0/16", "10.0.1.0/25", nil, nil, "10.0.1.126", "10.0.1.125"},
		{"a /28", "10.0.0.0/16", "10.0.1.16/28", nil, nil, "10.0.1.30", "10.0.1.29"},
		{"a /30", "10.0.0.0/16", "10.0.1.0/30", nil, nil, "10.0.1.2", "10.0.1.1"},
		{"a /30 with the network's gateway", "10.0.0.0/16", "10.0.0.0/30", nil, nil, "10.0.0.2", "10.0.0.2"},
		{"the top is taken", "10.0.0.0/16", "10.0.1.0/24", []string{"10.0.1.254"}, nil, "10.0.1.253", "10.0.1.253"},
		{"the second is taken", "10.0.0.0/16", "10.0.1.0/24", []string{"10.0.1.253"}, nil, "10.0.1.254", "10.0.1.252"},
		{"only the top is left", "10.0.0.0/16", "10.0.1.0/30", []string{"10.0.1.1"}, nil, "10.0.1.2", "10.0.1.2"},
		{
			"an exclusion lowers the top", "10.0.0.0/16", "10.0.1.0/24", nil,
			[]string{"10.0.1.101-10.0.1.254"},
			"10.0.1.100", "10.0.1.99",
		},
		{
			"inner .255 is assignable", "10.0.0.0/16", "10.0.2.0/23", nil,
			[]string{"10.0.3.0/24"},
			"10.0.2.255", "10.0.2.254",
		},
		{"the public gateway", "172.16.0.0/12", "172.31.1.0/30", []string{"172.31.1.2"}, nil, "", ""},
		{"full", "10.0.0.0/16", "10.0.1.0/30", []string{"10.0.1.1", "10.0.1.2"}, nil, "", ""},
		{"everything excluded", "10.0.0.0/8", "10.0.0.0/8", nil, []string{"0.0.0.0/0"}, "", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			pool := address.Pool{Network: netip.MustParsePrefix(c.network), Subnet: netip.MustParsePrefix(c.subnet)}
			for _, text := range c.taken {
				pool.Taken = append(pool.Taken, netip.MustParseAddr(text))
			}
			for _, text := range c.excluded {
				excluded, err := address.ParseRange(text)
				require.NoError(t, err)
				pool.Excluded = append(pool.Excluded, excluded)
			}
			for spareTop, want := range map[bool]string{false: c.api, true: c.ingress} {
				got, ok := pool.Choose(spareTop)
				if assert.Equal(t, want != "", ok) && ok {
					assert.Equal(t, want, got.String(), "spareTop: %v", spareTop)
				}
			}
		})
	}
}

// slowChoose is a reference implementation of Choose that visits every address.
func slowChoose(p address.Pool, spareTop bool) (netip.Addr, bool) {
	var all []netip.Addr
	for addr := p.Subnet.Addr(); p.Subnet.Contains(addr); addr = addr.Next() {
		all = append(all, addr)
	}
	candidates := slices.DeleteFunc(all[1:len(all)-1], func(addr netip.Addr) bool {
		excludes := func(r address.Range) bool { return !addr.Less(r.First) && !r.Last.Less(addr) }
		isGateway := addr == p.Network.Addr().Next() || addr.String() == "172.31.1.1"
		return isGateway || slices.ContainsFunc(p.Excluded, excludes)
	})
	slices.Reverse(candidates)
	if spareTop && len(candidates) > 0 {
		candidates = append(candidates[1:], candidates[0])
	}
	for _, addr := range candidates {
		if !slices.Contains(p.Taken, addr) {
			return addr, true
		}
	}
	return netip.Addr{}, false
}

func offset(base netip.Addr, by int) netip.Addr {
	bytes := base.As4()
	binary.BigEndian.PutUint32(bytes[:], binary.BigEndian.Uint32(bytes[:])+uint32(by))
	return netip.AddrFrom4(bytes)
}

func drawPool(t *rapid.T) address.Pool {
	network := netip.MustParsePrefix(rapid.SampledFrom([]string{"10.0.0.0/16", "172.31.0.0/16"}).Draw(t, "network"))
	bits := rapid.IntRange(23, 30).Draw(t, "bits")
	start := offset(network.Addr(), rapid.SampledFrom([]int{0, 256, 1000}).Draw(t, "start"))
	subnet := netip.PrefixFrom(start, bits).Masked()

	// rapid favours small numbers, so counting down from just above the subnet puts most addresses near the top, where
	// they affect the choice.
	size := 1 << (32 - bits)
	nearby := rapid.Map(rapid.IntRange(0, size+3), func(n int) netip.Addr { return offset(subnet.Addr(), size+1-n) })
	ranges := rapid.Custom(func(t *rapid.T) address.Range {
		last := nearby.Draw(t, "last")
		return address.Range{First: offset(last, -rapid.IntRange(0, size/2).Draw(t, "length")), Last: last}
	})
	return address.Pool{
		Network:  network,
		Subnet:   subnet,
		Excluded: rapid.SliceOfN(ranges, 0, 6).Draw(t, "excluded"),
		Taken:    rapid.SliceOfN(nearby, 0, 40).Draw(t, "taken"),
	}
}

func TestChooseAgreesWithTheSlowRule(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pool, spareTop := drawPool(t), rapid.Bool().Draw(t, "spareTop")
		excluded := slices.Clone(pool.Excluded)
		want, wantOK := slowChoose(pool, spareTop)
		got, ok := pool.Choose(spareTop)
		require.Equal(t, wantOK, ok)
		require.Equal(t, want, got)
		require.Equal(t, ok, pool.Assignable(got))
		require.Equal(t, excluded, pool.Excluded, "the pool must be left as it was")
	})
}

func TestAPIAndIngressGetTheSameAddressesInEitherOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pool := drawPool(t)
		pool.Taken = nil
		inTurn := func(firstSparesTop bool) (first, second netip.Addr) {
			first, _ = pool.Choose(firstSparesTop)
			later := pool
			later.Taken = []netip.Addr{first}
			second, _ = later.Choose(!firstSparesTop)
			return first, second
		}
		api, ingress := inTurn(false)
		if !ingress.IsValid() {
			t.Skip("there is room for one at most")
		}
		earlyIngress, lateAPI := inTurn(true)
		require.Equal(t, api, lateAPI)
		require.Equal(t, ingress, earlyIngress)
	})
}

// The top million addresses are blocked by ranges in shuffled order, so Choose has to step over every range.
func BenchmarkChooseInCrowdedSlash8(b *testing.B) {
	whole := netip.MustParsePrefix("10.0.0.0/8")
	pool := address.Pool{Network: whole, Subnet: whole}
	top := address.Hosts(whole).Last
	for i := range 600 {
		pool.Taken = append(pool.Taken, offset(top, -(i*7%600)))
	}
	for i := range 1000 {
		last := offset(top, -600-(i*7%1000)*1000)
		pool.Excluded = append(pool.Excluded, address.Range{First: offset(last, -999), Last: last})
	}
	var chosen netip.Addr
	for b.Loop() {
		chosen, _ = pool.Choose(true)
	}
	require.Equal(b, offset(top, -1_000_600), chosen)
}
