package sweep

import (
	"slices"
	"strings"

	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/scenarios/internal/runner"
)

// never turns a flush setting off.
const never = "never"

// StandardAxes crosses four faults with acks and with four ways to flush. It leaves out an
// axis whose setting the user has given with --set.
func StandardAxes(s *runner.Scenario) []Axis {
	var axes []Axis
	for _, axis := range []Axis{profileAxis(s), acksAxis(s), flushAxis(s)} {
		if own, found := axis.replaces(s.Set); found {
			s.Warnf("you set %s, so the matrix does not vary %s", own, axis.Name)
		} else {
			axes = append(axes, axis)
		}
	}
	return axes
}

func profileAxis(s *runner.Scenario) Axis {
	axis := axisOf("profile", string(model.ProfileLeaderKill), string(model.ProfileLeaderPowerLoss),
		string(model.ProfileLeaderIsolation), string(model.ProfilePowerOutage))
	// A follower takes over from a leader that loses power, so the run need not wait for the leader's page cache to fill.
	const brief = "profile.period=5s"
	config, err := s.Quiet().Configuration() // the comparison reports an error
	if _, given := replacedBy(brief, s.Set); err == nil && config.Setup.Conditions().Replicas > 1 && !given {
		axis.Levels[1].Set = append(axis.Levels[1].Set, brief)
	}
	return axis
}

func acksAxis(s *runner.Scenario) Axis {
	axis := axisOf("acks", "0", "1", "all")
	// Kafka refuses a lower acks to a producer that asks for idempotence.
	const off = "enable.idempotence=false"
	own, inFile := replacedBy(off, s.FromFiles)
	if _, inFlag := replacedBy(off, s.Set); inFile && !inFlag && strings.EqualFold(own.Value, "true") {
		for i := range 2 {
			axis.Levels[i].Set = append(axis.Levels[i].Set, off)
		}
	}
	return axis
}

func flushAxis(s *runner.Scenario) Axis {
	axis := Axis{Name: "flush", Levels: []Level{
		{Name: "left to the OS"},
		{Name: "every second", Set: []string{"flush.ms=1000", "log.flush.scheduler.interval.ms=1000"}},
		{Name: "every 100 records", Set: []string{"flush.messages=100"}},
		{Name: "every record", Set: []string{"flush.messages=1"}},
	}}
	// A level is true to its name only if it also undoes the flushes that the user's file asks for.
	for _, key := range []string{"flush.messages=", "flush.ms=", "log.flush.scheduler.interval.ms="} {
		if _, inFile := replacedBy(key+never, s.FromFiles); !inFile {
			continue
		}
		for i, level := range axis.Levels {
			if !slices.ContainsFunc(level.Set, func(set string) bool { return strings.HasPrefix(set, key) }) {
				axis.Levels[i].Set = append(axis.Levels[i].Set, key+never)
			}
		}
	}
	return axis
}

// replaces returns one of overrides that a level of a would replace.
func (a Axis) replaces(overrides []model.Override) (model.Override, bool) {
	for _, level := range a.Levels {
		for _, set := range level.Set {
			if own, found := replacedBy(set, overrides); found {
				return own, true
			}
		}
	}
	return model.Override{}, false
}

// replacedBy is [replaced] for one of the matrix's own settings.
func replacedBy(set string, overrides []model.Override) (model.Override, bool) {
	o, err := model.ParseOverride(set)
	if err != nil {
		panic("sweep: the standard matrix is wrong: " + err.Error())
	}
	return replaced(o, overrides)
}
