package browser

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/reports"
	"github.com/kafkasim/kafkasim/scenarios"
)

type estimate struct{ Value, Low, High float64 }

// comparisonJSON is what the page must agree with.
type comparisonJSON struct {
	Conclusion string
	Rows       []struct {
		model.Row
		PerMillion  estimate                          `json:"lost_per_million"`
		PerIncident struct{ Mean, Low, High float64 } `json:"lost_per_incident"`
		CannotLose  bool                              `json:"cannot_lose"`
	}
	Years []struct {
		Chance     estimate `json:"chance_of_loss"`
		Lost       estimate
		CannotLose bool `json:"cannot_lose"`
	} `json:"per_year"`
}

func summarize(t *testing.T, s *scenarios.Scenario, axes []scenarios.Axis, opts scenarios.SweepOptions) (*reports.Summary, comparisonJSON) {
	t.Helper()
	comparison, err := scenarios.Compare(t.Context(), s, axes, opts)
	require.NoError(t, err)
	summary, err := reports.Summarize(comparison)
	require.NoError(t, err)
	var (
		text     bytes.Buffer
		document comparisonJSON
	)
	require.NoError(t, summary.WriteJSON(&text))
	require.NoError(t, json.Unmarshal(text.Bytes(), &document))
	return summary, document
}

// texts returns, for each element that matches outer, the text of those within it that match inner.
func texts(page *tab, outer, inner string) [][]string {
	return evaluate[[][]string](page, fmt.Sprintf(
		`[...document.querySelectorAll(%q)].map(e => [...e.querySelectorAll(%q)].map(e => e.textContent))`, outer, inner))
}

// number reads a figure as the page rounds it.
func number(t *testing.T, text string) float64 {
	t.Helper()
	text = strings.NewReplacer(",", "", "%", "", "none seen", "0", "cannot", "0", "none", "0", "below ", "", " lost", "").Replace(text)
	value, err := strconv.ParseFloat(text, 64)
	require.NoError(t, err)
	return value
}

// assertRounded holds a value and the interval after it to the JSON. An interval may only have grown.
func assertRounded(t *testing.T, want estimate, unit float64, value, interval string) {
	t.Helper()
	assert.InDelta(t, want.Value*unit, number(t, value), want.Value*unit/20)
	low, high, both := strings.Cut(interval, "-")
	if !both {
		low, high = "0", low
	}
	assert.InDelta(t, want.Low*unit*0.95, number(t, low), want.Low*unit*0.0501, interval)
	assert.InDelta(t, want.High*unit*1.05, number(t, high), want.High*unit*0.0501, interval)
}

func TestMatrixPage(t *testing.T) {
	s, axes, err := scenarios.StandardMatrix(scenarios.LoadOptions{})
	require.NoError(t, err)
	summary, want := summarize(t, s, axes, scenarios.SweepOptions{
		Seeds: 3, PerYear: map[model.ProfileName]float64{model.ProfilePowerOutage: 0.1},
	})
	page := open(t, summary.WriteHTML)

	assert.Equal(t, want.Conclusion, evaluate[string](page, `document.querySelector("h1 + p").textContent`))
	checkHeatMap(t, page, want)
	checkTables(t, page, want)
	checkCharts(t, page, want)

	page.atEachWidth(func(width int64) {
		assert.True(t, evaluate[bool](page, `(e => e.scrollWidth <= e.clientWidth)(document.querySelector("#heat").parentNode)`),
			"the heat map is cut off at %d pixels", width)
		assert.True(t, width < 1000 || evaluate[bool](page, `(e => e.scrollWidth <= e.clientWidth)(document.querySelector("#trade-offs").parentNode)`),
			"the trade-offs hide whether anything stops at %d pixels", width)
		assert.Empty(t, evaluate[[]string](page, `[...document.querySelectorAll(".plot .label")].filter(label => {
			const a = label.getBoundingClientRect()
			return [...label.closest(".plot").querySelectorAll("text, .note")].some(other => {
				const b = other.getBoundingClientRect()
				return other != label && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom
			})
		}).map(label => label.textContent)`), "labels cover other text at %d pixels", width)
	})
	assert.Equal(t, []string{"all", "every record"}, texts(page, "#trade-offs tbody tr", ".setting")[0], "the least loss comes first")
	require.NoError(t, chromedp.Do(page.ctx, chromedp.Click(chromedp.CSS(`#heat td[data-row="40"] a`))))
	assert.Equal(t, want.Rows[40].Worst.Reproduce, evaluate[string](page, `document.querySelector(":target pre").innerText`))
}

