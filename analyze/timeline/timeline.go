package timeline

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"piscope/analyze"
)

// A Row is one event, or a run of deltas of one kind under the first of them.
type Row struct {
	Event
	Count int `json:"count"`
	// Extent is that of the row's whole loop turn, whichever rows are listed.
	Extent *LoopTurnExtent `json:"-"`
}

// A LoopTurnExtent runs from the first start to the last end of a loop turn's timed steps.
type LoopTurnExtent struct {
	From, To  float64
	run, turn int // -1 outside any
}

// cover returns the extent of v's loop turn, which is x unless v is in another.
func (x *LoopTurnExtent) cover(v *Event) *LoopTurnExtent {
	none := -1
	if run, turn := *cmp.Or(v.Run, &none), *cmp.Or(v.Turn, &none); x == nil || x.run != run || x.turn != turn {
		x = &LoopTurnExtent{run: run, turn: turn}
	}
	if v.Start != nil {
		start := float64(*v.Start)
		x.From, x.To = min(cmp.Or(x.From, start), start), max(x.To, start+*v.Duration)
	}
	return x
}

// Result is the timeline of one file.
type Result struct {
	File   string `json:"file"`
	Format string `json:"format"`
	// TotalEvents is before the filters and EventCount after them. RowCount is
	// after folding, and before Rows is cut.
	TotalEvents int   `json:"totalEventCount"`
	EventCount  int   `json:"eventCount"`
	RowCount    int   `json:"rowCount"`
	Rows        []Row `json:"rows"`
	// LeftOut describes the events if the filters kept none.
	LeftOut LeftOut `json:"-"`
}

// LeftOut is the types and the times of some events. A time of 0 is unknown.
type LeftOut struct {
	Types       []string
	First, Last int64
}

func (l *LeftOut) add(v *Event) {
	const most = 40
	if len(l.Types) < most && !slices.Contains(l.Types, v.Type) {
		l.Types = append(l.Types, strings.Clone(v.Type))
	}
	if t := analyze.OrZero(v.Time); t != 0 {
		l.First, l.Last = min(cmp.Or(l.First, t), t), max(l.Last, t)
	}
}

// A Timeline collects events into rows. It keeps no payloads.
type Timeline struct {
	Filter Filter
	// Fold makes one row of three or more consecutive deltas of one kind.
	Fold bool
	// Tail keeps the last rows, and Limit the first of what is left; 0 is all.
	Tail, Limit int

	result Result
	extent *LoopTurnExtent
	deltas []Row // deltas not yet listed: up to two, or one folded row
}

// Add takes the next event.
func (t *Timeline) Add(v *Event) {
	t.extent = t.extent.cover(v)
	t.result.TotalEvents++
	if !t.Filter.Keeps(v) {
		if t.result.EventCount == 0 {
			t.result.LeftOut.add(v)
		}
		return
	}
	t.result.EventCount++
	row := Row{Event: *v, Count: 1, Extent: t.extent}
	row.Payload = nil
	folds := t.Fold && v.Type == messageUpdate
	if len(t.deltas) > 0 && (!folds || t.deltas[0].Delta != v.Delta) {
		t.flush()
	}
	if !folds {
		t.list(&row)
		return
	}
	const fewest = 3
	t.deltas = append(t.deltas, row)
	if len(t.deltas) >= fewest || t.deltas[0].Count > 1 {
		for i := 1; i < len(t.deltas); i++ {
			t.deltas[0].Count++
			t.deltas[0].PayloadBytes += t.deltas[i].PayloadBytes
		}
		t.deltas = t.deltas[:1]
	}
}

func (t *Timeline) flush() {
	for i := range t.deltas {
		row := &t.deltas[i]
		if row.Count > 1 {
			row.Summary = fmt.Sprintf("%s × %d (%s)", row.Type, row.Count, cmp.Or(row.Delta, "unknown"))
		}
		t.list(row)
	}
	t.deltas = t.deltas[:0]
}

func (t *Timeline) list(row *Row) {
	r := &t.result
	r.RowCount++
	if t.Tail == 0 && t.Limit > 0 && len(r.Rows) == t.Limit {
		return
	}
	r.Rows = append(r.Rows, *row)
	if t.Tail > 0 && len(r.Rows) > t.Tail {
		r.Rows = r.Rows[1:]
	}
}

// Result is the timeline of the events added.
func (t *Timeline) Result() Result {
	t.flush()
	r := t.result
	r.Rows = analyze.First(r.Rows, t.Limit)
	return r
}
