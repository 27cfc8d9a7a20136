package sweep

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/scenarios/internal/engine"
	"github.com/kafkasim/kafkasim/scenarios/internal/ordered"
	"github.com/kafkasim/kafkasim/scenarios/internal/runner"
)

// withoutFaults measures each row's setup with its faults taken out, once for all the rows that are then alike.
func withoutFaults[T any](ctx context.Context, c *comparer,
	measure func(context.Context, *model.Setup, model.Seed) (T, error), set func(*model.Row, T),
) error {
	workers, err := ordered.Workers(c.opts.Workers)
	if err != nil {
		return err
	}
	var (
		setups  []*model.Setup
		rowsOf  [][]int
		indexOf = map[[sha256.Size]byte]int{}
	)
	for row, config := range c.configs {
		calm := *config.Setup
		calm.Faults, calm.Profile, calm.Warnings = nil, model.Profile{Name: model.ProfileNone}, nil
		// The price is for the scenario's own duration, so that it is the same under every profile.
		calm.Duration, calm.Steady, calm.Overload = cmp.Or(calm.Steady.ExtendedFrom, calm.Duration), model.SteadyState{}, ""
		text, err := json.Marshal(&calm)
		if err != nil {
			return err
		}
		key := sha256.Sum256(text)
		if _, found := indexOf[key]; !found {
			indexOf[key], setups, rowsOf = len(setups), append(setups, &calm), append(rowsOf, nil)
		}
		rowsOf[indexOf[key]] = append(rowsOf[indexOf[key]], row)
	}
	return ordered.Do(ctx, workers, int64(len(setups)), func(i int64) (T, error) {
		value, err := measure(ctx, setups[i], c.FirstSeed)
		if err != nil && ctx.Err() == nil {
			config := c.configs[rowsOf[i][0]]
			if errors.Is(err, engine.ErrNotReady) { // before any fault
				return value, config.RunError(c.FirstSeed, err)
			}
			err = &runner.RunError{Seed: c.FirstSeed, Err: fmt.Errorf("without its faults: %w", err), Reproduce: config.Command("run", c.FirstSeed)}
		}
		return value, err
	}, func(i int64, value T) {
		for _, row := range rowsOf[i] {
			set(&c.Rows[row], value)
		}
	})
}

func faultFreeMetrics(ctx context.Context, setup *model.Setup, seed model.Seed) (*model.Metrics, error) {
	outcome, err := engine.Run(setup, seed, engine.Options{SkipPorcupine: true, Context: ctx})
	if err != nil || !outcome.Result.Verdict.Sound() {
		return nil, err
	}
	return new(outcome.Result.Metrics), nil // a copy, so that the history is not kept
}

// flushInterval returns a row's [model.Row.FlushInterval].
func flushInterval(setup *model.Setup) model.Micros {
	interval := setup.Hardware.Disk.DirtyExpiry
	if i := slices.IndexFunc(setup.Producers, func(p model.ProducerSetup) bool { return !p.Derived }); i >= 0 {
		producer := &setup.Producers[i]
		topic := &setup.Topics[producer.Topic]
		interval = min(interval, max(topic.Config.FlushInterval, setup.Broker.FlushSchedulerInterval))
		// flush.messages counts a partition's records, whichever producer sent them.
		partition := max(producer.Partition, 0)
		spread := rateOf(setup, func(p *model.ProducerSetup) bool { return !p.Derived && p.Topic == producer.Topic && p.Partition < 0 })
		direct := rateOf(setup, func(p *model.ProducerSetup) bool {
			return !p.Derived && p.Topic == producer.Topic && p.Partition == partition
		})
		rate := direct + spread/float64(len(topic.Assignment))
		between := time.Duration(min(float64(time.Second)/rate, float64(2*interval))) // two records of that partition
		if records := topic.Config.FlushMessages; between > 0 && records <= int64(interval/between) {
			interval = time.Duration(records) * between
		}
	}
	return model.Micros(interval.Microseconds())
}
