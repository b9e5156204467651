package report

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"piscope/analyze"
	"piscope/analyze/limits"
	"piscope/internal/record"
	"piscope/render"
)

// ScreenHits is how many hits a screen explains unless more are asked for.
const ScreenHits = 2

// LimitsOptions says how to lay out the limits.
type LimitsOptions struct {
	// Explained is how many of the latest hits the query broke down; 0 is all.
	Explained int
	Now       time.Time
	// Named is set if targets were read rather than the history.
	Named bool
	// Why, if set, is the command that says more about the span before a hit.
	Why func(*limits.Hit) string
}

var limitKinds = map[limits.Kind]string{limits.Plan: "allowance", limits.Credit: "credit"}

// Limits lays out the latest hits in full, the others as rows, and then where each provider stands.
func Limits(r limits.Result, o LimitsOptions) render.View {
	v := render.View{Title: "Limits", CSV: limitsCSV(r)}
	v.Tells = []string{record.Unpriced} // it counts tokens, and useText qualifies any cost
	var hits []*limits.Hit
	for i := range r.Hits {
		if r.Hits[i].Kind != limits.Rate {
			hits = append(hits, &r.Hits[i])
		}
	}
	if len(hits) == 0 {
		v.Say(render.Plain, "No error was recognised as an allowance or credit running out.")
	}
	explained := analyze.First(hits, o.Explained)
	for _, h := range explained {
		v.Add(hitFacts(h))
	}
	v.Add(earlierHits(hits[len(explained):]))
	if len(hits) < r.HitCount {
		v.Say(render.Dim, fmt.Sprintf("Showing the latest %d of %s.", len(hits), render.Plural(r.HitCount, "hit")))
	}
	v.Add(throttleFacts(r.Throttles), standingFacts(r.Providers, o.Now))
	if r.Untold > 0 {
		v.Say(render.Warn, "The text is missing from "+render.Plural(r.Untold, "error")+", so a limit may be unseen.")
	}
	if len(hits)+len(r.Providers) > 0 {
		read := "these sessions"
		if o.Named {
			read = "the sessions that you named"
		}
		v.Say(render.Dim, "Only "+read+" are counted. Other programs may share an allowance, and providers weigh tokens in their own way, so this does not tell what remains.")
	}
	if at := slices.IndexFunc(explained, func(h *limits.Hit) bool { return h.UsedOn != nil }); at >= 0 && o.Why != nil {
		v.Add(nextStep("What used it", o.Why(explained[at])))
	}
	return v
}

// useText speaks of dollars only where most tokens have a price.
func useText(u *limits.Use) string {
	if u.Requests == 0 {
		return "nothing"
	}
	text := fmt.Sprintf("%s tokens in %s", spendTokens(u.Spend), render.Plural(u.Requests, "request"))
	switch {
	case u.ByCost() && u.Unpriced > 0:
		return fmt.Sprintf("%s (%s for those with a price)", text, dollars(u.Cost))
	case u.ByCost():
		return fmt.Sprintf("%s (%s)", text, dollars(u.Cost))
	}
	return text
}

// spanText is a length of time as --span takes it.
func spanText(ms int64) string {
	for _, unit := range []struct {
		time.Duration
		sign string
	}{{24 * time.Hour, "d"}, {time.Hour, "h"}, {time.Minute, "m"}} {
		if ms%unit.Milliseconds() == 0 {
			return fmt.Sprint(ms/unit.Milliseconds(), unit.sign)
		}
	}
	return millis(ms).String()
}

func hitFacts(h *limits.Hit) *render.Facts {
	f := &render.Facts{Heading: h.Provider + ": out of " + limitKinds[h.Kind]}
	attempts := render.Plural(h.Attempts, "attempt")
	if h.SessionCount > 1 {
		attempts += " in " + render.Plural(h.SessionCount, "session")
	}
	f.Add("Refused", render.Time(h.Time), render.Text("· "+attempts+" ·"), render.Place(h.File, h.Line))
	f.AddText("It said", h.Message)
	switch {
	case h.ResetsAt != 0 && h.Time != 0 && h.ResetsAt > h.Time:
		f.Add("Reset", render.Time(h.ResetsAt), render.Textf("· %s after the hit", millis(h.ResetsAt-h.Time)))
	case h.ResetsAt != 0:
		f.Add("Reset", render.Time(h.ResetsAt))
	case h.ResetWords != "":
		f.AddText("Reset", h.ResetWords+", in the message's words")
	}
	answer := "none from " + h.Provider + " in these sessions"
	if h.AnsweredBy != "" {
		answer = hitWait(h).String() + " later"
		if h.AnsweredBy != h.Model {
			answer += ", from another model: " + h.AnsweredBy
		}
	}
	f.AddText("Next answer", answer)
	if h.Used == nil {
		f.AddText("Used", "unknown, since the refusal has no time")
		return f
	}
	var others []string
	for i := range h.Elsewhere {
		others = append(others, spendKey(h.Elsewhere[i].Provider).String()+": "+useText(&h.Elsewhere[i].Use))
	}
	switch h.ElsewhereUntil {
	case 0:
		f.AddText("Since then", dotted(others...))
	case h.AnsweredAt:
		f.AddText("Meanwhile", dotted(others...))
	default:
		f.AddText("Until reset", dotted(others...))
	}
	f.AddText("Span", spanText(h.SpanMs)+" before the hit"+map[limits.SpanSource]string{
		limits.SpanNamed: ", as the message names", limits.SpanDefault: "; the message names no window, so try --span",
	}[h.SpanFrom])
	used := useText(h.Used)
	if t := h.Used.Tokens; t.CacheRead > 0 {
		used += " · " + render.FormatTokens(t.CacheRead) + " read from the cache"
	} else if h.Used.Requests == 0 {
		used += " in these sessions"
	}
	f.Add("Used", render.Text(used).Tone(render.Strong))
	if h.UsedOn != nil {
		addUsedOn(f, h.UsedOn)
	}
	return f
}

