package reports

import (
	"encoding/json"
	"io"

	"github.com/kafkasim/kafkasim/model"
)

// WriteJSON writes the comparison with its statistics, in place of the sums that they are made from.
func (s *Summary) WriteJSON(w io.Writer) error {
	brief := *s.c
	brief.Pairs, brief.Resamples = nil, model.Resamples{}
	document := struct {
		*model.Comparison
		Conclusion  string        `json:"conclusion,omitempty"`
		Rows        []*cell       `json:"rows"`
		Differences []*difference `json:"differences"`
		Years       []*year       `json:"per_year,omitempty"`
	}{Comparison: &brief, Rows: s.cells, Differences: append([]*difference{}, s.differences...)}
	if s.runs() > 0 {
		document.Conclusion = s.conclusion()
		document.Years = filtered(mapped(s.configs, func(c *config) *year { return c.year }), func(y *year) bool { return y != nil })
	}
	return writeJSON(w, document)
}

// WriteShard writes all that a merge needs of one shard of a comparison, as one line of JSON.
func WriteShard(w io.Writer, c *model.Comparison) error { return json.NewEncoder(w).Encode(c) }