// checkHeatMap finds each cell by the titles that a reader sees beside and above it.
func checkHeatMap(t *testing.T, page *tab, want comparisonJSON) {
	head, names := texts(page, "#heat thead tr", "th.fault")[0], texts(page, "#heat tbody tr", "th")
	figures := texts(page, "#heat tbody tr", "b, small")
	require.Len(t, want.Rows, len(head)*len(names))
	for _, row := range want.Rows {
		line := slices.IndexFunc(names, func(name []string) bool {
			return slices.Equal(name, []string{row.Settings["acks"], row.Settings["flush"]})
		})
		cell := figures[line][2*slices.Index(head, row.Settings["profile"]):]
		assert.InDelta(t, row.PerIncident.Mean, number(t, cell[0]), row.PerIncident.Mean/200, row.Settings)
		assert.Equal(t, row.CannotLose, cell[0] == "cannot", row.Settings)
		assert.Equal(t, row.RunsWithLoss > 0, strings.Contains(cell[1], "s of traffic"), row.Settings)
	}

	// Lightness is what every kind of colour blindness keeps, so the shades must be in its order.
	luminances := evaluate[[]float64](page, `[...document.querySelector("#heat").parentNode.nextElementSibling.querySelectorAll("i")].map(e => {
		const [r, g, b] = getComputedStyle(e).backgroundColor.match(/\d+/g).map(c => (c / 255) ** 2.2)
		return 0.2126 * r + 0.7152 * g + 0.0722 * b
	})`)
	require.Len(t, luminances, 6)
	for i := 1; i < len(luminances); i++ {
		assert.Greater(t, luminances[i-1]-luminances[i], 0.08)
	}
}

func checkTables(t *testing.T, page *tab, want comparisonJSON) {
	loss, size, commands := texts(page, "#loss tbody tr", ".number"), texts(page, "#size tbody tr", ".number"), texts(page, ".worst", "pre")
	incidents := texts(page, "#incident tbody tr", ".number")
	for i, row := range want.Rows {
		for column, n := range map[int]int64{0: row.Runs, 1: row.RunsWithLoss, 3: row.Counts.Lost, 4: row.Counts.Duplicated, 5: row.Counts.Failed} {
			assert.EqualValues(t, n, number(t, loss[i][column]), row.Settings)
		}
		if !row.CannotLose {
			assertRounded(t, estimate{row.PerIncident.Mean, row.PerIncident.Low, row.PerIncident.High}, 1, incidents[i][0], incidents[i][1])
			assertRounded(t, row.PerMillion, 1, size[i][0], size[i][1])
		}
		assert.Equal(t, row.Worst.Reproduce, commands[i][0])
	}
	years := texts(page, "#year tbody tr", ".number")
	require.Len(t, years, len(want.Years))
	for i, year := range want.Years {
		if assert.Equal(t, year.CannotLose, years[i][0] == "cannot") && !year.CannotLose {
			assertRounded(t, year.Lost, 1, years[i][0], years[i][1])
			assertRounded(t, year.Chance, 100, years[i][2], years[i][3])
		}
	}
}

func checkCharts(t *testing.T, page *tab, want comparisonJSON) {
	var causes []string
	for _, row := range want.Rows {
		for _, cause := range row.Causes.Lost.Sorted() {
			causes = append(causes, fmt.Sprintf("%s: %d", cause, row.Causes.Lost[cause]))
		}
	}
	assert.Equal(t, causes, evaluate[[]string](page, `[...document.querySelectorAll("#causes .bar i")].map(e => e.title)`))

	// Each point's height, read off the plot's own scale, is the loss that its tooltip names.
	points := evaluate[[][2]float64](page, `[...document.querySelectorAll(".area svg svg")].map(point => {
		const ticks = [...point.closest(".area").querySelectorAll('text[text-anchor="end"]')]
		const y = e => parseFloat(e.getAttribute("y")), value = text => parseFloat(text.replaceAll(",", ""))
		const [low, high] = [ticks[1], ticks.at(-1)], up = (y(low) - y(point)) / (y(low) - y(high))
		const read = y(point) == y(ticks[0]) ? 0 : value(low.textContent) ** (1 - up) * value(high.textContent) ** up
		return [read, value(point.textContent.split(": ").at(-1))]
	})`)
	require.Len(t, points, len(want.Years)+len(want.Rows))
	for _, point := range points {
		assert.InDelta(t, point[1], point[0], point[1]/25)
	}
}

func TestNamesStayTextInThePage(t *testing.T) {
	const name = `<img src=x onerror="document.title=1"></style><b>averylongnamewithoutanyspacetobreakitatwhichmustnotwidenthepage`
	s, err := scenarios.New(name, model.DefaultScenario(), scenarios.LoadOptions{Set: []string{"profile=power-outage"}})
	require.NoError(t, err)
	axis := scenarios.Axis{Name: name, Levels: []scenarios.Level{{Name: name}, {Name: "flushed", Set: []string{"flush.messages=1"}}}}
	summary, _ := summarize(t, s, []scenarios.Axis{axis}, scenarios.SweepOptions{Seeds: 2})
	page := open(t, summary.WriteHTML)

	assert.Equal(t, "Records lost in the scenario "+name, evaluate[string](page, "document.title"))
	assert.Zero(t, evaluate[int](page, `document.querySelectorAll("img, script").length`))
	assert.Equal(t, name, texts(page, "#heat tbody tr", "th")[0][0])
	page.atEachWidth(func(int64) {})
}
