package main

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/scenarios"
)

// loadFlags adds the flags that change a scenario.
func loadFlags(cmd *cobra.Command) *scenarios.LoadOptions {
	opts := &scenarios.LoadOptions{
		Warn: func(warning string) { fmt.Fprintln(cmd.ErrOrStderr(), "warning:", warning) },
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&opts.Set, "set", nil, "change a Kafka setting, or a key such as brokers, rate or hardware.disk, as `KEY=VALUE`; repeatable")
	flags.Var((*once)(&opts.Variant), "variant", "take the variant of this `NAME` from the scenario's variants")
	flags.Var((*once)(&opts.BrokerConfig), "broker-config", "apply a broker's .properties `FILE`")
	flags.Var((*once)(&opts.ProducerConfig), "producer-config", "apply a producer's .properties `FILE`")
	flags.Var((*once)(&opts.ConsumerConfig), "consumer-config", "apply a consumer's .properties `FILE`")
	return opts
}

// changesScenario reports whether any flag of loadFlags was given.
func changesScenario(opts scenarios.LoadOptions) bool {
	return len(opts.Set) > 0 || opts.Variant+opts.BrokerConfig+opts.ProducerConfig+opts.ConsumerConfig != ""
}

// sweepFlags adds the flags that choose the seeds of many runs, and how to run them.
func sweepFlags(cmd *cobra.Command, seedUsage, seedsUsage string) *scenarios.SweepOptions {
	opts := &scenarios.SweepOptions{}
	seedFlag(cmd, &opts.Seed, seedUsage)
	countFlag(cmd, &opts.Seeds, "seeds", scenarios.MaxSeeds, seedsUsage)
	countFlag(cmd, &opts.Workers, "workers", scenarios.MaxWorkers, "do `N` runs at once (default: one for each processor)")
	return opts
}

// form is how to print a report. By default it is brief text.
type form struct{ json, detail bool }

func formFlags(cmd *cobra.Command) *form {
	f := jsonFlag(cmd)
	cmd.Flags().BoolVar(&f.detail, "detail", false, "print the whole report, and not its summary of at most 40 lines")
	return f
}

func jsonFlag(cmd *cobra.Command) *form {
	f := &form{}
	cmd.Flags().BoolVar(&f.json, "json", false, "print JSON, with every field")
	return f
}

func seedFlag(cmd *cobra.Command, seed **model.Seed, usage string) {
	numberFlag(cmd, "seed", 0, math.MaxUint64, usage, func(n uint64) { *seed = new(model.Seed(n)) })
}

func countFlag(cmd *cobra.Command, count *int, name string, most uint64, usage string) {
	numberFlag(cmd, name, 1, most, usage, func(n uint64) { *count = int(n) })
}

// numberFlag reads decimal digits alone, where pflag's own would take 010 for 8.
func numberFlag(cmd *cobra.Command, name string, least, most uint64, usage string, set func(uint64)) {
	cmd.Flags().Func(name, usage, func(text string) error {
		n, err := strconv.ParseUint(text, 10, 64)
		if err != nil && most == math.MaxUint64 && !errors.Is(err, strconv.ErrRange) {
			return fmt.Errorf("want a whole number from %d up", least)
		}
		if err != nil || n < least || n > most {
			return fmt.Errorf("want a whole number from %d to %d", least, most)
		}
		set(n)
		return nil
	})
}

// exclusive refuses a flag together with any of some others, in plainer words than cobra's.
func exclusive(cmd *cobra.Command, flag string, others ...string) {
	earlier := cmd.PreRunE
	cmd.PreRunE = func(cmd *cobra.Command, args []string) error {
		for _, other := range others {
			if cmd.Flags().Changed(flag) && cmd.Flags().Changed(other) {
				return fmt.Errorf("--%s and --%s cannot be used together; want one of them", flag, other)
			}
		}
		if earlier == nil {
			return nil
		}
		return earlier(cmd, args)
	}
}

// choices lists a flag's values for its help.
func choices[S ~string](values []S) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(values), "[]"), " ", ", ")
}

// once is a flag's text that is refused if empty or repeated: either would drop a
// user's settings without a word.
type once string

func (o *once) String() string { return string(*o) }
func (o *once) Type() string   { return "string" }

func (o *once) Set(text string) error {
	if text == "" || *o != "" {
		return errors.New("want one value, given once")
	}
	*o = once(text)
	return nil
}
