package doctor

import (
	"fmt"
	"slices"

	"piscope/analyze"
	"piscope/internal/record"
)

// The checks here judge the warnings that reading the input gave.

func (d diagnosis) problems(code string) []record.Problem {
	return slices.DeleteFunc(slices.Clone(d.Problems), func(p record.Problem) bool { return p.Code != code })
}

func problemAt(p record.Problem) record.Position { return record.Position{File: p.File, Line: p.Line} }

// IsDamage reports whether the check of files covers a warning.
func IsDamage(p record.Problem) bool {
	return p.Code != record.BadConfig && p.Code != record.Unpriced && p.Code != record.IncompleteTrace
}

// files has a finding for each kind of damage, at its first instance.
func (d diagnosis) files() []Finding {
	type damage struct {
		first record.Problem
		files analyze.Tally
		count int
	}
	var kinds analyze.Table[string, damage]
	for _, p := range d.Problems {
		if !IsDamage(p) {
			continue
		}
		kind := kinds.At(p.Code)
		if len(kind.files.Keys) == 0 {
			kind.first = p
		}
		kind.files.Add(p.File)
		kind.count++
	}
	var found []Finding
	for code, kind := range kinds.All {
		level, advice := damageAdvice(code)
		files := d.say.Plural(int64(len(kind.files.Keys)), "file")
		f := finding("files", level, "%s in %s, first: %s.", code, files, kind.first.Message).advise(advice).at(problemAt(kind.first))
		if kind.count == 1 || len(kind.files.Keys) > 1 { // only one file's further places are worth a line each
			f.Warning = code
		}
		found = append(found, f)
	}
	if len(found) == 0 && len(d.Contexts) > 0 {
		return []Finding{finding("files", analyze.OK, "No damage was found.")}
	}
	return found
}

// damageAdvice warns unless the fault loses nothing or is normal in a live session.
func damageAdvice(code string) (analyze.Level, string) {
	switch code {
	case record.CutLine:
		return analyze.Info, "Normal while Pi is writing. Otherwise that one entry is lost."
	case record.BrokenLine:
		return analyze.Warn, "Figures lack whatever on the line was not recovered, and Pi skips all of it. Restore a backup if there is one; --json lists the warnings."
	case record.RepeatedEntry:
		return analyze.Info, "Nothing to do: a repeated entry counts once."
	case record.UnknownFormat:
		return analyze.Info, "The file was skipped. Move it away if it is not a session."
	case record.Unreadable:
		return analyze.Warn, "Totals leave out what could not be read. Check permissions, or restore a backup."
	case record.MissingTime:
		return analyze.Warn, "This spend is in totals, but --since and --until leave it out."
	case record.MissingParent, record.Cycle, record.RepeatedID:
		return analyze.Warn, "The context may be incomplete. Restore a backup before resuming the session."
	}
	return analyze.Warn, "Figures may be incomplete. Restore a backup if there is one; --json lists the warnings."
}

func (d diagnosis) configuration() []Finding {
	faults := d.problems(record.BadConfig)
	if len(faults) == 0 && len(d.Contexts) > 0 {
		return []Finding{finding("config", analyze.OK, "No fault was found in settings, models or categories.")}
	}
	return d.each(faults, "config", "Correct the file: until then, defaults stand in for what is ignored.")
}

func (d diagnosis) trace() []Finding {
	return d.each(d.problems(record.IncompleteTrace), "trace-dropped", "Counts from this trace are too low. Export sooner, or use the session file.")
}

func (d diagnosis) prices() []Finding {
	if d.Total.Empty() {
		return nil
	}
	if d.Total.Unpriced == 0 {
		return []Finding{finding("unpriced", analyze.OK, "Every token has a price.")}
	}
	found := d.each(d.problems(record.Unpriced), "unpriced", "Unless the model is free, give it a cost in models.json for later requests.")
	for i := range found {
		found[i].Level = analyze.Info // a local model has no price, and nothing is wrong with it
		found[i] = found[i].see(d.say.Command("usage --by model", nil))
	}
	return found
}

// each warns of the first few problems one by one, and counts the rest.
func (d diagnosis) each(problems []record.Problem, check, advice string) []Finding {
	var found []Finding
	for _, p := range analyze.First(problems, analyze.MostNamed) {
		found = append(found, finding(check, analyze.Warn, "%s.", p.Message).advise(advice).at(problemAt(p)).tells(p))
	}
	if more := len(problems) - analyze.MostNamed; more > 0 {
		found[analyze.MostNamed-1].Message += fmt.Sprintf(" --json lists %s of this kind.", d.say.Plural(int64(more), "more warning"))
	}
	return found
}

// uncounted has a finding for each of the first few sorts of entry, at its first instance.
func (d diagnosis) uncounted() []Finding {
	var found []Finding
	for place, use := range d.Uncounted.All {
		found = append(found, finding("uncounted", analyze.Info, "No rule covers the usage in %s: %s, in no total.", place, d.say.Plural(use.Tokens.Total, "token")).
			advise("Totals are too low by this much, unless it repeats spend that is recorded elsewhere.").at(use.first))
	}
	if more := len(found) - analyze.MostNamed; more > 0 {
		found[analyze.MostNamed-1].Message += fmt.Sprintf(" There is some in %s.", d.say.Plural(int64(more), "more place"))
	}
	return analyze.First(found, analyze.MostNamed)
}
