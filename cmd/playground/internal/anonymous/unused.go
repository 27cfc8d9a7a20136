package anonymous

import (
	"reflect"

	"github.com/kafkasim/kafkasim/model"
)

// WithoutUnused returns a copy of a valid scenario that runs as the original does, and has nothing that a run does not read.
func WithoutUnused(original *model.Scenario) (*model.Scenario, error) {
	s := original.Clone()
	s.Description, s.Expect, s.Variants, s.Replay = "", model.Expectation{}, nil, nil
	setup, err := s.Resolve()
	if err != nil {
		return nil, err
	}
	for _, config := range configsOf(s) {
		for _, name := range setup.NotModelled {
			value, given := config[name]
			if !given {
				continue
			}
			// A name that has no effect on one owner, such as the brokers, can have one on another.
			delete(config, name)
			if without, err := s.Resolve(); err != nil || !runsAlike(*setup, *without) {
				config[name] = value
			}
		}
	}
	return s, nil
}

func runsAlike(a, b model.Setup) bool {
	a.Warnings, a.NotModelled, a.Written = b.Warnings, b.NotModelled, b.Written
	return reflect.DeepEqual(a, b)
}

// configsOf returns every map of settings in a scenario, other than those of its variants.
func configsOf(s *model.Scenario) []model.Settings {
	configs := []model.Settings{s.Cluster.Config}
	for _, n := range s.Cluster.Nodes {
		configs = append(configs, n.Config)
	}
	for _, t := range s.Topics {
		configs = append(configs, t.Config)
	}
	for _, p := range s.Producers {
		configs = append(configs, p.Config)
	}
	for _, g := range s.Groups {
		if configs = append(configs, g.Config); g.Output != nil {
			configs = append(configs, g.Output.Config)
		}
	}
	for i := range s.Faults {
		configs = append(configs, s.Faults[i].Config)
	}
	return configs
}
