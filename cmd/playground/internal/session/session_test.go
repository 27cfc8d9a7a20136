package session

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/shlex"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/scenarios"
)

func run(t *testing.T, r Request) *Outcome {
	t.Helper()
	o, err := Run(t.Context(), r, func(string, float64) {})
	require.NoError(t, err)
	return o
}

func TestARunHasTheLibrarysDigestAndTellsItsProgress(t *testing.T) {
	var shares []float64
	o, err := Run(t.Context(), Request{Story: "isolated-leader", Seed: "7", Controls: Controls{Flush: "every second", MinISR: "2", Kafka: "2.8"}},
		func(_ string, share float64) { shares = append(shares, share) })
	require.NoError(t, err)
	set := []string{"kafka=2.8", "min.insync.replicas=2", "flush.ms=1000", "log.flush.scheduler.interval.ms=1000"}
	s, err := scenarios.Load("isolated-leader", scenarios.LoadOptions{Set: set})
	require.NoError(t, err)
	want, err := scenarios.Run(s, 7, scenarios.RunOptions{})
	require.NoError(t, err)
	assert.Equal(t, want.Digest, o.Digest)
	assert.Equal(t, "kafkasim run isolated-leader --set "+strings.Join(set, " --set ")+" --seed 7", o.Share.Command)

	known := slices.DeleteFunc(shares, func(share float64) bool { return share < 0 })
	assert.True(t, slices.IsSorted(known))
	assert.Greater(t, known[len(known)-1], 0.9)
}

func TestAControlBeatsTheScenario(t *testing.T) {
	const text = `version: 1
topics: {orders: {config: {flush.messages: 1, flush.ms: 5, min.insync.replicas: 3}}}
producers: {checkout: {client: librdkafka, config: {enable.idempotence: true}}}`
	for _, flush := range choices().Flush {
		l, err := Request{Text: text, Controls: Controls{Acks: "1", Flush: flush, MinISR: "1", Kafka: "3.9"}}.load()
		require.NoError(t, err)
		assert.Equal(t, Controls{"1", strings.Replace(flush, "every second", "flush.ms=1000", 1), "1", "3.9"}, controlsOf(l.setup))
	}
	summary, err := Inspect(Request{Text: text, Controls: Controls{Acks: "0"}})
	require.NoError(t, err)
	assert.Equal(t, Controls{"all", "every record", "3", choices().Kafka[0]}, summary.Own)
}

func TestAMistakeHasItsLine(t *testing.T) {
	ask := func(r Request) (answer struct {
		Value   Summary
		Problem *Problem
	},
	) {
		request, err := json.Marshal(r)
		require.NoError(t, err)
		require.NoError(t, json.Unmarshal(Answer(t.Context(), "inspect", request, nil), &answer))
		return answer
	}
	assert.Equal(t, 3, ask(Request{Text: "version: 1\n\nduraton: 5s"}).Problem.Line)
	assert.Equal(t, 3, ask(Request{Text: "version: 1\nfaults:\n  - {at: 1s, kill: broker/9}"}).Value.Problem.Line)
	badSeed := ask(Request{Story: "default", Seed: "-1"}).Value.Problem
	assert.Zero(t, badSeed.Line)
	assert.Contains(t, badSeed.Message, "want a whole number")
}

func TestNoTroubleReadsAsAnAllClear(t *testing.T) {
	fine := model.Result{Verdict: model.Held, Counts: model.Counts{Acked: 1200}}
	c := conclude(&model.RunReport{Result: fine})
	assert.Equal(t, []string{"good", "The cluster lost none of 1,200 acknowledged records."}, []string{c.Tone, c.Headline})
	for want, change := range map[string]func(*model.Result){
		"bad: The cluster lost 3 of 1,200":       func(r *model.Result) { r.Verdict, r.Counts.Lost = model.Permitted, 3 },
		"bad: This run is inconclusive.":         func(r *model.Result) { r.Verdict = model.Inconclusive },
		"bad: This run breaks a promise":         func(r *model.Result) { r.Verdict = model.Violated },
		"mixed: Nobody could read 9 of 1,200":    func(r *model.Result) { r.Verdict, r.Counts.Unavailable = model.Permitted, 9 },
		"mixed: .*, but consumers skipped 1":     func(r *model.Result) { r.Verdict, r.Counts.Skipped = model.Permitted, 1 },
		"mixed: .* Writes stopped":               func(r *model.Result) { r.Writes = model.ServiceStops },
		"mixed: .* no acknowledgement for 5 rec": func(r *model.Result) { r.Counts.Failed, r.Counts.Unknown = 2, 3 },
	} {
		result := fine
		change(&result)
		c := conclude(&model.RunReport{Result: result})
		assert.Regexp(t, "^"+want, c.Tone+": "+c.Headline+" "+strings.Join(c.Details, " "))
	}
}

func TestALinkAndACommandReproduceARun(t *testing.T) {
	r := Request{
		Text:    "version: 1 # it's $(mine) `too`\nduration: 5s\nvariants:\n  -odd: {set: {replicas: 2}}\n",
		Variant: "-odd", Controls: Controls{Acks: "0", Flush: "every 100 records"}, Seed: "18446744073709551615",
	}
	share := run(t, r).Share
	opened, err := Open(share.Link + "&track=2&at=1500")
	require.NoError(t, err)
	assert.Equal(t, &Opened{Request: r, Track: 2, At: 1500, Start: true, Notes: []string{}}, opened)

	words, err := shlex.Split(share.Command)
	require.NoError(t, err)
	assert.Equal(t, []string{
		"printf", "%s", r.Text, "|", "kafkasim", "run", "/dev/stdin", "--variant=-odd", "--set", "acks=0", "--set", "flush.messages=100", "--seed", r.Seed,
	}, words)
}

