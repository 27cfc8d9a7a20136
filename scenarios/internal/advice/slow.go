package advice

import (
	"time"

	"github.com/kafkasim/kafkasim/model"
)

// A commit in the background skips a record only if it falls between the record's handover and a
// crash during its processing. At 1 ms a record no check would ever see that, so every other seed
// of consumer-kill has an application that is slow, and dies with a record nearly done.
const slowRecord = 4 * time.Second

func (in Incident) slowOn(seed model.Seed) bool {
	return in.profile == model.ProfileConsumerKill && seed%2 == 1
}

// slowScenario has one producer, which keeps one member of each group busy until the fault.
// It depends on no setting that a remedy changes.
func (s *Subject) slowScenario(in Incident, seed model.Seed) *model.Scenario {
	p, scenario := s.plan(in, seed), s.scenario.Clone()
	// The kill comes late enough for the group to have committed something.
	kill := (s.setup.Duration/3 + p.start/2).Truncate(time.Millisecond)
	scenario.Faults, scenario.Seed = p.faults, seed
	scenario.Faults[0].At, scenario.Faults[0].For, scenario.Faults[0].Target.Index = kill, briefIncident, 1

	processing, records := slowRecord, 1+int(kill/slowRecord)
	for _, g := range s.setup.Groups { // a poll that returns every record must still end in time
		processing = min(processing, (g.Config.MaxPollInterval / time.Duration(2*records)).Truncate(time.Millisecond))
	}
	for i := range scenario.Groups {
		scenario.Groups[i].Members, scenario.Groups[i].Processing = 1, &processing
	}

	writer := s.writers(p.topic)[0]
	last := max(kill-processing/10*9-s.setup.Producers[writer].Config.Linger, 0)
	own := scenario.Producers[writer]
	own.Rate, own.Arrivals, own.Partition = 1/slowRecord.Seconds(), model.Even, &p.partition
	own.Start, own.Records = last%slowRecord, 1+int(last/slowRecord)
	scenario.Producers = []model.Producer{own}
	return scenario
}
