package check

import (
	"maps"
	"math"
	"slices"

	"piscope/analyze"
	"piscope/internal/record"
)

// A Movement is how a figure differs between two runs.
type Movement string

// The movements. A figure within the tolerance is Same.
const (
	Same    Movement = "same"
	Changed Movement = "changed"
	Added   Movement = "added"
	Removed Movement = "removed"
)

// A Difference is one figure in two runs. A side is nil if it is unknown there,
// or if the figure was added or removed.
type Difference struct {
	Part     string   `json:"part"`
	Name     string   `json:"name"`
	Unit     Unit     `json:"unit"`
	Movement Movement `json:"movement"`
	Before   *float64 `json:"before"`
	After    *float64 `json:"after"`
	Change   *float64 `json:"change"`
	// Relative is Change over Before, and nil when that is 0.
	Relative *float64 `json:"relativeChange"`
}

// DiffResult compares two runs.
type DiffResult struct {
	A     string       `json:"a"`
	B     string       `json:"b"`
	Moved int          `json:"movedCount"`
	Rows  []Difference `json:"rows"`
	// PerRun is nil unless a side has several runs.
	PerRun *PerRun `json:"perRun"`
}

// Compare sets two profiles side by side, part by part. A figure may move by
// tolerance, as a fraction of its old value, and still be the same.
func Compare(before, after []Measure, tolerance float64) []Difference {
	var rows analyze.Table[[2]string, Difference]
	for _, m := range after {
		*rows.At([2]string{m.Part, m.Name}) = Difference{Part: m.Part, Name: m.Name, Unit: m.Unit, Movement: Added, After: m.Value}
	}
	for _, m := range before {
		d := rows.At([2]string{m.Part, m.Name})
		d.Before = m.Value
		if d.Movement == Added {
			d.measure(tolerance)
		} else {
			d.Part, d.Name, d.Unit, d.Movement = m.Part, m.Name, m.Unit, Removed
		}
	}
	list := rows.Values()
	order := append(slices.Clone(GoldenParts), "time")
	slices.SortStableFunc(list, func(a, b Difference) int { return slices.Index(order, a.Part) - slices.Index(order, b.Part) })
	return list
}

func (d *Difference) measure(tolerance float64) {
	d.Movement = Changed
	if d.Before == nil || d.After == nil {
		if d.Before == d.After {
			d.Movement = Same
		}
		return
	}
	change := analyze.Dollars(*d.After - *d.Before).Rounded(analyze.ShownDecimals) // no other unit is finer
	d.Change = &change
	if *d.Before != 0 {
		d.Relative = new(change / *d.Before)
	}
	const noise = 1e-10
	if math.Abs(change) <= tolerance*math.Abs(*d.Before)+noise {
		d.Movement = Same
	}
}

// Moved leaves out the figures that stayed the same.
func Moved(rows []Difference) []Difference {
	return slices.DeleteFunc(slices.Clone(rows), func(d Difference) bool { return d.Movement == Same })
}

// NewGolden makes a golden file of some parts of a profile.
func NewGolden(measures []Measure, parts []string) record.Golden {
	g := record.Golden{Format: record.GoldenFormat, Version: record.GoldenVersion, Parts: make(map[string]map[string]*float64)}
	for _, part := range parts {
		g.Parts[part] = make(map[string]*float64)
	}
	for _, m := range measures {
		if !m.Local && g.Parts[m.Part] != nil {
			g.Parts[m.Part][m.Name] = m.Value
		}
	}
	return g
}

// CompareGolden compares some parts of a profile with those of a golden file.
func CompareGolden(g record.Golden, measures []Measure, parts []string, tolerance float64) []Difference {
	var stored []Measure
	for _, part := range parts {
		unit := InCount // a golden file has no units; this one is for what was removed
		if part == "spend" || part == "context" || part == "prompt" {
			unit = InTokens
		}
		for _, name := range slices.Sorted(maps.Keys(g.Parts[part])) {
			stored = append(stored, Measure{Part: part, Name: name, Unit: unit, Value: g.Parts[part][name]})
		}
	}
	current := slices.DeleteFunc(slices.Clone(measures), func(m Measure) bool { return m.Local || !slices.Contains(parts, m.Part) })
	return Compare(stored, current, tolerance)
}
