package report

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"piscope/analyze"
	"piscope/analyze/spend"
	"piscope/internal/record"
	"piscope/render"
)

// Stats lays out a summary on one screen.
func Stats(r spend.StatsResult, zone *time.Location) render.View {
	v := render.View{Title: "Stats", CSV: statsCSV(r)}
	if r.SessionCount == 0 {
		v.Say(render.Plain, "No sessions match.")
		return v
	}
	activity := statsActivity(r)
	if len(r.Statuses) > 0 {
		activity.Add("HTTP statuses", render.Text(statusList(r.Statuses)))
	}
	v.Add(statsIdentity(r, zone), statsModels(r), statsSpend(r), activity)
	if r.Exports != nil {
		v.Say(render.Plain, exportBasis(*r.Exports))
	}
	return v
}

// exportBasis says where the figures of debug exports came from.
func exportBasis(b spend.ExportBasis) string {
	var said []string
	say := func(n int64, format string) {
		if n > 0 {
			said = append(said, fmt.Sprintf(format, render.Plural(n, "debug export")))
		}
	}
	say(b.FromEvents, "Messages, tool calls and times of %s come from events, so they cover only what was traced; spend covers the whole session.")
	say(b.FromSummary, "Messages and tool calls of %s come from the session summary, since there are no events.")
	say(b.Copies, "Another file already covers %s.")
	if b.RoundedCost {
		said = append(said, "The cost is approximate: a Markdown export rounds it.")
	}
	return strings.Join(said, " ")
}

func statsIdentity(r spend.StatsResult, zone *time.Location) *render.Facts {
	f := new(render.Facts)
	if s := r.Session; s != nil {
		if s.Name != nil {
			f.Add("Name", render.Text(*s.Name).Tone(render.Strong))
		}
		f.Add("Session", render.Maybe(s.ID, render.Text))
		addFile(f, s.File)
		f.Add("Workspace", render.Maybe(s.Workspace, render.Text))
		if s.Thinking != nil {
			f.Add("Model", render.Maybe(s.Model, render.Text), render.Text("· thinking "+*s.Thinking))
		} else if s.Model != nil {
			f.Add("Model", render.Text(*s.Model))
		}
	} else {
		f.Add("Sessions", render.Int(r.SessionCount))
	}
	if t := r.Time; t.First != nil {
		span := fmt.Sprintf("%s to %s · %s", render.Time(*t.First).In(zone), render.Time(*t.Last).In(zone), millis(*t.Last-*t.First))
		if r.Session != nil && !r.Inherited.Empty() {
			span += " · including the entries that this fork inherited"
		}
		f.Add("Span", render.Text(span))
	}
	return f
}

