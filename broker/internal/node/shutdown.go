package node

import (
	"time"

	"github.com/kafkasim/kafkasim/broker/internal/wire"
	"github.com/kafkasim/kafkasim/broker/internal/wire/rpc"
)

// A broker gives up its controlled shutdown after these timeouts, and closes its logs anyway. In ZooKeeper mode
// Kafka tries three times, 5 s apart.
const (
	shutdownTimeout          = 5 * time.Minute
	zooKeeperShutdownTimeout = 15 * time.Second
)

// windDownSteps is how many steps a broker in ZooKeeper mode goes on serving after the controller has moved its
// leaderships. The broker handles LeaderAndIsr, UpdateMetadata and StopReplica; the controller shrinks the other
// ISRs and answers; and the broker stops its threads. On Kafka 2.8.2 that took 80 to 230 ms.
const windDownSteps = 5

func (b *Server) shutDown() {
	switch {
	case b.state >= shuttingDown:
	case b.state < recovered:
		b.state = closing
		b.exit("asked to, before its logs were loaded")
	case b.state == recovered || !b.config.ControlledShutdown:
		b.close()
	case b.config.ZooKeeper:
		// It first looks up the controller, and opens a connection to it.
		b.process.After(b.step(), func() { b.beginControlledShutdown(zooKeeperShutdownTimeout) })
	default:
		b.beginControlledShutdown(shutdownTimeout)
	}
}

func (b *Server) beginControlledShutdown(timeout time.Duration) {
	b.state = shuttingDown
	b.replicas.BeginControlledShutdown()
	b.next.Reset(0)
	b.process.After(timeout, b.close)
}

// windDown runs once the controller has allowed the broker to shut down. A KRaft broker already knows who leads
// its partitions now, and closes at once. A ZooKeeper broker only now hears of the new leaders, so it refuses
// records for a moment before it closes.
func (b *Server) windDown() {
	if !b.config.ZooKeeper {
		b.close()
		return
	}
	b.state = windingDown
	var left time.Duration
	for range windDownSteps {
		left += b.step()
	}
	b.process.After(left, b.close)
}

func (b *Server) close() {
	if b.state == closing {
		return
	}
	b.state = closing
	b.process.Listen(nil)
	b.replicas.Close()
	exit := func() { b.exit("it has shut down cleanly") }
	b.logs.Close(b.epoch, func() {
		if !b.config.ZooKeeper || !b.registered {
			exit()
			return
		}
		request := b.heartbeat()
		request.WantFence = true
		rpc.Call(b.controller, request, b.config.HeartbeatInterval, func(*wire.BrokerHeartbeatResponse, error) { exit() })
	})
}