func hitWait(h *limits.Hit) render.Cell {
	if h.AnsweredAt == 0 || h.Time == 0 {
		return render.Unknown()
	}
	return millis(max(h.AnsweredAt-h.Time, 0))
}

// HitSessions is how many sessions a hit names.
const HitSessions = 3

func addUsedOn(f *render.Facts, on *limits.UsedOn) {
	const mostKinds, mostStruggles = 4, 2
	label := "Sessions"
	for _, s := range analyze.First(on.Sessions, HitSessions) {
		f.AddText(label, dotted(render.FormatPercent(s.Share)+" of the "+string(on.RankedBy), s.Source.ShortID, cmp.Or(s.Name, s.Workspace)))
		label = ""
	}
	if more := on.SessionCount - HitSessions; more > 0 {
		f.AddText("", "and "+render.Plural(more, "smaller session"))
	}
	var kinds []string
	for _, c := range analyze.First(on.Content, mostKinds) {
		kinds = append(kinds, SourceTitle(c.Kind, c.Name)+" ~"+render.FormatPercent(c.Share))
	}
	f.AddText("Content", dotted(kinds...))
	if lost := on.CacheLoss; lost.Tokens > 0 {
		f.AddText("Cache loss", fmt.Sprintf("%s of the %s · %s tokens sent again uncached", render.FormatPercent(lost.Share), on.RankedBy, render.Tokens(lost.Tokens)))
	}
	if len(on.Struggles) == 0 {
		return
	}
	f.AddText("Struggles", fmt.Sprintf("%s of the %s in %s", render.FormatPercent(on.Struggling.Share), on.RankedBy, render.Plural(on.StruggleCount, "struggle")))
	for _, s := range analyze.First(on.Struggles, mostStruggles) {
		cells := []render.Cell{render.Percent(s.Share), render.Text("at"), render.Place(s.File, s.Line)}
		if s.Obstacle != "" {
			cells = append(cells, render.Text("· "+cutWords(s.Obstacle, 100)))
		}
		f.Add("", cells...)
	}
}

func earlierHits(hits []*limits.Hit) *render.Table {
	t := &render.Table{Heading: render.Plural(len(hits), "earlier hit"), Top: 8, More: "--limit 0 explains all", Columns: []render.Column{
		{Name: "Refused"}, {Name: "Provider", Fit: render.CutEnd}, {Name: "Out of"}, {Name: "Next answer", Drop: 1},
		{Name: "Span"}, {Name: "Tokens"}, {Name: "Requests", Drop: 2}, {Name: "Place", Drop: 3},
	}}
	for _, h := range hits {
		tokens, requests, wait := render.Unknown(), render.Unknown(), render.Text("none")
		if h.Used != nil {
			tokens, requests = spendTokens(h.Used.Spend), render.Count(h.Used.Requests)
		}
		if h.AnsweredBy != "" {
			wait = hitWait(h)
		}
		t.Add(render.Time(h.Time), render.Text(h.Provider), render.Text(limitKinds[h.Kind]), wait, render.Text(spanText(h.SpanMs)), tokens, requests, render.Place(h.File, h.Line))
	}
	return t
}

func throttleFacts(all []limits.Throttled) *render.Facts {
	f := &render.Facts{Heading: "Throttles"}
	for _, t := range all {
		f.Add(t.Provider, render.Text(render.Plural(t.Count, "time")+" · "+render.Plural(t.Attempts, "attempt")+" · latest"), render.Time(t.Latest))
	}
	return f
}

func standingFacts(all []limits.Standing, now time.Time) *render.Facts {
	f := &render.Facts{Heading: "Now"}
	for i := range all {
		s := &all[i]
		f.AddText(s.Provider, useText(&s.Used)+" in the last "+spanText(s.SpanMs))
		switch {
		case s.Earlier == 1:
			f.AddText("", "a hit came after "+useText(s.Least))
		case s.Earlier > 1:
			f.AddText("", fmt.Sprintf("%s came after %s to %s tokens in %s", render.Plural(s.Earlier, "hit"), spendTokens(s.Least.Spend), spendTokens(s.Most.Spend), spanText(s.SpanMs)))
		}
		switch {
		case s.ResetsAt > now.UnixMilli():
			f.Add("", render.Textf("no answer since it refused; the reset is due in %s", millis(s.ResetsAt-now.UnixMilli())).Tone(render.Warn))
		case s.ResetsAt != 0:
			f.AddText("", "no answer since it refused, but the reset has passed")
		case s.RefusedAt != 0:
			f.Add("", render.Text("no answer since it refused at"), render.Time(s.RefusedAt))
		}
	}
	return f
}

// limitsCSV has a row for each hit, throttles included.
func limitsCSV(r limits.Result) *render.Table {
	t := &render.Table{Columns: render.Keys("timestamp provider kind attempts resetsAt answeredAt file line message spanMs requests tokens cost")}
	for i := range r.Hits {
		h := &r.Hits[i]
		row := []render.Cell{
			render.Time(h.Time), render.Text(h.Provider), render.Text(string(h.Kind)), render.Int(h.Attempts), render.Time(h.ResetsAt),
			render.Time(h.AnsweredAt), render.Text(h.File), render.Int(h.Line), render.Text(h.Message), millis(h.SpanMs),
		}
		if h.Used != nil {
			row = append(row, render.Count(h.Used.Requests), spendTokens(h.Used.Spend), spendCost(h.Used.Spend))
		}
		t.Add(row...)
	}
	return t
}