// addFile gives a long path as a directory and a name, so that each fits a line.
func addFile(f *render.Facts, file string) {
	const room = 69 // beside the labels, in 80 columns
	if i := strings.LastIndexAny(file, `/\`); i > 0 && render.TextWidth(file) > room {
		f.Add("Directory", render.Text(file[:i]))
		file = file[i+1:]
	}
	f.Add("File", render.Text(file))
}

func statsModels(r spend.StatsResult) *render.Table {
	t := &render.Table{
		Columns: slices.Concat([]render.Column{{Name: "Model", Max: 40}, {Name: "Requests", Short: "Req.", Drop: 6}}, spendColumns(render.Everywhere)),
		Top:     8, More: "`piscope usage --by model` shows all",
	}
	t.Columns = append(t.Columns, estimateColumn(r.Estimate))
	cells := func(m analyze.KeyedSpend) []render.Cell {
		return slices.Concat([]render.Cell{spendKey(m.Key), render.Count(m.Requests)}, spendCells(m.Spend), []render.Cell{estimateCell(m.Estimate)})
	}
	for _, m := range heaviestFirst(r.Models, r.Measure()) {
		t.Add(cells(m)...)
	}
	if len(r.Models) > 1 {
		t.Total = cells(analyze.KeyedSpend{Key: "Total", Requests: r.Requests, Spend: r.Spend, Estimate: r.Estimate})
	}
	return t
}

func sourceName(key string) string {
	switch record.Source(key) {
	case record.FromWarming:
		return "cache warming"
	case record.FromOther:
		return "other usage entries"
	}
	return key
}

func statsSpend(r spend.StatsResult) *render.Facts {
	f := new(render.Facts)
	if r.FailedRequests > 0 {
		f.Add("Failed", render.Textf("%s (error or abort) with no tokens, not among the %s", render.Plural(r.FailedRequests, "attempt"), render.Plural(r.Requests, "request")))
	}
	var sources []string
	for _, s := range r.Sources {
		sources = append(sources, sourceName(s.Key)+" "+spendText(s.Spend))
	}
	if len(r.Sources) != 1 || record.Source(r.Sources[0].Key) != record.FromReplies { // replies alone are the total again
		f.AddText("Sources", dotted(sources...))
	}
	if c := r.Cache; c.Read.Count+c.Write.Count > 0 {
		f.Add("Cache", render.Textf("read %s · written %s", tokenShare(c.Read), tokenShare(c.Write)))
	}
	addLedger(f, r.Total)
	if !r.Inherited.Empty() {
		f.Add("Inherited", render.Textf("%s was copied in by a fork", spendText(r.Inherited)))
	}
	return f
}

func statsActivity(r spend.StatsResult) *render.Facts {
	f := new(render.Facts)
	listed := func(label string, total int64, parts []analyze.Count) {
		if total > 0 {
			f.Add(label, render.Textf("%s: %s", render.Count(total), counts(parts)))
		}
	}
	listed("Entries", r.Entries.Total, r.Entries.ByType)
	listed("Messages", r.Messages.Total, r.Messages.ByRole)
	listed("Replies", r.Messages.Assistant, r.Stops)
	e := r.Entries
	f.AddText("History", dotted(some(e.Branches, "side branch"), some(e.Compactions, "compaction"), some(e.Edits, "context edit"),
		some(e.ModelChanges, "model change")))
	if c := r.ToolCalls; c.Total+c.ErrorRate.Of > 0 {
		var unfinished string
		if c.Unfinished > 0 {
			unfinished = fmt.Sprintf("%s unfinished", render.Count(c.Unfinished))
		}
		f.Add("Tools", render.Text(dotted(render.Plural(c.Total, "call"), fmt.Sprintf("%s of results are errors", ratio(c.ErrorRate)), unfinished)))
	}
	if t := r.Time; r.Messages.Assistant > 0 {
		f.Add("Time", render.Textf("model %s · tools %s · waiting for the user %s", render.Maybe(t.Model, millis), render.Maybe(t.Tools, millis), render.Maybe(t.User, millis)))
	}
	return f
}

// statsCSV has one figure a row, because the summary is not one table.
func statsCSV(r spend.StatsResult) *render.Table {
	t := &render.Table{Columns: render.Keys("section name measure value")}
	add := func(section, name, measure string, value render.Cell) {
		t.Add(render.Text(section), render.Text(name), render.Text(measure), value)
	}
	spent := func(section, name string, s analyze.Spend) {
		measures := []string{"input", "output", "cacheRead", "cacheWrite", "tokens", "cost", "unpricedTokens"}
		for i, cell := range spendCells(s) {
			add(section, name, measures[i], cell)
		}
	}
	estimated := func(section, name string, e analyze.Estimate) {
		if e.Tokens > 0 {
			add(section, name, "estimatedCost", estimateCell(e))
			add(section, name, "estimatedTokens", render.Count(e.Tokens))
		}
	}
	counted := func(section string, list ...analyze.Count) {
		for _, c := range list {
			add(section, c.Key, "count", render.Count(c.Count))
		}
	}
	add("sessions", "", "count", render.Int(r.SessionCount))
	spent("total", "", r.Spend)
	estimated("total", "", r.Estimate)
	spent("ledger", "recorded", r.Ledger.Recorded)
	spent("ledger", "copies", r.Ledger.Copies)
	spent("ledger", "delegated", r.Ledger.Delegated)
	if !r.Uncounted.Empty() {
		spent("uncounted", "", r.Uncounted)
	}
	for _, m := range r.Models {
		spent("model", m.Key, m.Spend)
		estimated("model", m.Key, m.Estimate)
	}
	for _, s := range r.Sources {
		spent("source", s.Key, s.Spend)
		estimated("source", s.Key, s.Estimate)
	}
	counted("entries", r.Entries.ByType...)
	counted("messages", r.Messages.ByRole...)
	counted("stopReasons", r.Stops...)
	add("toolCalls", "total", "count", render.Count(r.ToolCalls.Total))
	add("toolCalls", "errors", "count", render.Count(r.ToolCalls.Errors))
	add("toolCalls", "unfinished", "count", render.Count(r.ToolCalls.Unfinished))
	add("time", "model", "ms", render.Maybe(r.Time.Model, millis))
	add("time", "tools", "ms", render.Maybe(r.Time.Tools, millis))
	add("time", "user", "ms", render.Maybe(r.Time.User, millis))
	add("requests", "total", "count", render.Count(r.Requests))
	add("failedRequests", "total", "count", render.Count(r.FailedRequests))
	return t
}
