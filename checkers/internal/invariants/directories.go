package invariants

import (
	"cmp"
	"slices"

	"github.com/kafkasim/kafkasim/checkers/internal/finding"
	"github.com/kafkasim/kafkasim/checkers/internal/index"
	"github.com/kafkasim/kafkasim/model"
)

// checkDirectoryTimeout checks that a broker shuts down for a failed log directory only if it may have been unable to tell the controller (KIP-858).
func (c *checker) checkDirectoryTimeout(id model.BrokerID) {
	config := &cmp.Or(c.nodes[id], c.run.Given.Node(id)).Broker
	// The heartbeat that names the directory can wait for an earlier one, which may take a whole session to time out.
	from := c.now - config.DirectoryFailureTimeout - config.SessionTimeout
	hinders := func(f model.AppliedFault) bool {
		return !failsDisk(&f) && f.At <= c.now && max(f.At, f.Ended) >= from-f.By.Abs() && index.Strikes(&f, index.BrokerTarget(id))
	}
	if !slices.ContainsFunc(c.run.History.Faults, hinders) && c.run.LastVoterFault(0, c.now) == nil && c.steady(config.DirectoryFailureTimeout/2) {
		c.found.Add(finding.OnPartition(model.AnomalyNeedlessFailure, model.NoPartition), finding.Breach{
			Record: finding.NoRecord, Offset: model.NoOffset,
			Detail: dated(c.now, "broker %d shut down for log.dir.failure.timeout.ms, although nothing had kept it from telling the controller of its failed log directory", id),
		})
	}
}

func failsDisk(f *model.AppliedFault) bool {
	return f.Verb == model.DiskError || f.Verb == model.DiskFull || f.Verb == model.Wipe && f.Target.Kind == model.TargetDisk
}

// checkOfflineAtStart checks that a broker which starts without one of its disks does not make that disk's replicas anew (KIP-112, KIP-858).
// The controller would trust such a replica for what it held before. It hears of a new replica's directory only after a while, so those are left out.
func (c *checker) checkOfflineAtStart(p *partition, r *replica, loaded *model.ClusterEvent) {
	closed := r.closed
	if r.loadedAt >= 0 || len(c.nodes) > 0 || c.wasUnassigned(p, closed) {
		return
	}
	disk := model.Target{Kind: model.TargetDisk, Index: int(r.broker), Disk: closed.Disk}
	if slices.ContainsFunc(c.run.History.Faults, func(f model.AppliedFault) bool {
		return f.Verb == model.Wipe && f.At <= closed.At && f.Ended > loaded.At && slices.Contains(f.Struck, disk)
	}) {
		c.report(model.AnomalyRecoveryLoss, p, model.NoOffset, "broker %d made its replica anew in log directory %d, although the replica was in log directory %d, which was offline",
			r.broker, loaded.Disk, closed.Disk)
	}
}
