package report

import "piscope/analyze"

// callColumns go with callCells.
func callColumns() []Column {
	return []Column{
		{Name: "Calls"}, {Name: "Errors"}, {Name: "Rate", Key: "errorRate", Drop: 1},
		{Name: "Unfinished", Drop: 5}, {Name: "Nested", Drop: 6},
		{Name: "Mean", Key: "meanMs", Drop: 7}, {Name: "p50", Key: "p50Ms", Drop: 2}, {Name: "p95", Key: "p95Ms", Drop: 3}, {Name: "Max", Key: "maxMs"},
		{Key: "timed", Only: CSVOnly}, {Key: "upperBounds", Only: CSVOnly},
	}
}

func callCells(s analyze.CallStats) []Cell {
	duration := func(ms *float64) Cell {
		if s.UpperBounds > 0 {
			return Maybe(ms, Duration).AtMost()
		}
		return Maybe(ms, Duration)
	}
	return []Cell{
		Count(s.Calls), dimZero(s.Errors), Maybe(s.ErrorRate.Rate, Percent), dimZero(s.Unfinished), dimZero(s.Nested),
		duration(s.Mean), duration(s.P50), duration(s.P95), duration(s.Max), Count(s.Timed), Count(s.UpperBounds),
	}
}

func dimZero(n int64) Cell {
	if n == 0 {
		return Count(n).Tone(Dim)
	}
	return Count(n)
}
