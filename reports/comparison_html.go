package reports

import (
	_ "embed"
	"io"

	"github.com/kafkasim/kafkasim/reports/internal/web"
)

//go:embed comparison.html
var comparisonHTML string

// comparisonPage is what comparison.html shows. Without runs it has only a title and an alert.
type comparisonPage struct {
	Title, MeaningOfCell, MeaningOfNone, MeaningOfStop string
	Conclusion, Alerts                                 []string

	Heat        heatMap
	TradeOffs   *tradeOffChart
	Flush       []web.Plot
	Causes      causeChart
	Year, Price *section
	Figures     []*section
	Worst       []worstSeed
	Assumptions [][2]string
}

// section is a table under its title.
type section struct {
	Title, Note string
	Table       web.Table
}

type worstSeed struct {
	Row                    int
	Name, Outcome, Command string
}

// WriteHTML writes s as one page that needs no other file and no script.
func (s *Summary) WriteHTML(w io.Writer) error {
	p := comparisonPage{Title: s.title(), Alerts: s.alerts()}
	if s.runs() > 0 {
		p.Conclusion, p.MeaningOfNone, p.Assumptions = nonEmpty(s.conclusionSentences()...), s.meaningOfNothing(), s.assumptions()
		p.MeaningOfCell, p.MeaningOfStop = s.meaningOfCell(), when(s.anyStops(), meaningOfStop)
		p.Heat, p.TradeOffs, p.Flush, p.Causes = s.heatMap(), s.tradeOffChart(), s.flushPlots(), s.causeChart()
		p.Year, p.Price = s.yearTable().section(), s.priceWithoutFaults().section()
		p.Figures = mapped([]table{s.incidentTable(), s.lossTable(), s.serviceTable(), s.rebalanceTable(), s.operationTable(), s.otherCounts(), s.failureTable(), s.sizeTable(), s.priceInRuns(), s.differenceTable()}, table.section)
		p.Worst = mapped(s.cells, func(c *cell) worstSeed {
			outcome := "its worst run lost " + plural(c.Worst.Lost, "record") + when(!c.Worst.Verdict.Sound(), ", "+c.Worst.Verdict.String())
			return worstSeed{c.index, c.config.name + " under " + c.fault, outcome, plain(c.Worst.Reproduce)}
		})
	}
	return web.Write(w, p.Title, comparisonHTML, p)
}

// section is nil for a table without rows.
func (t table) section() *section {
	if len(t.rows) == 0 {
		return nil
	}
	return &section{t.title, t.note, t.html()}
}

func (t table) html() web.Table {
	row := func(texts []string) (cells []web.Cell) {
		for i, text := range texts {
			cells = append(cells, web.Cell{Text: text, Class: "number"})
			if i < len(t.axes) {
				cells[i].Class = "setting"
			}
		}
		return cells
	}
	head, rows := t.grid()
	return web.Table{ID: t.id, Head: row(head), Rows: mapped(rows, row)}
}
