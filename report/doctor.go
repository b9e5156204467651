package report

import (
	"fmt"
	"strings"

	"piscope/analyze"
	"piscope/analyze/doctor"
	"piscope/internal/record"
	"piscope/render"
)

// Phrasing writes the figures in findings as tables do. command spells out a
// command line.
func Phrasing(command func(name string, session *record.Session, flags ...string) string) analyze.Phrasing {
	return analyze.Phrasing{
		Plural: render.Plural[int64], Count: render.FormatCount, Tokens: render.FormatTokens, Percent: render.FormatPercent, Command: command,
		Cost: func(d analyze.Dollars) string { return dollars(d).String() },
	}
}

// Doctor lists the findings, each with its advice, place and command below it. Unless all is set,
// the checks that passed are only named, and what a file cannot tell is left out.
func Doctor(r doctor.Result, all bool) render.View {
	v := render.View{Title: "Doctor", CSV: doctorCSV(r)}
	tones := map[analyze.Level]render.Tone{analyze.Warn: render.Warn, analyze.Info: render.Info, analyze.Unknown: render.Dim, analyze.OK: render.Good}
	width := len("see") // of the labels, which are separate blocks but line up
	for _, f := range r.Distinct {
		width = max(width, len(f.Level))
	}
	passed := new(render.Facts)
	var names []string
	for _, f := range r.Distinct {
		if f.Warning != "" {
			v.Tells = append(v.Tells, f.Warning)
		}
		if f.Level == analyze.OK && !all {
			names = append(names, f.Check)
			continue
		}
		facts := passed
		if f.Level != analyze.OK {
			facts = new(render.Facts)
		}
		facts.Add(fmt.Sprintf("%-*s", width, f.Level), render.Text(f.Check+":").Tone(tones[f.Level]), render.Text(f.Message))
		if f.Level == analyze.OK {
			continue
		}
		facts.AddText("do", analyze.OrZero(f.Advice))
		if f.File != nil {
			facts.Add("at", render.Place(*f.File, analyze.OrZero(f.Line)))
		}
		if f.Command != nil {
			facts.Add("see", render.Command(*f.Command).Tone(render.Accent))
		}
		v.Add(facts)
	}
	if len(names) > 0 {
		passed.Add(fmt.Sprintf("%-*s", width, analyze.OK), render.Text(strings.Join(names, ", ")).Tone(render.Good).To(render.Within("doctor", "--all")))
	}
	v.Add(passed)
	if all && len(r.CannotTell) > 0 {
		v.Say(render.Dim, "A saved file cannot tell "+strings.Join(r.CannotTell, "; ")+".")
	}
	c := doctor.CountLevels(r.Distinct)
	v.Say(render.Strong, fmt.Sprintf("%s · %d warn · %d info · %d unknown · %d ok",
		render.Plural(r.SessionCount, "session"), c.Warn, c.Info, c.Unknown, c.OK))
	return v
}

func doctorCSV(r doctor.Result) *render.Table {
	t := &render.Table{Columns: render.Keys("check level message advice command file line")}
	for _, f := range r.Findings {
		t.Add(render.Text(f.Check), render.Text(string(f.Level)), render.Text(f.Message), render.Maybe(f.Advice, render.Text), render.Maybe(f.Command, render.Text), render.Maybe(f.File, render.Text), render.Maybe(f.Line, render.Int))
	}
	return t
}
