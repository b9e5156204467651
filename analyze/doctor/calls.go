package doctor

import (
	"cmp"
	"fmt"
	"slices"

	"piscope/analyze"
	"piscope/analyze/calls"
)

// fewestCalls is how many finished calls a tool's error rate needs to be judged.
const fewestCalls = 5

// oftenFails reports whether a fifth or more of the finished calls failed.
func oftenFails(r analyze.Rate) bool { return r.Of > 0 && r.Count*5 >= r.Of }

// toolErrors judges the error rate of all calls, and that of each tool.
func (d diagnosis) toolErrors() []Finding {
	total := d.Tools.Total.ErrorRate
	if total.Of == 0 {
		return nil
	}
	command := d.say.Command("tools --errors", nil)
	all := finding("error-rate", analyze.OK, "%s failed.", d.share(total, "finished call"))
	if oftenFails(total) {
		all = all.see(command)
		all.Level = analyze.Warn
		if total.Of < fewestCalls {
			all.Level, all.Message = analyze.Unknown, all.Message+" That is too few calls to judge."
		}
	}
	failing := slices.DeleteFunc(slices.Clone(d.Tools.Rows), func(row calls.ToolRow) bool {
		return row.ErrorRate.Of < fewestCalls || !oftenFails(row.ErrorRate)
	})
	if len(failing) == 0 {
		return []Finding{all}
	}
	slices.SortStableFunc(failing, func(a, b calls.ToolRow) int { return cmp.Compare(b.Errors, a.Errors) })
	names := make([]string, len(failing))
	for i, row := range failing {
		names[i] = row.Name + " in " + d.share(row.ErrorRate, "call")
	}
	return []Finding{all, finding("tool-errors", analyze.Warn, "%s failed often: %s.", d.say.Plural(int64(len(names)), "tool"), d.list(names)).see(command)}
}

func (d diagnosis) unanswered() []Finding {
	total, u := d.Tools.Total, d.Unanswered
	neverRun := ""
	if u.NeverRun > 0 {
		neverRun = fmt.Sprintf(" Pi never ran %s, as the reply failed or was aborted.", d.say.Plural(u.NeverRun, "call"))
	}
	switch {
	case total.Calls == 0:
		return nil
	case total.Unfinished == 0:
		return []Finding{finding("unanswered", analyze.OK, "Every tool call has a result.")}
	case total.Unfinished == u.NeverRun:
		return []Finding{finding("unanswered", analyze.OK, "Every tool call that ran has a result.%s", neverRun)}
	}
	why := "the run was interrupted, or is still going"
	if u.Damaged {
		why = "a damaged line held it, or " + why
	}
	return []Finding{finding("unanswered", analyze.Info, "No result for %s: %s.%s", d.say.Plural(total.Unfinished-u.NeverRun, "tool call"), why, neverRun).
		advise("Check whether the work was left half done.").at(u.Last).see(d.say.Command("tools", nil))}
}

func (d diagnosis) mcp() []Finding {
	var found []Finding
	command := d.say.Command("mcp", nil)
	if r := d.MCP.ErrorRate; r.Of > 0 {
		f := finding("mcp-errors", analyze.OK, "%s failed.", d.share(r, "finished MCP call"))
		if r.Count > 0 {
			f = f.see(command)
			f.Level = analyze.Info
			if oftenFails(r) {
				f.Level = analyze.Warn
			}
		}
		found = append(found, f)
	}
	if names := d.MCP.Unresolved; len(names) > 0 {
		found = append(found, finding("mcp-unresolved", analyze.Warn, "No known server explains %s: %s.", d.say.Plural(int64(len(names)), "MCP name"), d.list(names)).see(command))
	}
	if n := d.MCP.IncompleteLists; n > 0 {
		found = append(found, finding("nested-incomplete", analyze.Info, "Pi marked %s of nested calls incomplete, so call counts may be too low.", d.say.Plural(n, "list")).see(command))
	}
	return found
}
