package index

import (
	"sort"
	"time"

	"github.com/kafkasim/kafkasim/model"
)

// VotesSplit reports whether the quorum's last ten whole epochs between two instants each had several
// candidates, who stood within some time of each other and got no other vote. The next epoch can be cut off, so it does not count.
func VotesSplit(events []model.QuorumEvent, from, to, within time.Duration) bool {
	const epochs = 10
	end, split := sort.Search(len(events), func(i int) bool { return events[i].At > to }), -1
	for end > 0 && split < epochs {
		first := end
		for ; first > 0 && events[first-1].Epoch == events[end-1].Epoch; first-- {
			if e := &events[first-1]; e.Kind != model.VoterVoted || e.Vote != e.Voter || e.At < from {
				return false
			}
		}
		if split >= 0 && (end-first < 2 || events[end-1].At-events[first].At > within) {
			return false
		}
		end, split = first, split+1
	}
	return split == epochs
}
