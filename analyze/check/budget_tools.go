package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"piscope/analyze"
	"piscope/analyze/calls"
	"piscope/internal/record"
)

// forbid counts every call that was asked for, whether or not it ran.
func (c *checker) forbid(pattern, unlisted string) {
	log := &c.Evidence.calls
	asked := float64(log.count(pattern).asked)
	c.atMost("forbid-tool", InCount, new(0.0), &asked, cmp.Or(unlisted, c.Evidence.agents.hiddenCalls(), log.unnamedServer(pattern), log.misspelt(pattern)))
	c.last().Tool = pattern
}

// require counts the calls that ran.
func (c *checker) require(pattern, unlisted string) {
	count := c.Evidence.calls.count(pattern)
	v := Verdict{Budget: "require-tool", Tool: pattern, Unit: InCount, Limit: 1, Actual: new(float64(count.ran)), Passed: count.ran > 0}
	if !v.Passed {
		v.Unjudged = analyze.Known(cmp.Or(c.gap, unlisted, c.Evidence.agents.hiddenCalls()))
		v.Reason = analyze.Known(when(count.asked > 0, "it was asked for, but no result shows that it ran"))
	}
	c.verdicts = append(c.verdicts, v)
}

// openCalls says that the error rate would pass its limit if the calls with no outcome failed.
func (c *checker) openCalls(limit *float64) string {
	open, total := c.open, c.Tools.Total
	if limit == nil || open == 0 {
		return ""
	}
	worst := float64(total.Errors+open) / float64(total.Calls-total.Unfinished+open)
	return when(worst > *limit+noise, "it depends on calls that have no result")
}

// count sums the calls that match.
func (l *callLog) count(pattern string) (sum callCount) {
	for target, count := range l.targets.All {
		if slices.ContainsFunc(l.spellings(target), func(name string) bool { return calls.MatchesTool(pattern, name) }) {
			sum.asked, sum.ran = sum.asked+count.asked, sum.ran+count.ran
		}
	}
	return sum
}

// spellings is the names that a call goes by. One to an MCP server also has the full
// name of its tool, even through the proxy tool, and mcp__SERVER.
func (l *callLog) spellings(t callTarget) []string {
	names := []string{t.tool}
	if id, _ := l.names.ServerTool(t.tool, &t.mcp); id.Server != "" {
		server := record.MCPPrefix + id.Server
		names = append(names, server, server+"__"+id.Tool)
	}
	return names
}

// unnamedServer says that a call through the proxy tool may be one that pattern names.
func (l *callLog) unnamedServer(pattern string) string {
	unknown := func(t callTarget) bool {
		id, _ := l.names.ServerTool(t.tool, &t.mcp)
		return t.mcp.Proxied() && id.Server == ""
	}
	return when(record.IsMCP(pattern) && slices.ContainsFunc(l.targets.Keys, unknown), "a call through the mcp tool or a script does not name its server")
}

// misspelt says that pattern names no tool of the run, and nearly names one that was called.
func (l *callLog) misspelt(pattern string) string {
	if slices.ContainsFunc(l.declared.Keys, func(name string) bool { return calls.MatchesTool(pattern, name) }) {
		return ""
	}
	for _, t := range l.targets.Keys {
		for _, name := range l.spellings(t) {
			if oneTypoApart(calls.Folded(strings.TrimSuffix(pattern, "__*")), calls.Folded(name)) {
				return fmt.Sprintf("the run has no such tool, but called %s; if the name is right, put * before it", name)
			}
		}
	}
	return ""
}

// oneTypoApart reports whether a letter added, dropped, changed or swapped turns typed
// into name. Short names and digits tell real tools apart, as in ls and lsp, or db1 and db2.
func oneTypoApart(typed, name string) bool {
	const shortest = 4
	if len(name) < shortest || strings.Contains(typed, "*") {
		return false
	}
	for typed != "" && name != "" && typed[0] == name[0] {
		typed, name = typed[1:], name[1:]
	}
	for typed != "" && name != "" && typed[len(typed)-1] == name[len(name)-1] {
		typed, name = typed[:len(typed)-1], name[:len(name)-1]
	}
	swapped := len(typed) == 2 && len(name) == 2 && typed[0] == name[1] && typed[1] == name[0]
	return !strings.ContainsAny(typed+name, "0123456789") && (swapped || max(len(typed), len(name)) == 1)
}
