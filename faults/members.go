package faults

import (
	"time"

	"github.com/kafkasim/kafkasim/model"
)

// restartsInPlace ends members of a group in turn, mostly for less than a session. A static
// member then meets its own predecessor, and the others hand partitions over while they work.
func (r *random) restartsInPlace(group *model.GroupSetup, from, to time.Duration, verbs []model.Verb) (plan []model.Fault) {
	for range 1 + r.IntN(3) {
		f := model.Fault{
			At: r.between(from, to), For: roundedLength(r.logUniform(10*time.Millisecond, r.setup.Duration/3)), Verb: verbs[r.IntN(len(verbs))],
			Target: model.Target{Kind: model.TargetConsumer, Name: group.Name, Index: 1 + r.IntN(group.Members)}, Optional: true,
		}
		if moments := groupMoments(group); len(plan) > 0 && r.oneIn(3) {
			f.At, f.When = plan[0].At, model.Trigger{Probe: moments[r.IntN(len(moments))], After: r.logUniform(100*time.Microsecond, time.Second)}
		}
		plan = append(plan, f)
	}
	return plan
}

// groupMoments returns the risky steps that a group has by the consumer protocol (KIP-848) or by its static members.
func groupMoments(group *model.GroupSetup) (moments []model.Probe) {
	if group.Config.ConsumerProtocol {
		moments = append(moments, model.ProbeTargetAssignment, model.ProbeRevocation, model.ProbeMemberFenced)
	}
	if group.Config.InstanceID != "" {
		moments = append(moments, model.ProbeStaticReplaced, model.ProbeStaticRefused)
	}
	return moments
}

// evictions pauses the members of a group in turn, each for longer than its session. A member
// then wakes with work in hand for partitions that another has taken over.
func (r *random) evictions(from time.Duration) []model.Fault {
	if len(r.setup.Groups) == 0 {
		return nil
	}
	group := &r.setup.Groups[r.IntN(len(r.setup.Groups))]
	session := group.Config.SessionTimeout
	if group.Members < 2 || session > r.setup.Duration/2 {
		return nil
	}
	var plan []model.Fault
	for at := from; len(plan) < min(group.Members, 3) && at+session < r.setup.Duration; {
		member := model.Target{Kind: model.TargetConsumer, Name: group.Name, Index: len(plan) + 1}
		f := model.Fault{At: at, For: roundedLength(r.between(session, 2*session)), Verb: model.Pause, Target: member, Optional: true}
		plan, at = append(plan, f), at+f.For+r.between(0, session/2)
	}
	return plan
}

// offsetsExpire ends all members of a group for longer than their sessions and the retention of their offsets.
// Their coordinator often restarts just before they are back, and has to load what expired meanwhile.
func (r *random) offsetsExpire(verbs []model.Verb) (plan []model.Fault) {
	group, config := &r.setup.Groups[r.IntN(len(r.setup.Groups))], &r.setup.Broker
	at, verb := r.setup.Duration/10, verbs[r.IntN(len(verbs))]
	expired := min(config.OffsetsRetention+min(config.OffsetsRetentionCheckInterval, r.setup.Duration)+min(group.Config.SessionTimeout, r.setup.Duration), 2*r.setup.Duration/3)
	away := roundedLength(expired + r.setup.Duration/10)
	for member := range group.Members {
		target := model.Target{Kind: model.TargetConsumer, Name: group.Name, Index: member + 1}
		plan = append(plan, model.Fault{At: at, For: away, Verb: verb, Target: target, Optional: true})
	}
	if coordinator := (model.Target{Kind: model.TargetCoordinator, Name: group.Name}); group.Style != model.Simple && !r.oneIn(3) {
		plan = append(plan, model.Fault{At: max(at, at+away-r.logUniform(time.Millisecond, 4*time.Second)), For: r.length(time.Second), Verb: verb, Target: coordinator, Optional: true})
	}
	return plan
}
