package check

import (
	"cmp"
	"math"
	"slices"

	"piscope/analyze"
	"piscope/internal/record"
)

// Runs groups sessions into runs: each with its sub-agents, and with the streams
// and backups that have its id.
func Runs(sessions []*record.Session) [][]*record.Session {
	var runs analyze.Table[string, []*record.Session]
	for _, s := range sessions {
		root := s
		for range sessions { // parents may form a cycle
			if !root.Subagent || root.Parent == nil {
				break
			}
			root = root.Parent
		}
		run := runs.At(cmp.Or(root.ID, root.File))
		*run = append(*run, s)
	}
	return runs.Values()
}

// A Spread is one figure over several runs.
type Spread struct {
	// Runs is how many of them have the figure.
	Runs int     `json:"runs"`
	Mean float64 `json:"mean"`
	// Deviation is the sample's standard deviation, and nil for one run.
	Deviation *float64 `json:"deviation"`
	Min       float64  `json:"min"`
	Max       float64  `json:"max"`
}

// A RunDifference compares a figure's means.
type RunDifference struct {
	Difference
	A *Spread `json:"a"`
	B *Spread `json:"b"`
	// WithinSpread is set when the means differ by no more than the larger deviation.
	// It is nil when neither side has one.
	WithinSpread *bool `json:"withinSpread"`
}

// PerRun compares the runs of two folders.
type PerRun struct {
	RunsA int             `json:"runsA"`
	RunsB int             `json:"runsB"`
	Rows  []RunDifference `json:"rows"`
}

// CompareRuns compares two sets of runs, each given as its profile.
func CompareRuns(a, b [][]Measure, tolerance float64) *PerRun {
	meansA, spreadsA := spreads(a)
	meansB, spreadsB := spreads(b)
	r := &PerRun{RunsA: len(a), RunsB: len(b)}
	for _, d := range Compare(meansA, meansB, tolerance) {
		key := [2]string{d.Part, d.Name}
		row := RunDifference{Difference: d, A: spreadsA[key], B: spreadsB[key]}
		ofA, ofB := analyze.OrZero(row.A).Deviation, analyze.OrZero(row.B).Deviation
		if d.Change != nil && cmp.Or(ofA, ofB) != nil {
			row.WithinSpread = new(math.Abs(*d.Change) <= max(analyze.OrZero(ofA), analyze.OrZero(ofB)))
		}
		r.Rows = append(r.Rows, row)
	}
	return r
}

func spreads(runs [][]Measure) (means []Measure, byKey map[[2]string]*Spread) {
	type sample struct {
		Measure
		values []float64
		listed int
	}
	var samples analyze.Table[[2]string, sample]
	for _, run := range runs {
		for _, m := range run {
			if m.Part == WordingPart { // a text has no mean
				continue
			}
			s := samples.At(m.key())
			s.Measure, s.listed = m, s.listed+1
			if m.Value != nil {
				s.values = append(s.values, *m.Value)
			}
		}
	}
	byKey = make(map[[2]string]*Spread)
	for key, s := range samples.All {
		if s.isSum() { // a run that does not list a tool or a model had none of it
			s.values = append(s.values, make([]float64, len(runs)-s.listed)...)
		}
		s.Value = nil
		if len(s.values) > 0 {
			byKey[key] = spreadOf(s.values)
			s.Value = &byKey[key].Mean
		}
		means = append(means, s.Measure)
	}
	return means, byKey
}

// isSum reports whether the measure counts something, and is no size or rate.
func (m *Measure) isSum() bool { return m.Unit == InCount || m.Part == "spend" }

func spreadOf(values []float64) *Spread {
	s := &Spread{Runs: len(values), Min: slices.Min(values), Max: slices.Max(values)}
	n := float64(len(values))
	for _, v := range values {
		s.Mean += v
	}
	s.Mean /= n
	if len(values) > 1 {
		var squares float64
		for _, v := range values {
			squares += (v - s.Mean) * (v - s.Mean)
		}
		s.Deviation = new(math.Sqrt(squares / (n - 1)))
	}
	return s
}
