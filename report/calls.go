package report

import (
	"piscope/analyze/calls"
	"piscope/render"
)

// callColumns go with callCells.
func callColumns() []render.Column {
	return []render.Column{
		{Name: "Calls"}, {Name: "Errors"}, {Name: "Rate", Key: "errorRate", Drop: 1},
		{Name: "Unfinished", Drop: 5}, {Name: "Nested", Drop: 6},
		{Name: "Mean", Key: "meanMs", Drop: 7}, {Name: "p50", Key: "p50Ms", Drop: 2}, {Name: "p95", Key: "p95Ms", Drop: 3}, {Name: "Max", Key: "maxMs"},
		{Key: "timed", Only: render.CSVOnly}, {Key: "upperBounds", Only: render.CSVOnly},
	}
}

func callCells(s calls.Stats) []render.Cell {
	duration := func(ms *float64) render.Cell { return render.Maybe(ms, took(s.UpperBounds > 0)) }
	return []render.Cell{
		render.Count(s.Calls), dimZero(s.Errors), render.Maybe(s.ErrorRate.Rate, render.Percent), dimZero(s.Unfinished), dimZero(s.Nested),
		duration(s.Mean), duration(s.P50), duration(s.P95), duration(s.Max), render.Count(s.Timed), render.Count(s.UpperBounds),
	}
}

func dimZero(n int64) render.Cell {
	if n == 0 {
		return render.Count(n).Tone(render.Dim)
	}
	return render.Count(n)
}
