package browser

import (
	"fmt"
	"io"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/reports"
	"github.com/kafkasim/kafkasim/scenarios"
)

func explain(t *testing.T, name string) *model.RunReport {
	t.Helper()
	s, err := scenarios.Load(name, scenarios.LoadOptions{})
	require.NoError(t, err)
	run, err := scenarios.Explain(t.Context(), s, s.Seed(), scenarios.ExplainOptions{})
	require.NoError(t, err)
	return run
}

func openRun(t *testing.T, run *model.RunReport) *tab {
	t.Helper()
	return open(t, func(w io.Writer) error { return reports.WriteRunHTML(w, run) })
}

// extent is where a shape was drawn, in seconds by the chart's own axis.
type extent struct{ From, To, Height float64 }

func extentOf(page *tab, selector string) extent {
	return evaluate[extent](page, fmt.Sprintf(`(() => {
		const tick = label => +[...document.querySelectorAll(".tick")].find(e => e.textContent == label).getAttribute("x");
		const seconds = x => (x - tick("0s")) / (tick("10s") - tick("0s")) * 10;
		const box = document.querySelector(%q).getBBox();
		return {From: seconds(box.x), To: seconds(box.x + box.width), Height: box.height};
	})()`, selector))
}

func TestRunPageShowsWhatHappened(t *testing.T) {
	run := explain(t, "kip-966")
	page := openRun(t, run)
	assert.Equal(t, []string{"controller", "broker/1", "broker/2", "broker/3", "producer/checkout"},
		evaluate[[]string](page, `[...document.querySelectorAll(".lane")].map(e => e.ariaLabel)`))

	// Broker 1 leads, with nothing flushed, until it loses power at 20 s for 10 s.
	const leader, follower, pixel = `[aria-label="broker/1"] `, `[aria-label="broker/3"] `, 0.1
	fault := extentOf(page, leader+".fault")
	assert.InDelta(t, 20, fault.From, pixel)
	assert.InDelta(t, 30, fault.To, pixel)
	assert.InDelta(t, 20, extentOf(page, leader+".leader").To, pixel)
	assert.Zero(t, extentOf(page, leader+".flushed").Height)
	full := extentOf(page, leader+".log-end").Height
	assert.Greater(t, full, 50.0)
	assert.Equal(t, full, extentOf(page, leader+".watermark").Height)
	assert.Equal(t, full, extentOf(page, follower+".flushed").Height)

	for _, e := range run.Facts.Events {
		if e.Partition == 0 && e.Kind == model.EventISRShrank && len(e.ISR) == 2 {
			assert.InDelta(t, e.At.Seconds(), extentOf(page, follower+".isr").To, pixel)
		}
	}
	steps := run.Stories[0].Steps
	last := steps[len(steps)-1]
	assert.InDelta(t, last.At.Duration().Seconds(), extentOf(page, fmt.Sprintf(`[aria-label=%q] .moment`, last.Decisive)).From, pixel)
	assert.Equal(t, []string{last.At.Instant(), last.Text}, texts(page, "#story-1 .decisive", "td")[0])
	assert.Contains(t, evaluate[string](page, `document.querySelector("#story-1").innerText`), "Prevented by eligible.leader.replicas.version=1")

	require.NoError(t, chromedp.Do(page.ctx, chromedp.Click(`a[href="#story-1"] path`)))
	assert.Equal(t, "story-1", evaluate[string](page, `document.querySelector(":target").id`))
	page.atEachWidth(func(int64) {
		assert.GreaterOrEqual(t, evaluate[float64](page, `document.querySelector(".chart .tick").getBoundingClientRect().height`), 9.0)
	})
}

func TestRunPageShowsAnOutageAndItsQuorum(t *testing.T) {
	scenario, err := model.ParseScenario("pair", []byte(`version: 1
cluster: {brokers: 2, controllers: {combined: [1, 2]}}
topics: {orders: {replicas: 2}}
faults: [{at: 10s, kill: leader(orders/0), for: 30s}]`))
	require.NoError(t, err)
	s, err := scenarios.New("pair", scenario, scenarios.LoadOptions{})
	require.NoError(t, err)
	run, err := scenarios.Run(s, 1, scenarios.RunOptions{Explain: true})
	require.NoError(t, err)
	page := openRun(t, run)

	const pixel, bin = 0.1, 0.4
	outage := run.Timeline.Outages[0]
	require.False(t, outage.Reads)
	for selector, margin := range map[string]float64{".chart .stop": pixel, ".chart .in-outage": bin} {
		drawn := extentOf(page, selector)
		assert.InDelta(t, outage.From.Seconds(), drawn.From, margin, selector)
		assert.InDelta(t, outage.To.Seconds(), drawn.To, margin, selector)
	}
	without := extentOf(page, `[aria-label="controller"] .absent`)
	assert.InDelta(t, 10, without.From, pixel)
	assert.Greater(t, without.To, 40.0)
	assert.Less(t, without.To, outage.To.Seconds())
	page.atEachWidth(func(int64) {})
}

func TestPorcupineDrawsInItsFrame(t *testing.T) {
	run := explain(t, "isolated-leader")
	require.Len(t, run.Timeline.Witnesses, 1)
	// The frame is sealed off from the page, so it has to report on itself.
	run.Timeline.Witnesses[0].Page += `<script>setInterval(() => parent.postMessage({
		Operations: [...document.querySelectorAll(".history-text")].map(e => e.textContent),
		Illegal: document.querySelectorAll(".linearization-invalid").length,
		Cramped: [...document.querySelectorAll(".history-text")].filter((e, i) =>
			e.getComputedTextLength() > document.querySelectorAll(".history-rect")[i].width.baseVal.value).length,
	}, "*"), 50)</script>`
	page := openRun(t, run)
	evaluate[bool](page, `addEventListener("message", e => { window.drawn = e.data }), document.querySelector("iframe").scrollIntoView(), true`)
	drawn, err := chromedp.Run(page.ctx, chromedp.Poll[struct {
		Operations       []string
		Illegal, Cramped int
	}](`window.drawn`, chromedp.WithPollingTimeout(time.Minute)))
	require.NoError(t, err)
	first := run.Stories[0]
	assert.Contains(t, drawn.Operations, fmt.Sprintf("append r%d@%d", first.Records[0], first.FirstOffset))
	assert.Positive(t, drawn.Illegal)
	assert.Zero(t, drawn.Cramped, "a label is wider than its box")
	page.atEachWidth(func(int64) {})
}

func TestNamesInARunPageStayText(t *testing.T) {
	const name = `"></title></svg><b id="made">&amp;`
	run := explain(t, "isolated-leader")
	run.Scenario, run.Reproduce, run.History.Partitions[0].Topic = name, name, name
	run.Timeline.Producers[0], run.Timeline.Members[0][0] = name, name
	run.Stories[0].Client, run.Stories[0].Steps[0].Text, run.Anomalies[0].Client = name, name, name
	page := openRun(t, run)
	assert.Zero(t, evaluate[int](page, `document.querySelectorAll("b, #made").length`))
	assert.Equal(t, name+", seed 1", evaluate[string](page, `document.title`))
	assert.Equal(t, name, evaluate[string](page, `document.querySelector("#reproduce").textContent`))
	assert.Equal(t, name, evaluate[string](page, `[...document.querySelectorAll(".lane")].at(-1).ariaLabel`))
}
