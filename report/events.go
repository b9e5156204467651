package report

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"

	"piscope/analyze"
)

// Events lays out debug events: a row each, or with detail a block each.
func Events(r analyze.EventsResult, detail bool) View {
	t := eventTable(r, detail)
	v := View{Title: "Debug events", CSV: t}
	if r.Sessions > 0 {
		v.Add(Note{Text: eventSummary(r)})
	}
	if detail {
		for _, e := range r.Events {
			v.Add(eventFacts(e), Prose{Text: eventData(e.Data), Code: true})
		}
	} else {
		v.Add(t)
		if len(r.Events) > 0 {
			v.Add(Note{Text: "Add --detail for each event's data and where it is stored.", Tone: Dim})
		}
	}
	v.Add(Note{Text: whyNoEvents(r), Tone: Dim})
	return v
}

func eventSummary(r analyze.EventsResult) string {
	count := func(n int64, what string) string {
		if n == 0 {
			return ""
		}
		return formatCount(n) + " " + what
	}
	matched := fmt.Sprintf("%s of %s matched", formatCount(r.Matched), Plural(r.Persisted, "event"))
	if r.Sessions > 1 {
		matched += " in " + Plural(r.Sessions, "session")
	}
	return dotted(matched, count(r.Omitted, "omitted by --limit"), count(r.Invalid, "invalid"),
		some(r.Malformed, "malformed line"), count(r.Copied, "copied and left out"))
}

func whyNoEvents(r analyze.EventsResult) string {
	switch {
	case r.EmptyReason == "":
		return ""
	case r.Sessions == 0:
		return "No sessions match."
	case r.EmptyReason == analyze.NoPersistedEvents:
		return "No debug events are stored here. SuPi's capture is off by default, so this does not show that nothing happened."
	case r.Persisted > r.Invalid:
		return "No events match. Filters are exact and case-sensitive, and --level is not a minimum."
	case r.Invalid > 0 || r.Malformed > 0:
		return "No valid event could be read. The invalid events or malformed lines may have held some."
	}
	return "Every event here is a copy of one in a session outside this scope; -A shows those."
}

func eventTable(r analyze.EventsResult, detail bool) *Table {
	where := Column{Name: "Line", Only: ScreenOnly}
	if r.Sessions > 1 {
		where = Column{Name: "At", Only: ScreenOnly, Drop: 1}
	}
	t := &Table{Top: screenful, More: showAll, Columns: []Column{
		{Name: "Time", Brief: briefTime("01-02 15:04")}, {Key: "timestamp", Only: CSVOnly}, {Key: "id", Only: CSVOnly}, {Name: "Level"},
		{Name: "Source", Fit: CutEnd, Max: 24, Least: 11}, {Name: "Category", Fit: CutEnd, Max: 28, Least: 12},
		{Name: "Message", Fit: Wrap, Least: 24, Short: "Message"}, {Name: "Operation", Key: "operationId", Drop: 2},
		where, {Key: "file", Only: CSVOnly}, {Key: "line", Only: CSVOnly},
	}}
	if detail {
		t.Columns = append(t.Columns, Column{Key: "cwd", Only: CSVOnly}, Column{Key: "data", Only: CSVOnly})
	}
	for _, e := range r.Events {
		place := Int(e.Line)
		if r.Sessions > 1 {
			place = Textf("%s:%d", eventSession(e), e.Line)
		}
		row := []Cell{
			Time(e.Millis()), eventNumber(e.Timestamp), eventNumber(e.ID), eventLevel(e.Level), Text(e.Source), Text(e.Category),
			Text(e.Message), optional(e.OperationID), place.Tone(Dim), Text(e.File), Int(e.Line),
		}
		if detail {
			row = append(row, optional(e.Cwd), Text(string(e.Data)))
		}
		t.Add(row...)
	}
	return t
}

// eventSession names an event's session by its id, or by its file if it has none.
func eventSession(e analyze.Event) string {
	if e.Session != nil {
		return *e.Session
	}
	return e.File
}

func eventNumber(x float64) Cell { return Text(strconv.FormatFloat(x, 'f', -1, 64)) }

func eventLevel(level string) Cell {
	switch level {
	case "error":
		return Text(level).Tone(Bad)
	case "warning":
		return Text(level).Tone(Warn)
	case "debug":
		return Text(level).Tone(Dim)
	}
	return Text(level)
}

func eventFacts(e analyze.Event) *Facts {
	f := &Facts{Heading: dotted(e.Source, e.Category)}
	f.Add("Message", Text(e.Message))
	f.Add("Level", eventLevel(e.Level))
	f.Add("Time", Time(e.Millis()))
	if e.OperationID != nil {
		f.Add("Operation", Text(*e.OperationID))
	}
	f.Add("At", Textf("%s:%d", eventSession(e), e.Line))
	if e.Cwd != nil {
		f.Add("Cwd", Text(*e.Cwd))
	}
	return f
}

func eventData(data json.RawMessage) string {
	var out bytes.Buffer
	if json.Indent(&out, data, "", "  ") != nil {
		return string(data)
	}
	return out.String()
}
