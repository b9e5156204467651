package report

import (
	"iter"

	"piscope/analyze/search"
	"piscope/internal/record"
	"piscope/render"
)

// Search lays out matches under their sessions. show is the command that opens a line of one.
func Search(r search.Result, budgeted bool, show func(s *record.Session, line int, flags ...string) string) render.View {
	v := render.View{Title: "Search", CSV: matchTable(r.Matches)}
	if r.MatchCount == 0 {
		v.Say(render.Plain, "Nothing matches.")
		return v
	}
	found := render.Plural(r.MatchCount, "match") + " in " + render.Plural(r.SessionCount, "session")
	if r.Listed < r.MatchCount {
		why := " (--limit 0 shows all)"
		if budgeted {
			why = " within the budget"
		}
		found += "; " + render.Int(r.Listed).String() + " shown" + why
	}
	v.Say(render.Plain, found+".")
	for _, s := range r.Sessions {
		v.Add(sessionMatches(s))
	}
	if len(r.Sessions) > 0 && len(r.Sessions[0].Matches()) > 0 {
		v.Add(nextStep("Read the first", show(r.Sessions[0].Source, r.Sessions[0].Matches()[0].Line)))
	}
	return v
}

func sessionMatches(s search.Session) *render.Dialogue {
	d := &render.Dialogue{Heading: []render.Cell{render.Text(s.Name).Tone(render.Strong).To(render.Link{File: s.Source.Address()})}}
	if s.Time != 0 {
		d.Heading = append(d.Heading, render.Time(s.Time).Tone(render.Strong))
	}
	d.Heading = append(d.Heading, render.Text(s.Workspace), render.Text(render.Plural(s.MatchCount, "match")))
	prompt := ""
	for _, m := range s.Matches() {
		if m.Prompt != prompt && m.Prompt != "" {
			d.Passages = append(d.Passages, render.Passage{Head: []render.Cell{render.Text("Asked").Tone(render.Dim)}, Text: render.Prose{Text: m.Prompt}})
		}
		prompt = m.Prompt
		p := render.Passage{Text: render.Prose{Text: m.Excerpt}, Found: m.Found}
		p.Head = []render.Cell{render.Place(m.File, m.Line).Tone(render.Plain), matchLabel(m)}
		if m.Subject != m.Excerpt {
			p.Head = append(p.Head, render.Text(m.Subject).Tone(render.Dim))
		}
		d.Passages = append(d.Passages, p)
	}
	if more := s.MatchCount - len(s.Matches()); more > 0 {
		d.Passages = append(d.Passages, render.Passage{Head: []render.Cell{render.Textf("… %s more", render.Int(more)).Tone(render.Dim)}})
	}
	if s.Resume != "" {
		d.Passages = append(d.Passages, render.Passage{Head: []render.Cell{render.Command(s.Resume).Tone(render.Dim)}})
	}
	return d
}

func matchLabel(m search.Match) render.Cell {
	label := itemTitle(m.Kind, m.Name)
	switch {
	case m.Kind == search.RequestError:
		return render.Text("failed reply").Tone(render.Bad)
	case m.Kind == search.SessionName:
		label = "session name"
	case m.Failed:
		return render.Text(label + ", failed").Tone(render.Bad)
	case m.Hidden:
		return render.Text(label + ", hidden failure").Tone(render.Bad)
	}
	return render.Text(label).Tone(render.Info)
}

func matchTable(list iter.Seq[search.Match]) *render.Table {
	t := &render.Table{Columns: render.Keys("sessionId file line timestamp kind name subject failed excerpt prompt hiddenFailure")}
	for m := range list {
		t.Add(render.Text(m.SessionID), render.Text(m.File), render.Int(m.Line), render.Time(m.Time), render.Text(string(m.Kind)),
			render.Text(m.Name), render.Text(m.Subject), render.Bool(m.Failed), render.Text(m.Excerpt), render.Text(m.Prompt), render.Bool(m.Hidden))
	}
	return t
}
