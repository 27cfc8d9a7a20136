package settings

import (
	"cmp"
	"slices"
	"strings"
)

// topicPrefix is what librdkafka allows before a topic-level name.
const topicPrefix = "topic."

// takesTopicPrefix leaves out the topic-level names for auto-commit, because they are not the group's settings of the same names.
func takesTopicPrefix(name string) bool {
	return slices.Contains([]string{
		"acks", "request.required.acks", "request.timeout.ms", "message.timeout.ms", "delivery.timeout.ms", "queuing.strategy",
		"partitioner", "compression.codec", "compression.type", "compression.level", "auto.offset.reset",
	}, name)
}

// WithoutTopicPrefix drops the "topic." that librdkafka allows before a topic-level name.
func WithoutTopicPrefix(name string) string {
	if rest := strings.TrimPrefix(name, topicPrefix); takesTopicPrefix(rest) {
		return rest
	}
	return name
}

// withTopicPrefixes adds the prefixed name of each of librdkafka's topic-level rows. The plain name wins if both are set.
func withTopicPrefixes(rows []row) []row {
	for _, r := range rows {
		if takesTopicPrefix(r.name) {
			rows = append(rows, row{name: topicPrefix + r.name, key: cmp.Or(r.key, r.name), parse: r.parse})
		}
	}
	return rows
}
