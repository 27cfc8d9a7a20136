//go:build linux

package driver

import (
	"regexp"
	"strings"

	"github.com/kafkasim/kafkasim/model"
)

// requests is what became of one KafkaProducer's produce requests, by correlation id.
type requests struct {
	answered  map[int32]pendingRequest
	cancelled map[int32]bool
}

func newRequests() *requests {
	return &requests{answered: map[int32]pendingRequest{}, cancelled: map[int32]bool{}}
}

// cancellation matches a client's word that it disconnected without an answer. Older clients say so only when they retry.
var cancellation = regexp.MustCompile(`Cancelled in-flight PRODUCE request with correlation id (\d+) |` +
	`Got error produce response with correlation id (\d+) .*Error: NETWORK_EXCEPTION`)

// noteCancellation disregards the answer to a request that the client gave up. The wire does not always
// show that: a cut link hides the close, and an answer may reach the socket and never be read.
func (p *producer) noteCancellation(line string) {
	match := cancellation.FindStringSubmatch(line)
	if match == nil || strings.Contains(line, warmUp) {
		return
	}
	correlation := int32(number(match[1] + match[2]))
	p.requests.cancelled[correlation] = true
	for _, index := range p.requests.answered[correlation].attempts {
		a := &p.history.Attempts[index]
		a.Outcome, a.Error, a.Offset, a.Returned = model.Unknown, "", model.NoOffset, model.Never
	}
}
