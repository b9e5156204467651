package analyze

import (
	"fmt"
	"slices"

	"piscope/internal/record"
)

// The checks here judge the warnings that reading the input gave.

func (d diagnosis) problems(code string) []record.Problem {
	return slices.DeleteFunc(slices.Clone(d.Problems), func(p record.Problem) bool { return p.Code != code })
}

func problemAt(p record.Problem) record.Position { return record.Position{File: p.File, Line: p.Line} }

// files has a finding for each kind of damage, at its first instance.
func (d diagnosis) files() []Finding {
	type damage struct {
		first record.Problem
		files tally
	}
	var kinds table[string, damage]
	for _, p := range d.Problems {
		if p.Code == record.BadConfig || p.Code == record.Unpriced || p.Code == record.IncompleteTrace {
			continue
		}
		kind := kinds.at(p.Code)
		if len(kind.files.keys) == 0 {
			kind.first = p
		}
		kind.files.add(p.File)
	}
	var found []Finding
	for code, kind := range kinds.all {
		level, advice := damageAdvice(code)
		files := d.say.Plural(int64(len(kind.files.keys)), "file")
		found = append(found, finding("files", level, "%s in %s, first: %s.", code, files, kind.first.Message).advise(advice).at(problemAt(kind.first)))
	}
	if len(found) == 0 && len(d.Contexts) > 0 {
		return []Finding{finding("files", OK, "No damage was found.")}
	}
	return found
}

// damageAdvice warns unless the fault loses nothing or is normal in a live session.
func damageAdvice(code string) (Level, string) {
	switch code {
	case record.CutLine:
		return Info, "Normal while Pi is writing. Otherwise that one entry is lost."
	case record.RepeatedEntry:
		return Info, "Nothing to do: a repeated entry counts once."
	case record.UnknownFormat:
		return Info, "The file was skipped. Move it away if it is not a session."
	case record.Unreadable:
		return Warn, "Totals leave out what could not be read. Check permissions, or restore a backup."
	case record.MissingTime:
		return Warn, "This spend is in totals, but --since and --until leave it out."
	case record.MissingParent, record.Cycle, record.RepeatedID:
		return Warn, "The context may be incomplete. Restore a backup before resuming the session."
	}
	return Warn, "Figures may be incomplete. Restore a backup if there is one; --json lists the warnings."
}

func (d diagnosis) configuration() []Finding {
	faults := d.problems(record.BadConfig)
	if len(faults) == 0 && len(d.Contexts) > 0 {
		return []Finding{finding("config", OK, "No fault was found in settings, models or categories.")}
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
		return []Finding{finding("unpriced", OK, "Every token has a price.")}
	}
	found := d.each(d.problems(record.Unpriced), "unpriced", "Unless the model is free, give it a cost in models.json for later calls.")
	for i := range found {
		found[i].Level = Info // a local model has no price, and nothing is wrong with it
		found[i] = found[i].see(d.say.Command("usage --by model", nil))
	}
	return found
}

// each warns of the first few problems one by one, and counts the rest.
func (d diagnosis) each(problems []record.Problem, check, advice string) []Finding {
	var found []Finding
	for _, p := range first(problems, mostNamed) {
		found = append(found, finding(check, Warn, "%s.", p.Message).advise(advice).at(problemAt(p)))
	}
	if more := len(problems) - mostNamed; more > 0 {
		found[mostNamed-1].Message += fmt.Sprintf(" --json lists %s of this kind.", d.say.Plural(int64(more), "more warning"))
	}
	return found
}