func TestASecretThatIsPastedIntoAScenarioIsNotShared(t *testing.T) {
	for _, text := range []string{
		"version: 1\nduration: 5s # the password is HUSH",
		"version: 1\nduration: 5s\nproducers: {p: {config: {ssl.key.password: HUSH}}}",
		"version: 1\nduration: 5s\nproducers: {p: {config: {client.id: HUSH}}}",
	} {
		o := run(t, Request{Text: text, Controls: Controls{Acks: "1", Kafka: "2.8"}})
		opened, err := Open(o.Share.Link)
		require.NoError(t, err)
		assert.NotContains(t, o.Share.Command+opened.Request.Text, "HUSH")
		assert.Equal(t, o.Digest, run(t, opened.Request).Digest)
	}
}

func TestALinkHasLimits(t *testing.T) {
	for link, want := range map[string]string{
		"story=default&x=" + strings.Repeat("x", maxLink):        "too long; want at most 16 KiB",
		"scenario=" + compress(strings.Repeat("#", 8<<20)):       "too large; want at most 64 KiB",
		"scenario=" + compress("version: 1\nduration: 5s\n")[:9]: "damaged or cut short",
		"scenario=" + compress("\xff\xfe"):                       "not UTF-8",
		"story=../go.mod":                                        "has no story",
		"story=default&scenario=":                                "either a story or a scenario",
		"story=default&kafka=1+--set+rate":                       "want one of",
		"story=default&seed=1e9":                                 "want a whole number",
		"check=100000":                                           "want one of",
		"%":                                                      "damaged",
	} {
		_, err := Open(link)
		assert.ErrorContains(t, err, want)
	}

	long := run(t, Request{Text: "version: 1\nduration: 1s\n" + strings.Repeat("#\n", maxLinkText)}).Share
	assert.Empty(t, long.Link)
	assert.Contains(t, long.Note, "too long for a link")

	old, err := Open("story=default&engine=1")
	require.NoError(t, err)
	assert.Contains(t, old.Notes[0], "made with engine 1")
}

func TestALinkStartsNoLargeRun(t *testing.T) {
	for text, want := range map[string]string{
		"duration: 24h":                                                  "minutes",
		"producers: {p: {rate: 10000}}":                                  "records",
		"producers: {p: {rate: 100, size: 900KB}}":                       "MB",
		"cluster: {brokers: 500}":                                        "brokers",
		"topics: {t: {partitions: 5000}}":                                "replicas",
		"faults: [{at: 1s, add-partitions: orders, partitions: 5000}]":   "replicas",
		"groups: {g: {members: 500}}":                                    "clients",
		"profile: {name: leader-kill, for: 10h}":                         "minutes",
		"faults:" + strings.Repeat("\n- {at: 1s, reset: broker/1}", 101): "faults",
	} {
		opened, err := Open("scenario=" + compress("version: 1\n"+text))
		require.NoError(t, err)
		assert.False(t, opened.Start, text)
		_, err = opened.Request.load()
		require.NoError(t, err, text)
		assert.Contains(t, opened.Notes[0], want)
	}
}

func TestNothingSharedOfADeploymentHasItsText(t *testing.T) {
	t.Chdir(t.TempDir())
	files := map[string]string{
		"server.properties": "# HUSH\nprocess.roles=broker\nbroker.rack=HUSH\nHUSH.key=HUSH\nssl.key.password=HUSH\nmin.insync.replicas=2\ndefault.replication.factor=3\n" +
			"listener.name.HUSH.plain.sasl.jaas.config=Module required password=\"HUSH\";\n",
		"HUSH.yml": `spring:
  application: {name: HUSH}
  kafka:
    template: {default-topic: HUSH}
    properties: {HUSH.token: HUSH, sasl.jaas.config: HUSH}
    producer: {transaction-id-prefix: HUSH, properties: {partitioner.class: HUSH}}
    consumer: {group-id: HUSH, properties: {group.instance.id: HUSH}}
`,
	}
	for name, text := range files {
		require.NoError(t, os.WriteFile(name, []byte(text), 0o600))
	}
	check := CheckRequest{Files: []string{"server.properties", "HUSH.yml"}, Controls: Controls{Flush: "every record"}, Seeds: 3}
	share := shareCheck(check, []string{"flush.messages=1"})
	assert.Equal(t, "kafkasim check server.properties FILE2 --set flush.messages=1 --seeds 3 --html kafkasim-check.html", share.Command)
	opened, err := Open(share.Link)
	require.NoError(t, err)
	assert.Equal(t, []any{true, 3, check.Controls}, []any{opened.Check, opened.Seeds, opened.Request.Controls})
	assert.NotContains(t, share.Link+share.Note, "HUSH")

	for _, incident := range scenarios.IncidentNames() {
		text, err := Incident(t.Context(), IncidentRequest{check, CheckedIncident{Name: incident, Seed: "2"}})
		if err != nil {
			assert.ErrorContains(t, err, "cannot be rehearsed")
			continue
		}
		assert.NotContains(t, strings.ToUpper(text), "HUSH", incident)
		l, err := Request{Text: text}.load()
		require.NoError(t, err, incident)
		assert.Equal(t, Controls{"all", "every record", "2", l.setup.Release.Name}, controlsOf(l.setup), incident)
	}
}
