package reports

import (
	"io"
	"slices"
	"sort"
	"strings"

	"github.com/jedib0t/go-pretty/v6/text"
)

// height is the most lines that a brief report may take.
const height = 40

// longestParagraph is the most lines that one paragraph, sentence or command of a brief report may take.
const longestParagraph = 8

const ellipsis = "..."

// cut is one way to shorten a brief report: to lower a limit that its writer reads, but not below least.
type cut struct {
	limit *int
	least int
}

// fit writes a brief report. It makes the cuts in order until the report fits, and last of all shortens the longest
// paragraphs, whose beginnings still say what they are about. It then takes back as much of each cut as there is
// room for, the latest first.
func fit(w io.Writer, write func(*page), cuts ...cut) error {
	longest, apart := longestParagraph, 1
	render := func(trial bool) *page {
		p := &page{longest: longest, runOn: apart == 0, trial: trial}
		write(p)
		return p
	}
	fits := func() bool { return !render(true).failedTrial() }
	cuts = slices.Concat([]cut{{&apart, 0}}, cuts, []cut{{&longest, 1}})
	before, made := make([]int, len(cuts)), 0
	for ; made < len(cuts) && !fits(); made++ {
		before[made] = *cuts[made].limit
		*cuts[made].limit = min(before[made], cuts[made].least)
	}
	for i, c := range slices.Backward(cuts[:made]) {
		least := *c.limit
		*c.limit = least + sort.Search(max(before[i]-least, 0), func(more int) bool {
			*c.limit = least + more + 1
			return !fits()
		})
	}
	return render(false).writeTo(w)
}

// atMost is where a limit on the length of a list starts, since no more items than lines can fit.
func atMost[T any](items []T) int { return min(len(items), height) }

func (p *page) brief() bool { return p.longest > 0 }

// failedTrial reports whether a page that is only tried for size is too long, so that no more need be wrapped for it.
func (p *page) failedTrial() bool { return p.trial && strings.Count(p.String(), "\n") > height }

// clipped ends s with an ellipsis if it is wider than columns.
func clipped(s string, columns int) string {
	used, kept := 0, 0
	for i, r := range s {
		if used+len(ellipsis) <= columns {
			kept = i
		}
		if used += text.RuneWidth(r); used > columns {
			return s[:kept] + ellipsis
		}
	}
	return s
}

// sentences starts a line with each sentence, unless room is short. A brief page shortens each sentence alone, so that
// a long name in one cannot push another out.
func (p *page) sentences(all ...string) {
	if p.brief() {
		all = mapped(all, func(s string) string { return clipped(s, p.longest*width*3/4) })
	}
	if p.runOn {
		all = []string{join(" ", all...)}
	}
	for _, sentence := range nonEmpty(all...) {
		for _, line := range wrapped(sentence, width) {
			p.line(line)
		}
	}
}

// some adds a paragraph for each of the first items, the first under a lead, and counts the others.
func (p *page) some(lead string, items []string, shown int, noun string) {
	shown = min(shown, len(items))
	if rest := len(items) - shown; rest > 0 {
		items = append(items[:shown:shown], "and "+plural(rest, "more "+noun))
	}
	for _, item := range items {
		p.paragraph(lead, item)
		lead = strings.Repeat(" ", len(lead))
	}
}

// firstNames lists the first few of some names, and counts the others.
func firstNames(names []string, most int) string {
	if len(names) <= most+1 {
		return listed(names)
	}
	return strings.Join(names[:most], ", ") + " and " + count(len(names)-most) + " more"
}

// leftOut is the last line of a brief report.
func (p *page) leftOut(what string) {
	p.line("")
	p.line("--detail adds " + what + ".")
}

// command adds a shell command that can be pasted. A brief page continues it with backslashes.
func (p *page) command(lead, command string) {
	if !p.brief() || p.failedTrial() {
		p.line(lead + command)
		return
	}
	lines := continued(lead, plain(clipped(command, (p.longest+1)*width)))
	if len(lines) > p.longest {
		p.line(lead + "(The command is too long to show here. --detail has it.)")
		return
	}
	p.WriteString(strings.Join(lines, "\\\n") + "\n")
}

// continued breaks a command into lines that a shell joins again, once each but the last has a backslash after it.
// It breaks before a flag if it can, else between words, and else within a word.
func continued(lead, command string) (lines []string) {
	indent := strings.Repeat(" ", min(len(lead)+len(gap), width/4))
	for text.StringWidth(lead+command) > width {
		var (
			flag, word, within int
			quote, quoteWithin rune
			used               = text.StringWidth(lead) + len(`'\`)
		)
		for i, r := range command {
			if used > width {
				break
			}
			if within, quoteWithin = i, quote; quote == 0 && i > 0 && command[i-1] == ' ' {
				if word = i; r == '-' {
					flag = i
				}
			}
			if used += text.RuneWidth(r); r == quote {
				quote = 0
			} else if quote == 0 && (r == '\'' || r == '"') {
				quote = r
			}
		}
		switch {
		case flag > 0:
			lines, lead, command = append(lines, lead+command[:flag]), indent, command[flag:]
		case word > 0:
			lines, lead, command = append(lines, lead+command[:word]), indent, command[word:]
		default: // An indent would split the word, and a backslash within quotes could become part of it.
			mark := when(quoteWithin != 0, string(quoteWithin))
			lines, lead, command = append(lines, lead+command[:within]+mark), "", mark+command[within:]
		}
	}
	return append(lines, lead+command)
}
