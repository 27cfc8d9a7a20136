package control

import (
	"slices"

	"github.com/kafkasim/kafkasim/broker/internal/wire"
	"github.com/kafkasim/kafkasim/broker/internal/wire/rpc"
	"github.com/kafkasim/kafkasim/sim"
)

// parkedFetch is a KRaft broker that waits for more of the metadata log. A connection keeps one for all its fetches.
type parkedFetch struct {
	request *wire.MetadataFetchRequest
	caller  rpc.Caller
	timer   *sim.Timer
}

// handleFetch serves a broker as an observer, whose fetches count towards no majority.
func (s *Server) handleFetch(r *wire.MetadataFetchRequest, caller rpc.Caller) {
	f := rpc.Kept[parkedFetch](caller)
	if f.request, f.caller = r, caller; f.timer == nil {
		f.timer = s.process.NewTimer(func() {
			s.parked = slices.DeleteFunc(s.parked, func(other *parkedFetch) bool { return other == f })
			f.caller.Reply(&wire.MetadataUpdate{Quorum: s.voter.Known()})
		})
	}
	if !s.answer(f) {
		f.timer.Reset(r.MaxWait)
		s.parked = append(s.parked, f)
	}
}

func (s *Server) answerFetches() { s.parked = slices.DeleteFunc(s.parked, s.answer) }

// answer reports whether a fetch had anything to hear.
func (s *Server) answer(f *parkedFetch) bool {
	var response *wire.MetadataUpdate
	switch r := f.request; {
	case !s.voter.Leads() || r.Epoch > s.voter.Known().Epoch:
		response = &wire.MetadataUpdate{Error: wire.NotLeaderOrFollower}
	case !s.voter.Holds(r.Position):
		response = &wire.MetadataUpdate{Error: wire.OffsetOutOfRange}
	case int(r.From) < len(s.log.records):
		response = s.log.since(r.From)
	case r.Epoch < s.voter.Known().Epoch:
		response = &wire.MetadataUpdate{}
	default:
		return false
	}
	f.timer.Stop()
	response.Quorum = s.voter.Known()
	f.caller.Reply(response)
	return true
}
