package faults

import (
	"slices"
	"time"

	"github.com/kafkasim/kafkasim/model"
)

// chaos draws each fault from streams of its own, so a difference between two setups
// changes only the faults that depend on it.
func (in incident) chaos() []model.Fault {
	const fewest, most = 2, 8
	count := fewest + in.random("count").IntN(most-fewest+1)
	var plan []model.Fault
	for i := range count {
		r := in.random("chaos", i)
		f := model.Fault{At: in.instant(i, in.within(2*in.length)), Verb: r.verb()}
		f.Target = in.random("chaos target", i).targetOf(f.Verb)
		if f.Target == noTarget {
			continue
		}
		if !instantaneous(f.Verb) {
			f.For = min(r.length(in.length), in.setup.Duration)
		}
		r.addOptions(&f)
		plan = append(plan, f)
	}
	return plan
}

// verb favours crashes and network faults, where Kafka's promises are at stake, over
// the faults that excuse a loss.
func (r *random) verb() model.Verb {
	percents := []struct {
		verb    model.Verb
		percent int
	}{
		{model.Kill, 16}, {model.PowerLoss, 18}, {model.Stop, 7}, {model.Pause, 8},
		{model.Isolate, 15}, {model.Slow, 7}, {model.Hold, 5}, {model.Reset, 6},
		{model.SlowDisk, 3}, {model.DiskFull, 2}, {model.DiskError, 2},
		{model.Wipe, 2}, {model.Corrupt, 2}, {model.ClockJump, 2},
		{model.Reassign, 3}, {model.ElectPreferred, 2},
	}
	roll := r.IntN(100)
	for _, p := range percents {
		if roll -= p.percent; roll < 0 {
			return p.verb
		}
	}
	panic("faults: the verbs' shares add up to less than 100")
}

// length draws a brief fault, a fault about as long as the session timeouts, or one that outlasts them.
func (r *random) length(incident time.Duration) time.Duration {
	bounds := [...]time.Duration{0, incident / 20, incident / 2, 2 * incident}
	class := r.IntN(len(bounds) - 1)
	return roundedLength(r.between(bounds[class], bounds[class+1]))
}

func (r *random) targetOf(verb model.Verb) model.Target {
	switch verb {
	case model.ElectPreferred, model.Reassign:
		return r.partition(model.TargetPartition)
	}
	onDisk := verb == model.SlowDisk || verb == model.DiskFull || verb == model.DiskError
	if (onDisk || verb == model.Wipe || verb == model.Corrupt) && r.setup.Disks > 1 && !r.oneIn(4) {
		return r.disk()
	}
	if len(r.setup.Voters) > 1 && verb != model.Corrupt && r.oneIn(3) {
		return r.voter()
	}
	if verb == model.Wipe || verb == model.Corrupt { // a lone controller stands for a quorum, which survives the loss of one disk
		return r.brokers()
	}
	var target model.Target
	switch roll := r.IntN(100); {
	case roll < 10:
		target = controller
	case roll < 25 && !onDisk:
		if target = r.client(); target != noTarget && r.oneIn(8) {
			target = allClients
		}
	}
	if target == noTarget {
		return r.brokers()
	}
	return target
}

// brokers draws a target that stands for brokers: mostly one, and often a leader.
func (r *random) brokers() model.Target {
	var target model.Target
	switch roll := r.IntN(100); {
	case roll < 35:
		target = r.partition(model.TargetLeader)
	case roll < 47:
		target = r.followers(model.TargetFollower)
	case roll < 53:
		target = r.followers(model.TargetFollowers)
	case roll < 60:
		target = r.coordinator()
	case roll < 66:
		target = r.rack()
	case roll < 72:
		target = allBrokers
	}
	if target == noTarget {
		return r.broker()
	}
	return target
}

func (r *random) followers(kind model.TargetKind) model.Target {
	if target := r.partition(kind); r.replicasOf(target) > 1 {
		return target
	}
	return noTarget
}

func (r *random) coordinator() model.Target {
	member := r.consumer()
	joins := func(g model.GroupSetup) bool { return g.Name == member.Name && g.Style != model.Simple }
	if !slices.ContainsFunc(r.setup.Groups, joins) {
		return noTarget
	}
	return model.Target{Kind: model.TargetCoordinator, Name: member.Name}
}

func (r *random) replicasOf(partition model.Target) int {
	for i := range r.setup.Topics {
		if topic := &r.setup.Topics[i]; topic.Name == partition.Name {
			return len(topic.Assignment[partition.Index])
		}
	}
	return 0
}

func (r *random) addOptions(f *model.Fault) {
	switch f.Verb {
	case model.PowerLoss:
		policies := [...]model.PagePolicy{model.PagesNone, model.PagesPrefix, model.PagesRandom}
		f.Pages = policies[r.IntN(len(policies))]
	case model.Isolate:
		f.OneWay = r.oneIn(4)
		f.From = r.farEnds(f.Target)
	case model.Slow:
		f.By = r.logUniform(10*time.Millisecond, 5*time.Second)
		f.From = r.farEnds(f.Target)
	case model.Hold:
		f.From = r.farEnds(f.Target)
	case model.SlowDisk:
		f.By = r.logUniform(10*time.Millisecond, 5*time.Second)
	case model.ClockJump:
		if f.By = r.logUniform(time.Second, 8*time.Hour); r.oneIn(2) {
			f.By = -f.By
		}
	case model.Reassign:
		f.To = slices.Clip(r.brokerOrder()[:r.replicasOf(f.Target)])
	}
}

// farEnds leaves half of the network faults their default ends, and gives the others
// a part of the network, or for a broker all of it.
func (r *random) farEnds(near model.Target) []model.Target {
	if r.oneIn(2) {
		return nil
	}
	if isVoter(near) && len(r.setup.Voters) > 1 && !r.oneIn(3) {
		return []model.Target{r.voter()}
	}
	if isVoter(near) || isClient(near) {
		return []model.Target{r.broker()}
	}
	choices := [][]model.Target{{controller}}
	if r.setup.Brokers > 1 {
		choices = append(choices, []model.Target{allBrokers})
	}
	if len(r.setup.Producers)+len(r.setup.Groups) > 0 {
		choices = append(choices, []model.Target{allClients}, []model.Target{allBrokers, allVoters, allClients})
	}
	return choices[r.IntN(len(choices))]
}
