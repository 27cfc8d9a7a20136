package session

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/scenarios"
)

// Controls is the four settings that the page has a control for. An empty one leaves the scenario or the files as they are.
type Controls struct {
	Acks   string `json:"acks"`
	Flush  string `json:"flush"`
	MinISR string `json:"minISR"`
	Kafka  string `json:"kafka"`
}

// Choices is the values that each of the [Controls] can take.
type Choices struct {
	Acks   []string `json:"acks"`
	Flush  []string `json:"flush"`
	MinISR []string `json:"minISR"`
	Kafka  []string `json:"kafka"`
}

// flushLevels is the ways to flush that kafkasim compare has.
var flushLevels = sync.OnceValue(func() []scenarios.Level {
	_, axes, err := scenarios.StandardMatrix(scenarios.LoadOptions{})
	if err != nil {
		panic(err)
	}
	return axes[slices.IndexFunc(axes, func(a scenarios.Axis) bool { return a.Name == "flush" })].Levels
})

func choices() Choices {
	c := Choices{Acks: []string{"0", "1", "all"}, MinISR: []string{"1", "2", "3"}, Kafka: model.Releases()}
	slices.Reverse(c.Kafka)
	for _, level := range flushLevels() {
		c.Flush = append(c.Flush, level.Name)
	}
	return c
}

func (c Controls) validate() error {
	all := choices()
	check := func(name, value string, allowed []string) error {
		if value == "" || slices.Contains(allowed, value) {
			return nil
		}
		return fmt.Errorf("%s is %.40q; want one of %s", name, value, strings.Join(allowed, ", "))
	}
	return cmp.Or(check("acks", c.Acks, all.Acks), check("flush", c.Flush, all.Flush), check("min ISR", c.MinISR, all.MinISR), check("the release", c.Kafka, all.Kafka))
}

// settings returns the controls as --set takes them. resolve gives the setup that some settings lead to.
func (c Controls) settings(resolve func(set []string) (*model.Setup, error)) ([]string, error) {
	if err := c.validate(); err != nil {
		return nil, err
	}
	var set []string
	for _, s := range [][2]string{{"kafka", c.Kafka}, {"min.insync.replicas", c.MinISR}, {"acks", c.Acks}} {
		if s[1] != "" {
			set = append(set, s[0]+"="+s[1])
		}
	}
	setup, err := resolve(set)
	if err != nil && (c.Acks == "0" || c.Acks == "1") {
		// Kafka refuses a lower acks to a producer that asks for idempotence.
		without := append(slices.Clone(set), "enable.idempotence=false")
		if other, otherErr := resolve(without); otherErr == nil {
			set, setup, err = without, other, nil
		}
	}
	if err != nil || c.Flush == "" {
		return set, err
	}
	level := flushLevels()[slices.IndexFunc(flushLevels(), func(l scenarios.Level) bool { return l.Name == c.Flush })]
	set = append(set, level.Set...)
	// A choice is true to its name only if it also undoes the scenario's own flushes.
	undo := func(key string, has func(model.TopicConfig) bool) {
		given := slices.ContainsFunc(level.Set, func(s string) bool { return strings.HasPrefix(s, key+"=") })
		if !given && slices.ContainsFunc(topicConfigs(setup), has) {
			set = append(set, key+"="+strconv.FormatInt(math.MaxInt64, 10))
		}
	}
	undo("flush.messages", flushesByCount)
	undo("flush.ms", flushesByTime)
	return set, nil
}

func flushesByCount(t model.TopicConfig) bool { return t.FlushMessages != math.MaxInt64 }
func flushesByTime(t model.TopicConfig) bool  { return t.FlushInterval != model.Never }

// topicConfigs returns each config that some broker has for some topic, in no order.
func topicConfigs(setup *model.Setup) (configs []model.TopicConfig) {
	for i := range setup.Topics {
		configs = append(configs, setup.Topics[i].Config)
	}
	for _, node := range setup.Nodes {
		for _, config := range node.Topics {
			configs = append(configs, *config)
		}
	}
	return configs
}

// controlsOf says what a setup has for each control, in a few words.
func controlsOf(setup *model.Setup) Controls {
	var acks, flush, minISR []string
	for i := range setup.Producers {
		acks = append(acks, strings.Replace(strconv.Itoa(int(setup.Producers[i].Config.Acks)), "-1", "all", 1))
	}
	for _, t := range topicConfigs(setup) {
		flush, minISR = append(flush, describeFlush(t)), append(minISR, strconv.Itoa(t.MinInsyncReplicas))
	}
	shared := func(values []string) string {
		switch slices.Sort(values); len(slices.Compact(values)) {
		case 0:
			return "none"
		case 1:
			return values[0]
		}
		return "mixed"
	}
	return Controls{Acks: shared(acks), Flush: shared(flush), MinISR: shared(minISR), Kafka: setup.Release.Name}
}

func describeFlush(t model.TopicConfig) string {
	switch {
	case t.FlushMessages == 1:
		return "every record"
	case flushesByCount(t) && flushesByTime(t):
		return fmt.Sprintf("every %d records, and flush.ms=%d", t.FlushMessages, t.FlushInterval.Milliseconds())
	case flushesByCount(t):
		return fmt.Sprintf("every %d records", t.FlushMessages)
	case flushesByTime(t):
		return fmt.Sprintf("flush.ms=%d", t.FlushInterval.Milliseconds())
	}
	return "left to the OS"
}
