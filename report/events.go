package report

import (
	"encoding/json"
	"fmt"
	"strconv"

	"piscope/analyze/agents"
	"piscope/internal/record"
	"piscope/render"
)

// Events lays out debug events: a row each, or with detail a block each.
func Events(r agents.EventsResult, detail bool) render.View {
	t := eventTable(r, detail)
	v := render.View{Title: "Debug events", CSV: t}
	if r.Sessions > 0 {
		v.Say(render.Plain, eventSummary(r))
	}
	if detail {
		for _, e := range r.Events {
			v.Add(eventFacts(e), render.Prose{Text: eventData(e.Data), Code: true})
		}
	} else {
		v.Add(t)
		if len(r.Events) > 0 {
			v.Say(render.Dim, "Add --detail for each event's data and where it is stored.")
		}
	}
	v.Say(render.Dim, whyNoEvents(r))
	return v
}

func eventSummary(r agents.EventsResult) string {
	count := func(n int64, what string) string {
		if n == 0 {
			return ""
		}
		return render.FormatCount(n) + " " + what
	}
	matched := fmt.Sprintf("%s of %s matched", render.FormatCount(r.Matched), render.Plural(r.Persisted, "event"))
	if r.Sessions > 1 {
		matched += " in " + render.Plural(r.Sessions, "session")
	}
	return dotted(matched, count(r.Omitted, "omitted by --limit"), count(r.Invalid, "invalid"),
		some(r.Malformed, "malformed line"), count(r.Copied, "copied and left out"))
}

func whyNoEvents(r agents.EventsResult) string {
	switch {
	case r.EmptyReason == "":
		return ""
	case r.Sessions == 0:
		return "No sessions match."
	case r.EmptyReason == agents.NoPersistedEvents:
		return "No debug events are stored here. SuPi's capture is off by default, so this does not show that nothing happened."
	case r.Persisted+r.Copied == 0:
		return "No debug event was found, though a malformed line may have held one. SuPi's capture is off by default."
	case r.Persisted > r.Invalid:
		return "Filters other than --search are exact and case-sensitive, and --level is not a minimum."
	case r.Invalid > 0 || r.Malformed > 0:
		return "No valid event could be read. The invalid events or malformed lines may have held some."
	}
	return "Every event here is a copy of one in a session outside this scope; -A shows those."
}

func eventTable(r agents.EventsResult, detail bool) *render.Table {
	where := render.Column{Name: "Line", Only: render.ScreenOnly}
	if r.Sessions > 1 {
		where = render.Column{Name: "At", Only: render.ScreenOnly, Drop: 1}
	}
	t := &render.Table{Top: screenful, More: showAll, Columns: []render.Column{
		{Name: "Time", Brief: render.BriefTime("01-02 15:04")}, {Key: "timestamp", Only: render.CSVOnly}, {Key: "id", Only: render.CSVOnly}, {Name: "Level"},
		{Name: "Source", Fit: render.CutEnd, Max: 24, Least: 11}, {Name: "Category", Fit: render.CutEnd, Max: 28, Least: 12},
		{Name: "Message", Fit: render.Wrap, Least: 24, Short: "Message"}, {Name: "Operation", Key: "operationId", Drop: 2},
		where, {Key: "file", Only: render.CSVOnly}, {Key: "line", Only: render.CSVOnly},
	}}
	if detail {
		t.Columns = append(t.Columns, render.Column{Key: "cwd", Only: render.CSVOnly}, render.Column{Key: "data", Only: render.CSVOnly})
	}
	for _, e := range r.Events {
		place := render.Int(e.Line)
		if r.Sessions > 1 {
			place = render.Place(e.File, e.Line)
		}
		t.Add(render.Time(e.Millis()), eventNumber(e.Timestamp), eventNumber(e.ID), eventLevel(e.Level), render.Text(e.Source), render.Text(e.Category),
			render.Text(e.Message), optional(e.OperationID), place.Tone(render.Dim), render.Text(e.File), render.Int(e.Line), optional(e.Cwd), render.Text(string(e.Data)))
	}
	return t
}

func eventNumber(x float64) render.Cell { return render.Text(strconv.FormatFloat(x, 'f', -1, 64)) }

var levelTones = map[string]render.Tone{"error": render.Bad, "warning": render.Warn, "debug": render.Dim}

func eventLevel(level string) render.Cell { return render.Text(level).Tone(levelTones[level]) }

func eventFacts(e agents.Event) *render.Facts {
	f := &render.Facts{Heading: dotted(e.Source, e.Category)}
	f.Add("Message", render.Text(e.Message))
	f.Add("Level", eventLevel(e.Level))
	f.Add("Time", render.Time(e.Millis()))
	if e.OperationID != nil {
		f.Add("Operation", render.Text(*e.OperationID))
	}
	f.Add("At", render.Place(e.File, e.Line))
	if e.Cwd != nil {
		f.Add("Cwd", render.Text(*e.Cwd))
	}
	return f
}

func eventData(data json.RawMessage) string {
	if !json.Valid(data) {
		return string(data)
	}
	return record.Indent(string(data))
}
