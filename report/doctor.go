package report

import (
	"fmt"
	"strings"

	"piscope/analyze"
	"piscope/internal/record"
)

// Phrasing writes the figures in findings as tables do. command spells out a
// command line.
func Phrasing(command func(name string, session *record.Session) string) analyze.Phrasing {
	return analyze.Phrasing{
		Plural: Plural, Count: formatCount, Tokens: formatTokens, Percent: formatPercent, Command: command,
		Cost: func(d analyze.Dollars) string { return formatCost(float64(d)) },
	}
}

// Doctor lists the findings, each with its advice, place and command below it.
func Doctor(r analyze.DoctorResult) View {
	v := View{Title: "Doctor", CSV: doctorCSV(r)}
	tones := map[analyze.Level]Tone{analyze.Warn: Warn, analyze.Info: Info, analyze.Unknown: Dim, analyze.OK: Good}
	width := len("see") // of the labels, which are separate blocks but line up
	for _, f := range r.Findings {
		width = max(width, len(f.Level))
	}
	passed := new(Facts)
	for _, f := range r.Findings {
		facts := passed
		if f.Level != analyze.OK {
			facts = new(Facts)
		}
		facts.Add(fmt.Sprintf("%-*s", width, f.Level), Text(f.Check+":").Tone(tones[f.Level]), Text(f.Message))
		if f.Level == analyze.OK {
			continue
		}
		if f.Advice != nil {
			facts.Add("do", Text(*f.Advice))
		}
		if f.File != nil {
			facts.Add("at", Place(*f.File, orZero(f.Line)))
		}
		if f.Command != nil {
			facts.Add("see", Text(*f.Command).Tone(Accent))
		}
		v.Add(facts)
	}
	v.Add(passed)
	if len(r.CannotTell) > 0 {
		v.Add(Note{Text: "A saved file cannot tell " + strings.Join(r.CannotTell, "; ") + ".", Tone: Dim})
	}
	c := r.Counts
	v.Add(Note{Tone: Strong, Text: fmt.Sprintf("%s · %d warn · %d info · %d unknown · %d ok",
		Plural(int64(r.SessionCount), "session"), c.Warn, c.Info, c.Unknown, c.OK)})
	return v
}

func doctorCSV(r analyze.DoctorResult) *Table {
	t := &Table{Columns: []Column{{Key: "check"}, {Key: "level"}, {Key: "message"}, {Key: "advice"}, {Key: "command"}, {Key: "file"}, {Key: "line"}}}
	for _, f := range r.Findings {
		t.Add(Text(f.Check), Text(string(f.Level)), Text(f.Message), Maybe(f.Advice, Text), Maybe(f.Command, Text), Maybe(f.File, Text), Maybe(f.Line, Int))
	}
	return t
}
