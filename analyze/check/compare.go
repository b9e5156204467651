package check

import (
	"math"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"piscope/analyze"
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
	// Diff is the hunks of a unified diff, for wording that differs.
	Diff string `json:"diff" null:"zero"`
}

// DiffResult compares two runs.
type DiffResult struct {
	A     string       `json:"a"`
	B     string       `json:"b"`
	Moved int          `json:"movedCount"`
	Rows  []Difference `json:"rows"`
	// PerRun is nil unless a side has several runs.
	PerRun *PerRun `json:"perRun"`
	// Undeclared is the selected servers that have no tool declared on one side or both.
	Undeclared []string `json:"-"`
}

// Compare sets two profiles side by side, part by part. A figure may move by
// tolerance, as a fraction of its old value, and still be the same.
func Compare(before, after []Measure, tolerance float64) []Difference {
	var rows analyze.Table[[2]string, Difference]
	was, now := map[[2]string]string{}, map[[2]string]string{}
	for _, m := range after {
		*rows.At(m.key()) = Difference{Part: m.Part, Name: m.Name, Unit: m.Unit, Movement: Added, After: m.Value}
		now[m.key()] = m.Text + "\n"
	}
	for _, m := range before {
		d := rows.At(m.key())
		d.Before, was[m.key()] = m.Value, m.Text+"\n"
		if d.Movement == Added {
			d.measure(tolerance)
		} else {
			d.Part, d.Name, d.Unit, d.Movement = m.Part, m.Name, m.Unit, Removed
		}
	}
	for key, d := range rows.All {
		d.compareText(was[key], now[key])
	}
	list := rows.Values()
	order := append(slices.Clone(GoldenParts), WordingPart, "time")
	slices.SortStableFunc(list, func(a, b Difference) int { return slices.Index(order, a.Part) - slices.Index(order, b.Part) })
	return list
}

// compareText judges wording by its text, whatever its size and the tolerance.
func (d *Difference) compareText(was, now string) {
	if d.Part != WordingPart || was == now {
		return
	}
	d.Diff = strings.TrimSuffix(strings.TrimPrefix(udiff.Unified("a", "b", was, now), "--- a\n+++ b\n"), "\n")
	if d.Movement == Same {
		d.Movement = Changed
	}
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
