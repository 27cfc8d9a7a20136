package causes

import "github.com/kafkasim/kafkasim/model"

// commitAfterRejoin notes a commit that waited through a rebalance. The member gave the partition up meanwhile, and yet kept the record.
func (p *progress) commitAfterRejoin(commit *model.ConsumerOp) {
	for i, end := p.between(commit.Offset-1, commit.Offset); i < end; i++ {
		if m := &p.steps[i]; commit.Outcome == model.Acked && m.Committed == nil && p.Run.CommitsLastRecord(m.Received, commit) {
			m.Committed, m.dropped = commit, false
		}
	}
}
