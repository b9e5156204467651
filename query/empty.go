package query

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"piscope/analyze"
	"piscope/analyze/agents"
	"piscope/analyze/spend"
	"piscope/analyze/work"
	"piscope/internal/record"
	"piscope/internal/scan"
	"piscope/render"
)

// A leftOut is what the dates and the model keep out of a pass, until they let something in.
type leftOut struct {
	filter       scan.Filter
	kept, inTime bool            // some entry passed the whole filter, and some the dates
	first, last  int64           // of the entries with a time
	undated      bool            // some entry has none
	models       map[string]bool // within the dates
	stop         func()          // if set, ends the pass once something is kept
}

func (l *leftOut) Add(e *work.Step) {
	switch {
	case l.kept, e.Session.OutOfScope:
	case !e.Filtered:
		if l.kept = true; l.stop != nil {
			l.stop()
		}
	case l.filter.Covers(e.Time):
		l.inTime = true
		if e.BilledModel != "" && !l.models[e.BilledModel] {
			l.models[strings.Clone(e.BilledModel)] = true
		}
	default:
		l.undated = l.undated || e.Time == 0
		l.widen(e.Time)
	}
}

func (*leftOut) End(*record.Session) {}

func (l *leftOut) widen(t int64) {
	if t != 0 {
		l.first, l.last = min(cmp.Or(l.first, t), t), max(l.last, t)
	}
}

// watchFilter adds a consumer that notes what the filter leaves out, if that is still of interest.
func (in *Input) watchFilter(consumers []work.Consumer) []work.Consumer {
	if !in.narrowed() || in.left.kept {
		return consumers
	}
	in.left = leftOut{filter: in.Filter, models: map[string]bool{}, stop: in.left.stop}
	for s, skipped := range in.Skip {
		if skipped && !s.OutOfScope {
			in.left.widen(s.Created)
			in.left.widen(s.LastEntry)
		}
	}
	return append([]work.Consumer{&in.left}, consumers...) // before any that narrows further
}

func (in *Input) narrowed() bool {
	return cmp.Or(in.Filter.Since, in.Filter.Until) != 0 || in.Filter.Model != ""
}

// probeFilter is for an empty answer whose passes did not show the filter every file.
// It reads only until the filter keeps something.
func (in *Input) probeFilter(ctx context.Context) {
	if !in.narrowed() {
		return
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	in.left = leftOut{stop: stop}
	if in.rescan(ctx) != nil { // stopped, or in no position to tell
		in.left.kept = true
	}
}

// BlameModel looks past the dates after an empty answer, and reports whether the model matches
// nothing at any time. WhyEmpty then says that, since other dates would not help.
func (in *Input) BlameModel(ctx context.Context) bool {
	if in.Filter.Model == "" {
		return false
	}
	filter, skip, dated := in.Filter, in.Skip, in.left
	in.Filter, in.Skip = scan.Filter{Model: filter.Model}, nil
	in.probeFilter(ctx)
	in.Filter, in.Skip = filter, skip
	if in.left.kept {
		in.left = dated
		return false
	}
	return true
}

// WhyEmpty says which filter left nothing, and what there is. It is empty if something was left.
func (in *Input) WhyEmpty() string {
	l := &in.left
	when := func(t int64) string { return render.Time(t).In(in.Zone) }
	switch {
	case l.kept:
	case l.inTime:
		text := "--model " + render.ShellWord(l.filter.Model) + " matches no model"
		if cmp.Or(l.filter.Since, l.filter.Until) != 0 {
			text += " in these dates"
		}
		if len(l.models) == 0 {
			return text + "; none is recorded."
		}
		return text + "; there are: " + in.listed(l.models) + "."
	case l.first != 0:
		return "The dates leave out everything: what is in scope runs from " + when(l.first) + " to " + when(l.last) + "."
	case l.undated:
		return "The dates leave out everything: what is in scope has no times."
	}
	return in.unmatchedBy
}

// noteUnmatched says what there is, once a filter on whole sessions has kept none.
func (in *Input) noteUnmatched(sessions *spend.Sessions, total analyze.Total) {
	if !sessions.Filter.Narrows() {
		return
	}
	sessions.Filter = spend.AgentFilter{}
	rows := sessions.Result(total, spend.ByActivity, 0).Rows
	if len(rows) == 0 {
		return
	}
	statuses, origins := map[string]bool{}, map[string]bool{}
	for i := range rows {
		statuses[cmp.Or(string(analyze.OrZero(rows[i].Status)), "unknown")] = true
		origins[cmp.Or(analyze.OrZero(rows[i].Origin), "none")] = true
	}
	in.unmatchedBy = "The filters leave out the " + render.Plural(len(rows), "session") + " in scope. Statuses: " + in.listed(statuses) + ". Origins: " + in.listed(origins) + "."
}

// noteEvents says what debug events there are, once the filters have kept none.
func (in *Input) noteEvents(ctx context.Context) error {
	all := &agents.Events{Query: agents.EventQuery{Covers: in.Filter.Covers}}
	if err := in.rescan(ctx, all); err != nil {
		return err
	}
	events, files := all.Result(in.Redactor).Events, quoted{}
	sources, levels, categories := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for i := range events {
		e := &events[i]
		sources[e.Source], levels[e.Level], categories[e.Category], files[e.File] = true, true, true, true
	}
	if len(events) == 0 {
		in.unmatchedBy = "No event is within the dates."
		return nil
	}
	err := in.learnQuoted(ctx, files)
	in.unmatchedBy = "Sources: " + in.listed(sources) + ". Levels: " + in.listed(levels) + ". Categories: " + in.listed(categories) + "."
	return err
}

// retrosLeftOut says what there is among reports of which the filters kept none.
func retrosLeftOut(all []agents.RetroRecord, zone *time.Location) string {
	if len(all) == 0 {
		return ""
	}
	var sources, statuses, days []string
	for i := range all {
		r := &all[i]
		sources, statuses = append(sources, r.Source), append(statuses, r.Status)
		days = append(days, time.UnixMilli(r.Timestamp).In(zone).Format(time.DateOnly))
	}
	distinct := func(values []string) []string { return slices.Compact(slices.Sorted(slices.Values(values))) }
	return "The filters leave out the " + render.Plural(len(all), "report") + " in scope. Sources: " + firstNames(distinct(sources)) +
		". Statuses: " + firstNames(distinct(statuses)) + ". Dates: " + strings.Join(distinct([]string{slices.Min(days), slices.Max(days)}), " to ") + "."
}

// noteSearched says how far a search that found nothing looked.
func (in *Input) noteSearched(ctx context.Context) {
	in.probeFilter(ctx) // the pass saw only sifted files, whose dates would tell where a secret is
	searched := slices.DeleteFunc(slices.Clone(in.Sessions), func(s *record.Session) bool { return s.OutOfScope || in.Skip[s] })
	if len(searched) > 0 {
		in.unmatchedBy = "Searched " + render.Plural(len(searched), "session") + ", with secrets masked."
	}
}

func (in *Input) listed(names map[string]bool) string {
	return firstNames(in.previews(slices.Sorted(maps.Keys(names))))
}
