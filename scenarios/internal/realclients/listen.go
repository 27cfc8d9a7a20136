package realclients

import (
	"cmp"
	"math"
	"net"
	"net/netip"
	"regexp"
	"strconv"
	"strings"

	"github.com/kafkasim/kafkasim/scenarios/internal/input"
)

// DefaultListen is the address of broker 1 unless the user gives another.
const DefaultListen = "127.0.0.1:19092"

// parseAddress reads a HOST:PORT to listen on. Without HOST it is loopback.
func parseAddress(what, text, example string) (netip.AddrPort, error) {
	address, err := net.ResolveTCPAddr("tcp", text)
	if err != nil {
		return netip.AddrPort{}, input.Errorf("the %s is %q; want HOST:PORT, such as %s: %v", what, text, example, err)
	}
	if address.IP == nil {
		address.IP = net.IPv4(127, 0, 0, 1)
	}
	return netip.AddrPortFrom(address.AddrPort().Addr().Unmap(), address.AddrPort().Port()), nil
}

// parseListen reads the HOST:PORT of broker 1. The other brokers take the ports after it.
func parseListen(text string, brokers int) (netip.AddrPort, error) {
	first, err := parseAddress("address to listen on", cmp.Or(text, DefaultListen), DefaultListen)
	if err == nil && int(first.Port())+brokers-1 > math.MaxUint16 {
		err = input.Errorf("the address to listen on is %q; want a port that leaves room for %d brokers", text, brokers)
	}
	return first, err
}

var hostName = regexp.MustCompile(`^[\w.-]{1,253}$`)

// parseAdvertise reads HOST or HOST:PORT of broker 1, or a list with one for each broker. A broker without a PORT keeps the one that it listens on.
func parseAdvertise(text string, listening []netip.AddrPort) (hosts []string, ports []uint16, err error) {
	given := strings.Split(text, ",")
	bad := input.Errorf("the address to advertise is %q; want HOST or HOST:PORT of broker 1, or a list with one for each of the %d brokers", text, len(listening))
	if len(given) != 1 && len(given) != len(listening) {
		return nil, nil, bad
	}
	for i, own := range listening {
		entry, port := strings.TrimSpace(given[i%len(given)]), int(own.Port())
		host, number, err := net.SplitHostPort(entry)
		if err != nil {
			host = strings.TrimSuffix(strings.TrimPrefix(entry, "["), "]")
		} else if port, err = strconv.Atoi(number); err != nil || port < 1 || port > math.MaxUint16 {
			return nil, nil, bad
		} else if len(given) == 1 {
			port += i
		}
		if ip, err := netip.ParseAddr(host); port > math.MaxUint16 || ip.IsUnspecified() || err != nil && !hostName.MatchString(host) {
			return nil, nil, bad
		}
		hosts, ports = append(hosts, host), append(ports, uint16(port))
	}
	return hosts, ports, nil
}
