// Package reports presents results: statistics, text for a terminal, JSON, CSV and web pages.
// A comparison is written through its [Summary]; every other result has Write functions.
//
// The run is the unit of every statistic, because records are lost in bursts.
// Loss always stands beside its price, and under the conditions that it was measured in.
// The same results always give the same bytes.
package reports
