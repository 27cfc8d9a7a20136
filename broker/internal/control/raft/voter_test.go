package raft

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/sim"
)

const (
	withPreVote        = "4.1"
	withoutPreVote     = "3.9"
	withoutCheckQuorum = "3.6"
)

func TestBatchCommitsOnceAMajorityHasSyncedIt(t *testing.T) {
	eachSeed(t, withPreVote, func(r *rig) {
		leader := r.leader()
		a, b := r.others(leader)
		r.machine(a).Kill()
		hasten := r.machine(b).SlowDisk(time.Second)
		leader.Append([]byte("x"))
		r.pass(500 * time.Millisecond)
		assert.Empty(r, committed(leader), "the only follower has the batch in its page cache")
		hasten()
		r.pass(100 * time.Millisecond)
		assert.Equal(r, []string{"x"}, committed(leader))
	})
}

func TestCommittedBatchSurvivesAPowerLossOfEveryVoter(t *testing.T) {
	eachSeed(t, withPreVote, func(r *rig) {
		leader := r.leader()
		for leader.Append([]byte("x")); len(committed(leader)) == 0; {
			r.pass(100 * time.Microsecond)
		}
		for _, m := range r.machines {
			m.PowerOff(sim.KeepNoPages)()
		}
		r.pass(20 * time.Second)
		assert.Greater(r, r.leader().Epoch, leader.Epoch)
		assert.Equal(r, []string{"x"}, committed(r.leader()))
	})
}

func TestDeposedLeaderDropsWhatItCouldNotCommit(t *testing.T) {
	for _, release := range []string{withPreVote, withoutPreVote} {
		eachSeed(t, release, func(r *rig) {
			old := r.leader()
			mend := r.isolate(old)
			old.Append([]byte("lost"))
			r.pass(20 * time.Second)
			r.leader().Append([]byte("kept"))
			r.pass(time.Second)
			mend()
			r.pass(time.Minute)
			for _, v := range r.voters {
				assert.Equal(r, []string{"kept"}, committed(v))
			}
			assert.True(r, r.facts.Probes.Has(model.ProbeMetadataTruncation))
		})
	}
}

func TestLeaderThatIsCutOffResignsOnlyWithCheckQuorum(t *testing.T) {
	for release, resigns := range map[string]bool{withoutPreVote: true, withoutCheckQuorum: false} {
		eachSeed(t, release, func(r *rig) {
			leader := r.leader()
			r.isolate(leader)
			// The last fetch was at most half a second ago, and the leader waits one and a half fetch timeouts.
			r.pass(2400 * time.Millisecond)
			require.True(r, leader.Leads())
			r.pass(700 * time.Millisecond)
			assert.Equal(r, !resigns, leader.Leads())
		})
	}
}

func TestVoterThatReturnsUnseatsTheLeaderOnlyWithoutPreVote(t *testing.T) {
	for release, unseats := range map[string]bool{withPreVote: false, withoutPreVote: true} {
		eachSeed(t, release, func(r *rig) {
			epoch := r.leader().Epoch
			follower, _ := r.others(r.leader())
			mend := r.isolate(follower)
			r.pass(20 * time.Second)
			mend()
			r.pass(time.Minute)
			assert.Equal(r, unseats, r.leader().Epoch > epoch)
			assert.Equal(r, r.leader().Known(), follower.Known())
		})
	}
}

func TestLeaderHandsOverAtShutdownAndNotAtAKill(t *testing.T) {
	for _, release := range []string{withPreVote, withoutPreVote} {
		eachSeed(t, release, func(r *rig) {
			old := r.leader()
			restart := r.machine(old).Terminate()
			r.pass(100 * time.Millisecond)
			require.NotEqual(r, old.id, r.leader().id)
			require.False(r, r.machine(old).Running())
			restart()
			r.pass(10 * time.Second)

			r.machine(r.leader()).Kill()
			r.pass(1400 * time.Millisecond)
			assert.Empty(r, r.leaders(), "the followers wait for their fetch timeout")
			r.pass(20 * time.Second)
			assert.Len(r, r.leaders(), 1)
		})
	}
}

func TestMinorityElectsNobody(t *testing.T) {
	for _, release := range []string{withPreVote, withoutPreVote} {
		eachSeed(t, release, func(r *rig) {
			follower, _ := r.others(r.leader())
			r.machine(r.leader()).Kill()
			restart := r.machine(follower).Kill()
			r.pass(time.Minute)
			assert.Empty(r, r.leaders())
			restart()
			r.pass(time.Minute)
			assert.Len(r, r.leaders(), 1)
		})
	}
}

func TestVoterWithAnEmptyDiskCopiesTheLog(t *testing.T) {
	eachSeed(t, withPreVote, func(r *rig) {
		leader := r.leader()
		leader.Append([]byte("x"))
		r.pass(time.Second)
		follower, _ := r.others(leader)
		r.machine(follower).Wipe()()
		r.pass(10 * time.Second)
		assert.Equal(r, []string{"x"}, committed(r.voters[follower.id-1]))
	})
}

// This is why a voter's new disk must wait until a majority of the others have all that is committed.
func TestEmptyVoterCanElectAVoterThatLacksACommittedBatch(t *testing.T) {
	eachSeed(t, withPreVote, func(r *rig) {
		leader := r.leader()
		behind, emptied := r.others(leader)
		restart := r.machine(behind).Kill()
		leader.Append([]byte("x"))
		r.pass(time.Second)
		require.Equal(r, []string{"x"}, committed(leader))
		r.machine(leader).Kill()
		r.machine(emptied).Wipe()()
		restart()
		r.pass(time.Minute)
		assert.Empty(r, committed(r.leader()))
	})
}
