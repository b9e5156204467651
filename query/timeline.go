package query

import (
	"context"
	"strconv"
	"time"

	"piscope/analyze"
	"piscope/analyze/secrets"
	"piscope/analyze/timeline"
	"piscope/analyze/work"
	"piscope/internal/record"
	"piscope/internal/scan"
	"piscope/render"
)

// TimelineOptions choose the events of one session or trace.
type TimelineOptions struct {
	Filter              timeline.Filter
	Last                time.Duration // before the last event, or 0
	AllBranches, Detail bool
	Fold                bool // runs of deltas
	Tail, Limit         int
}

// prepare makes the passes that find the active branch, and the last event if that is needed.
func (o TimelineOptions) prepare(ctx context.Context, in *Input) (source timeline.EventOptions, rows timeline.Timeline, err error) {
	if err := in.learnSecrets(ctx, in.Sessions); err != nil {
		return source, rows, err
	}
	source = timeline.EventOptions{Detail: o.Detail, Redactor: in.Redactor}
	rows = timeline.Timeline{Filter: o.Filter, Fold: o.Fold, Tail: o.Tail, Limit: o.Limit}
	rows.Filter.Redactor = in.Redactor
	if !o.AllBranches && !in.Sessions[0].Trace {
		source.Branch, err = in.activeBranch(ctx)
	}
	if err != nil || o.Last == 0 {
		return source, rows, err
	}
	var last int64
	err = in.rescan(ctx, timeline.NewEventSource(source, func(v *timeline.Event) {
		if v.Time != nil {
			last = *v.Time
		}
	}))
	rows.Filter.Since = max(o.Filter.Since, last-o.Last.Milliseconds(), 1)
	return source, rows, err
}

// Timeline lists events.
func Timeline(ctx context.Context, in *Input, o TimelineOptions) (r timeline.Result, err error) {
	source, rows, err := o.prepare(ctx, in)
	if err != nil {
		return r, err
	}
	err = in.scan(ctx, timeline.NewEventSource(source, rows.Add))
	r = rows.Result()
	r.File, r.Format = in.Sessions[0].File, in.Sessions[0].Format.String()
	return r, err
}

// EachEvent emits the events of Timeline, unfolded, and holds none but those of a tail.
func EachEvent(ctx context.Context, in *Input, o TimelineOptions, emit func(*timeline.Event)) error {
	if o.Fold = false; o.Tail > 0 {
		r, err := Timeline(ctx, in, o)
		for i := 0; err == nil && i < len(r.Rows); i++ {
			emit(&r.Rows[i].Event)
		}
		return err
	}
	source, rows, err := o.prepare(ctx, in)
	if err != nil {
		return err
	}
	n := 0
	return in.scan(ctx, timeline.NewEventSource(source, func(v *timeline.Event) {
		if (o.Limit == 0 || n < o.Limit) && rows.Filter.Keeps(v) {
			n++
			emit(v)
		}
	}))
}

// Payload is the masked payload of the event with a number, whatever the filters.
func Payload(ctx context.Context, in *Input, o TimelineOptions, number int) (payload []byte, err error) {
	o = TimelineOptions{AllBranches: o.AllBranches, Detail: o.Detail}
	total := 0
	err = EachEvent(ctx, in, o, func(v *timeline.Event) {
		if total = v.Number; total == number {
			payload = v.MaskedPayload(in.Redactor)
		}
	})
	if err == nil && payload == nil {
		err = notFound("%s: no event %d; it has %s, numbered from 1", in.Sessions[0].File, number, render.Plural(int64(total), "event"))
	}
	return payload, err
}

// Follow gives found the tail of the rows that are there, and then those of each poll,
// until ctx ends. It has no end to show warnings at, so it gives warn each new one.
func Follow(ctx context.Context, in *Input, o TimelineOptions, warn func(record.Problem), found func([]timeline.Row) error) error {
	o.AllBranches = true // which branch will be the active one is not known yet
	source, pending, err := o.prepare(ctx, in)
	if err != nil {
		return err
	}
	return scan.Follow(ctx, in.Sessions[0], scan.FollowOptions{
		Problem: func(p record.Problem) { in.Warn(p); warn(p) },
		CaughtUp: func() error {
			rows := pending.Result().Rows
			pending = timeline.Timeline{Filter: pending.Filter, Fold: o.Fold}
			return found(rows)
		},
	}, work.NewReader(&liveLearner{Learner: secrets.NewLearner(), redactor: in.Redactor}, timeline.NewEventSource(source, pending.Add)))
}

// Traces lists the traces in some folders, or with none in the debuggers' own.
func Traces(ctx context.Context, r *Reader, folders []string, limit int) (result timeline.TracesResult, err error) {
	traces, err := r.Store.Traces(ctx, folders)
	if err != nil {
		return result, err
	}
	result = timeline.TracesResult{Folders: folders, Count: len(traces), Rows: []timeline.TraceRow{}}
	if len(folders) == 0 {
		for _, dir := range r.Store.TraceDirs() {
			result.Folders = append(result.Folders, r.Store.Shown(dir))
		}
	}
	traces = analyze.First(traces, limit)
	var readable []*record.Session
	for _, t := range traces {
		if t.Err == nil && t.Trace {
			readable = append(readable, t.Session)
		}
	}
	counts := make(timeline.EventCounts)
	if err := r.over(readable...).scan(ctx, counts); err != nil {
		return result, err
	}
	for i, t := range traces {
		problem := ""
		if t.Err != nil {
			problem = scan.Cause(t.Err)
		}
		row := counts.Row(i+1, t.Session, t.Time, problem)
		if len(folders) == 0 {
			row.Target = new("trace:" + strconv.Itoa(row.Number))
		}
		result.Rows = append(result.Rows, row)
	}
	return result, nil
}
