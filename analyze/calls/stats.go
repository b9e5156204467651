package calls

import (
	"cmp"
	"math"
	"slices"

	"piscope/analyze"
	"piscope/analyze/work"
	"piscope/internal/record"
)

// Stats sums up a group of calls. Nested calls are in every count.
type Stats struct {
	Calls      int64 `json:"calls"`
	Errors     int64 `json:"errors"`
	Unfinished int64 `json:"unfinished"`
	Nested     int64 `json:"nested"`
	// ErrorRate is of the calls that finished.
	ErrorRate analyze.Rate `json:"errorRate"`
	// Timed is how many durations the figures below cover, and UpperBounds how
	// many of those are only upper bounds. With any, the figures are too.
	Timed       int64    `json:"timed"`
	UpperBounds int64    `json:"upperBounds"`
	Mean        *float64 `json:"meanMs"`
	P50         *float64 `json:"p50Ms"`
	P95         *float64 `json:"p95Ms"`
	Max         *float64 `json:"maxMs"`
}

// A callTally accumulates Stats.
type callTally struct {
	stats   Stats
	samples []durationSample
}

type durationSample struct {
	at    int64
	ms    float64
	bound bool
}

func (t *callTally) add(c work.Outcome) {
	t.stats.Calls++
	switch c.Status {
	case record.CallError:
		t.stats.Errors++
	case record.CallUnfinished:
		t.stats.Unfinished++
	}
	if c.Nested {
		t.stats.Nested++
	}
	if c.Timing != work.Untimed {
		t.samples = append(t.samples, durationSample{c.Time, c.Duration, c.Timing == work.UpperBound})
	}
}

// result takes durations from the latest recent calls, or from all if that is 0.
func (t *callTally) result(recent int) Stats {
	s, samples := t.stats, t.samples
	s.ErrorRate = analyze.RateOf(s.Errors, s.Calls-s.Unfinished)
	if recent > 0 && recent < len(samples) { // sessions overlap, so file order is not time order
		slices.SortStableFunc(samples, func(a, b durationSample) int { return cmp.Compare(a.at, b.at) })
		samples = samples[len(samples)-recent:]
	}
	if len(samples) == 0 {
		return s
	}
	sorted, sum := make([]float64, len(samples)), 0.0
	for i, sample := range samples {
		sorted[i], sum = sample.ms, sum+sample.ms
		if sample.bound {
			s.UpperBounds++
		}
	}
	slices.Sort(sorted)
	nearestRank := func(percent int) *float64 { return new(sorted[(percent*len(sorted)+99)/100-1]) }
	s.Timed, s.Mean = int64(len(sorted)), new(math.Round(sum/float64(len(sorted))*1000)/1000)
	s.P50, s.P95, s.Max = nearestRank(50), nearestRank(95), nearestRank(100)
	return s
}

// A summaryCount sums the calls of files that have only a count of them, as a debug
// export made with tracing off has.
type summaryCount struct {
	calls, failed  int64
	known, unknown bool // whether any file can tell its calls, and any cannot
}

// add takes a file that has ended. pick chooses the count, which is nil if the file lacks it.
func (t *summaryCount) add(s *record.Session, pick func(*record.Summary) *record.CallCount) {
	if s.Summary == nil || s.Summary.Traced {
		t.known = true
		return
	}
	n := pick(s.Summary)
	t.known, t.unknown = t.known || n != nil, t.unknown || n == nil
	if n != nil && s.Summary.Counted {
		t.calls, t.failed = t.calls+n.Calls, t.failed+n.Failed
	}
}

func (t *summaryCount) addTo(s *Stats) {
	s.Calls, s.Errors = s.Calls+t.calls, s.Errors+t.failed
	s.ErrorRate = analyze.RateOf(s.Errors, s.Calls-s.Unfinished)
}

// Known is false if no file tells of its calls.
func (t *summaryCount) Known() bool { return t.known || !t.unknown }

// UnknownTools stands in for a ToolsResult when no file can tell its calls.
type UnknownTools struct {
	// ToolsResult is always nil: it gives the JSON its keys, as unknown.
	*ToolsResult
}

// UnknownMCP stands in for an MCPResult in the same way.
type UnknownMCP struct {
	// MCPResult is always nil.
	*MCPResult
}
