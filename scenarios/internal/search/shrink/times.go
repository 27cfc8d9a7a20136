package shrink

import (
	"cmp"
	"slices"
	"time"

	"github.com/kafkasim/kafkasim/model"
)

// mostChoices bounds the alternatives for one thing, where their number would grow with the scenario.
const mostChoices = 6

func roundUp(d, grain time.Duration) time.Duration { return (d + grain - 1).Truncate(grain) }

// roundNumbers returns round numbers from least up to, but without, limit: 1, 2, 5, 10, 20 and so
// on. If there are many, it returns only the lowest and the highest.
func roundNumbers[N ~int | ~int64](least, limit N) []N {
	var numbers []N
	for decade := least; decade < limit; decade *= 10 {
		numbers = append(numbers, decade, 2*decade, 5*decade)
	}
	numbers = slices.DeleteFunc(numbers, func(n N) bool { return n >= limit })
	if len(numbers) > mostChoices {
		numbers = slices.Delete(numbers, mostChoices/2, len(numbers)-mostChoices/2)
	}
	return numbers
}

// nearbyRoundTimes returns the neighbours of d on each grain that d is not on yet, the coarsest first.
func nearbyRoundTimes(d, coarsest time.Duration) []time.Duration {
	var times []time.Duration
	for grain := coarsest; grain >= time.Microsecond && d%grain != 0; grain /= 10 {
		times = append(times, d.Truncate(grain), roundUp(d, grain))
	}
	return times
}

// plainerLengths returns lengths that are round and shorter than d, but at least least, and then
// those near d with fewer digits. They keep its sign.
func plainerLengths(d, least time.Duration) []time.Duration {
	size, leading := d.Abs(), time.Duration(1)
	for leading <= size/10 {
		leading *= 10
	}
	lengths := slices.Concat(roundNumbers(least, size), nearbyRoundTimes(size, min(leading, time.Second)))
	if size < least && size > 0 {
		lengths = slices.Insert(lengths, 0, least)
	}
	for i := range lengths {
		lengths[i] *= d / size
	}
	return lengths
}

func roundStarts(t *Trial) []alternatives {
	return eachFault(t, func(f model.Fault) []model.Fault {
		v := variants{of: f}
		for _, at := range nearbyRoundTimes(f.At, time.Second) {
			v.add(func(f *model.Fault) { f.At = at })
		}
		return v.all
	})
}

func shorterFaults(t *Trial) []alternatives {
	return eachFault(t, func(f model.Fault) []model.Fault {
		v := variants{of: f}
		if f.For == model.Never {
			return nil
		}
		if f.For >= t.Setup.Duration-t.start(f) { // healing ends it anyway
			v.add(func(f *model.Fault) { f.For = 0 })
		}
		for _, length := range plainerLengths(f.For, time.Second) {
			v.add(func(f *model.Fault) { f.For = length })
		}
		for _, by := range plainerLengths(f.By, time.Millisecond) {
			v.add(func(f *model.Fault) { f.By = by })
		}
		for _, after := range plainerLengths(f.When.After, time.Millisecond) {
			v.add(func(f *model.Fault) { f.When.After = after })
		}
		return v.all
	})
}

// start returns when a fault fired.
func (t *Trial) start(f model.Fault) time.Duration { return max(f.At, t.applied(f).At) }

func shorterDuration(t *Trial) []alternatives {
	var last time.Duration
	for _, f := range t.Faults {
		last = max(last, t.start(f).Truncate(time.Second))
	}
	var ends alternatives
	for _, tail := range roundNumbers(time.Second, t.Setup.Duration-last) {
		ends = append(ends, func(s *model.Scenario) { s.Duration = last + tail })
	}
	for _, rounded := range nearbyRoundTimes(t.Setup.Duration, time.Second) {
		if rounded > 0 {
			ends = append(ends, func(s *model.Scenario) { s.Duration = rounded })
		}
	}
	return []alternatives{ends}
}

// shorterWaits cuts whole seconds out of the time before each fault, so that all that
// follows keeps its spacing and its round times.
func shorterWaits(t *Trial) []alternatives {
	starts := []time.Duration{0}
	for _, f := range t.Faults {
		starts = append(starts, t.start(f))
	}
	slices.Sort(starts)
	all := make([]alternatives, len(t.Faults))
	for i := range all {
		from, to := starts[i], starts[i+1]
		wait := (to - from).Truncate(time.Second)
		for _, shorter := range roundNumbers(time.Second, wait) {
			all[i] = append(all[i], func(s *model.Scenario) { cutTime(s, to-(wait-shorter), to) })
		}
	}
	return all
}

// cutTime takes the time between two instants out of a scenario.
func cutTime(s *model.Scenario, from, to time.Duration) {
	moved := func(at time.Duration) time.Duration { return min(at, max(from, at-(to-from))) }
	s.Duration = moved(s.Duration)
	for i := range s.Faults {
		s.Faults[i].At = moved(s.Faults[i].At)
	}
	for i := range s.Producers {
		s.Producers[i].Start = moved(s.Producers[i].Start)
	}
	for _, g := range s.Groups {
		for i := range g.Rewinds {
			g.Rewinds[i].At = moved(g.Rewinds[i].At)
		}
	}
}

// inOrderOfTime sorts the faults by their start, since other edits move their times.
func inOrderOfTime(*Trial) []alternatives {
	return []alternatives{{func(s *model.Scenario) {
		slices.SortStableFunc(s.Faults, func(a, b model.Fault) int { return cmp.Compare(a.At, b.At) })
	}}}
}
