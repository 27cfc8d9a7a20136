package consumer

import "github.com/kafkasim/kafkasim/model"

// raiseFromPoll follows ensure_coordinator_ready_async of kafka-python ([model.ClientSwitches.PollRaisesConnectionError]).
// When the connection fails on which a poll has asked for the coordinator, the poll waits for new metadata, and does
// not catch a failure of that request. While the application works, the heartbeat loop asks instead, and catches everything.
func (g *membership) raiseFromPoll() {
	c := g.consumer
	g.coordinator.OnUnreachable = func() {
		if !c.polling {
			return
		}
		c.client.RefreshThen(func(err error) {
			if err != nil && c.polling && !c.closing {
				c.note(model.MemberPollFailed)
				c.process.Exit("its poll has raised a connection error")
			}
		})
	}
}
