package node

import (
	"time"

	"github.com/kafkasim/kafkasim/broker/internal/wire"
	"github.com/kafkasim/kafkasim/broker/internal/wire/rpc"
	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/sim"
)

// observer is a KRaft broker's part in the quorum. It fetches the committed metadata from the leader,
// and is how the broker knows which controller is active.
type observer struct {
	voters   []*rpc.Channel
	quorum   wire.QuorumLeader
	position wire.LogPosition
	// lost counts the fetches in a row that found no leader. The broker then asks any voter.
	lost int
	// overdue closes the channel to a sole voter if it seems dead.
	overdue *sim.Timer
}

func (b *Server) observeQuorum() {
	for _, machine := range b.config.Addresses.Controllers {
		b.voters = append(b.voters, rpc.NewChannel(b.process, machine, rpc.ToVoter))
	}
	if b.overdue = b.process.NewTimer(b.voters[0].Fail); len(b.voters) == 1 {
		b.quorum.Leader = 1
	}
	b.fetchMetadata()
}

func (b *Server) activeController() *sim.Machine {
	if b.quorum.Leader == 0 {
		return nil
	}
	return b.config.Addresses.Controllers[b.quorum.Leader-1]
}

// fetchMetadata polls the quorum. From a sole voter it waits for the next records however long that takes.
func (b *Server) fetchMetadata() {
	request := &wire.MetadataFetchRequest{From: b.image.Offset(), Position: b.position, Epoch: b.quorum.Epoch, MaxWait: wire.QuorumFetchMaxWait}
	asked, timeout := b.quorum.Leader, b.config.Quorum.RequestTimeout
	if len(b.voters) == 1 {
		asked, request.MaxWait, timeout = 1, model.Never, model.Never
	} else if asked == 0 || b.lost > 0 {
		asked = wire.VoterID(1 + b.process.Rand().IntN(len(b.voters)))
	}
	rpc.Call(b.voters[asked-1], request, timeout, b.metadataFetched)
}

func (b *Server) metadataFetched(update *wire.MetadataUpdate, err error) {
	b.overdue.Stop()
	news := err == nil && b.learn(update.Quorum)
	switch {
	case err != nil || update.Error == wire.NotLeaderOrFollower:
		if b.lost++; news {
			b.lost = 0
		}
		b.process.After(b.fetchBackoff(), b.fetchMetadata)
	case update.Error != wire.None:
		b.process.Exit("the quorum's leader lacks metadata that was committed")
	case len(update.Records) == 0:
		b.lost = 0
		b.fetchMetadata()
	default:
		b.lost, b.position = 0, update.Position
		b.recorder.Quorum(b.process, model.QuorumEvent{Kind: model.MetadataRead, Epoch: b.position.Epoch, End: b.position.End})
		b.receiveMetadata(update, b.fetchMetadata)
	}
}

// learn takes in what a voter knows, and reports whether that names a new leader.
func (b *Server) learn(known wire.QuorumLeader) bool {
	if len(b.voters) == 1 {
		known.Leader = 1 // nobody else can come to lead
	}
	if known.Epoch < b.quorum.Epoch || known.Epoch == b.quorum.Epoch && (b.quorum.Leader != 0 || known.Leader == 0) {
		return false
	}
	if b.quorum = known; known.Leader != 0 && len(b.voters) > 1 {
		b.process.Tracef("learns that voter %d leads quorum epoch %d", known.Leader, known.Epoch)
	}
	return known.Leader != 0
}

// fetchBackoff slows a broker down that has long found no leader, to keep a long outage cheap. Kafka would keep its pace.
func (b *Server) fetchBackoff() time.Duration {
	const patience, slowly = 200, 250 * time.Millisecond
	if b.lost > patience {
		return max(b.config.Quorum.RetryBackoff, slowly)
	}
	return max(b.config.Quorum.RetryBackoff, time.Millisecond)
}

// checkMetadataFetch closes the channel to a sole voter if a heartbeat shows it to be dead: the heartbeat
// failed, or the controller has records that do not arrive. It is called when a heartbeat leaves,
// with nil, and when the heartbeat ends.
//
// Kafka polls the metadata log twice a second, and so finds a dead connection by itself. This
// check finds it as soon, and costs an idle cluster no events. The next dial takes its own time,
// so after a network cut a broker may be unfenced long before it has any new metadata.
func (b *Server) checkMetadataFetch(heartbeat *wire.BrokerHeartbeatResponse, err error) {
	if len(b.voters) != 1 {
		return
	}
	switch channel := b.voters[0]; {
	case channel.InFlight() == 0 || !channel.Connected():
	case err != nil:
		channel.Fail()
	case heartbeat == nil || heartbeat.Latest > b.image.Offset():
		b.overdue.NoLaterThan(b.process.Now() + b.config.Quorum.RequestTimeout)
	default:
		b.overdue.Stop()
	}
}
