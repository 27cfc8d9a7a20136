//go:build linux

package driver

import (
	"bytes"
	"encoding/binary"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kafkasim/kafkasim/model"
)

func messageSet(codec kgo.CompressionCodecType, values ...[]byte) (set []byte) {
	for _, value := range values {
		m := kmsg.MessageV1{Magic: 1, Attributes: int8(codec), Value: value}
		m.MessageSize = int32(len(m.AppendTo(nil)) - lengthEnd)
		set = m.AppendTo(set)
	}
	return set
}

func valueOf(id uint64) []byte { return binary.BigEndian.AppendUint64(nil, id) }

// produced returns a tap that has seen a request of Kafka 0.10.2, and the answer to that.
func produced(t *testing.T, set []byte) (*tap, []byte) {
	t.Helper()
	setup, err := model.DefaultScenario().Resolve()
	require.NoError(t, err)
	const version, correlation = firstWithBatches - 1, 7
	tap := newRecorder(setup, new(model.History)).newTap(0, 1)
	tap.Sent(kmsg.NewRequestFormatter().AppendRequest(nil, &kmsg.ProduceRequest{Version: version, Acks: 1, Topics: []kmsg.ProduceRequestTopic{
		{Partitions: []kmsg.ProduceRequestTopicPartition{{Records: set}}},
	}}, correlation))
	require.Len(t, tap.history.Attempts, 1)
	answer := (&kmsg.ProduceResponse{Version: version, Topics: []kmsg.ProduceResponseTopic{
		{Partitions: []kmsg.ProduceResponseTopicPartition{{}}},
	}}).AppendTo(binary.BigEndian.AppendUint32(nil, correlation))
	return tap, append(binary.BigEndian.AppendUint32(nil, uint32(len(answer))), answer...)
}

func TestTapReadsMessageSets(t *testing.T) {
	plain := messageSet(kgo.CodecNone, valueOf(4), valueOf(5))
	gzip, err := kgo.DefaultCompressor(kgo.GzipCompression())
	require.NoError(t, err)
	packed, codec := gzip.Compress(new(bytes.Buffer), plain)
	for _, set := range [][]byte{plain, messageSet(codec, packed)} {
		tap, answer := produced(t, set)
		tap.Received(answer)
		assert.Equal(t, []model.RecordID{4, 5}, tap.history.Attempts[0].Records)
		assert.Equal(t, model.Acked, tap.history.Attempts[0].Outcome)
	}
}

func TestAnAnswerThatTheClientNeverGotDoesNotCount(t *testing.T) {
	const (
		cancelled = "INFO NetworkClient - [Producer clientId=producer-1] Cancelled in-flight PRODUCE request with correlation id 7 due to node 1 being disconnected"
		retried   = "WARN Sender - Got error produce response with correlation id 7 on topic-partition orders-0, retrying (9 attempts left). Error: NETWORK_EXCEPTION"
	)
	for name, c := range map[string]struct {
		steps func(tap *tap, answer func())
		heard bool
	}{
		"the process is dead":          {steps: func(tap *tap, answer func()) { tap.onExit(); answer() }},
		"the connection is closed":     {steps: func(tap *tap, answer func()) { tap.Closed(); answer() }},
		"a cut hides the close":        {steps: func(tap *tap, answer func()) { tap.onLine(cancelled); answer() }},
		"the answer is left unread":    {steps: func(tap *tap, answer func()) { answer(); tap.onLine(cancelled) }},
		"an older client disconnected": {steps: func(tap *tap, answer func()) { answer(); tap.onLine(retried) }},
		"the close comes later":        {heard: true, steps: func(tap *tap, answer func()) { answer(); tap.Closed() }},
		"another request is cancelled": {heard: true, steps: func(tap *tap, answer func()) { answer(); tap.onLine(strings.Replace(cancelled, "id 7", "id 70", 1)) }},
		"the next client has that id":  {heard: true, steps: func(tap *tap, answer func()) { answer(); tap.onLine("@ 1 dropped"); tap.onLine(cancelled) }},
	} {
		tap, answer := produced(t, messageSet(kgo.CodecNone, valueOf(4)))
		unanswered := tap.history.Attempts[0]
		if c.steps(tap, func() { tap.Received(answer) }); c.heard {
			assert.Equal(t, model.Acked, tap.history.Attempts[0].Outcome, name)
		} else {
			assert.Equal(t, unanswered, tap.history.Attempts[0], name)
		}
	}
}
