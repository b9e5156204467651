package check

import (
	"cmp"
	"fmt"
	"strings"

	"piscope/analyze"
	"piscope/analyze/calls"
	"piscope/internal/record"
)

// Budgets are limits on a run. A nil one is not checked.
type Budgets struct {
	Cost, Tokens, PromptTokens, ToolErrorRate, CacheMisses *float64
	// Context is in tokens, and ContextShare a fraction of the window.
	Context, ContextShare *float64
	// Require and Forbid name tools that must and must not be called; * matches any text.
	Require, Forbid []string
}

// Result is the verdict on a run.
type Result struct {
	Passed  bool          `json:"passed"`
	Budgets []Verdict     `json:"budgets"`
	Golden  *GoldenResult `json:"golden"`
}

// GoldenResult is the comparison with a golden file, or what updating it changed.
type GoldenResult struct {
	File      string       `json:"file"`
	Updated   bool         `json:"updated"`
	Passed    bool         `json:"passed"`
	Parts     []string     `json:"parts"`
	Tolerance float64      `json:"tolerance"`
	Compared  int          `json:"comparedCount"`
	Moved     []Difference `json:"moved"`
}

// A Verdict is one budget, judged. One that cannot be judged does not pass.
type Verdict struct {
	Budget string   `json:"budget"` // its flag, without the dashes
	Tool   string   `json:"tool" null:"zero"`
	Unit   Unit     `json:"unit"`
	Limit  float64  `json:"limit"`
	Actual *float64 `json:"actual"`
	Passed bool     `json:"passed"`
	// Unjudged says why it could not be judged.
	Unjudged *string `json:"unjudged"`
}

// A judge holds what budgets are judged against.
type judge struct {
	ProfileFacts
	// gap is why the input may hold more than was counted, or empty.
	gap      string
	verdicts []Verdict
}

// Judge checks each budget.
func Judge(b Budgets, f ProfileFacts, problems []record.Problem) []Verdict {
	j := judge{ProfileFacts: f, gap: inputGap(f, problems)}
	s := f.Stats
	unmetered := when(s.Empty(), "no reply reports any usage")
	j.atMost("max-cost", InDollars, b.Cost, asAmount(s.KnownCost()), cmp.Or(unmetered, when(s.Unpriced > 0, fmt.Sprintf("%d tokens have no price", s.Unpriced))))
	j.atMost("max-tokens", InTokens, b.Tokens, new(float64(s.Tokens.Total)), unmetered)
	unmeasured := when(f.Peaks.Context == 0, "no reply measured the context")
	j.atMost("max-context", InTokens, b.Context, asFloat(analyze.Known(f.Peaks.Context)), unmeasured)
	windowless := when(f.Peaks.Windowless != "", "the window of "+f.Peaks.Windowless+" is unknown; give --window")
	j.atMost("max-context", InRate, b.ContextShare, f.Peaks.Share, cmp.Or(unmeasured, windowless))
	j.atMost("max-prompt-tokens", InTokens, b.PromptTokens, asFloat(analyze.Known(f.Peaks.Prompt)),
		when(f.Peaks.Unprompted > 0 || f.Peaks.Prompt == 0, "the prompt is not recorded, as before Pi 0.86"))
	rate := f.Tools.Total.ErrorRate
	unlisted := when(f.Tools.IncompleteNested > 0, "a script made more calls than Pi listed")
	j.atMost("max-tool-error-rate", InRate, b.ToolErrorRate, rate.Rate, cmp.Or(unlisted, when(rate.Of == 0, "no tool call finished")))
	j.atMost("max-cache-misses", InCount, b.CacheMisses, new(float64(f.Cache.MissCount)), when(f.Peaks.Context == 0, "no request has usage of its own"))
	for _, tool := range b.Forbid {
		j.atMost("forbid-tool", InCount, new(0.0), new(j.callsOf(tool)), unlisted)
		j.verdicts[len(j.verdicts)-1].Tool = tool
	}
	for _, tool := range b.Require {
		calls := j.callsOf(tool)
		j.verdicts = append(j.verdicts, Verdict{
			Budget: "require-tool", Tool: tool, Unit: InCount, Limit: 1, Actual: &calls, Passed: calls > 0, Unjudged: analyze.Known(when(calls == 0, cmp.Or(j.gap, unlisted))),
		})
	}
	return j.verdicts
}

func when(condition bool, reason string) string {
	if condition {
		return reason
	}
	return ""
}

func inputGap(f ProfileFacts, problems []record.Problem) string {
	if f.Stats.SessionCount == 0 {
		return "there are no sessions"
	}
	for _, p := range problems {
		switch p.Code {
		case record.BrokenLine, record.CutLine, record.LineTooLong, record.TooDeep, record.MissingUsage, record.BadUsage,
			record.MissingParent, record.MissingTime, record.Unreadable, record.UnknownFormat, record.IncompleteTrace:
			return fmt.Sprintf("part of the input is missing (%s in %s)", p.Code, p.File)
		}
	}
	return when(f.Stats.Messages.Assistant == 0 && f.Stats.Empty(), "the sessions have no replies")
}

// atMost judges an upper limit. What is known can exceed it even when the rest is not.
func (j *judge) atMost(budget string, unit Unit, limit, actual *float64, unknown string) {
	if limit == nil {
		return
	}
	const noise = 1e-9
	v := Verdict{Budget: budget, Unit: unit, Limit: *limit, Actual: actual}
	if actual == nil || *actual <= *limit+noise {
		v.Unjudged = analyze.Known(cmp.Or(j.gap, unknown))
		v.Passed = v.Unjudged == nil
	}
	j.verdicts = append(j.verdicts, v)
}

// callsOf counts the calls to the tools that match. An MCP tool goes by Pi's name
// for it also when a proxy tool made the call.
func (j *judge) callsOf(pattern string) float64 {
	var byName, byServer int64
	for _, row := range j.Tools.Rows {
		if wildcardMatch(pattern, row.Name) {
			byName += row.Calls
		}
	}
	for _, tool := range j.MCP.Tools {
		if tool.Server != nil && wildcardMatch(pattern, record.MCPPrefix+calls.ServerKey(*tool.Server)+"__"+calls.ServerKey(tool.Name)) {
			byServer += tool.Calls
		}
	}
	return float64(max(byName, byServer)) // a direct call is in both
}

// wildcardMatch lets * stand for any text. Unlike path.Match, it crosses slashes
// and has no syntax that could make a pattern match nothing.
func wildcardMatch(pattern, name string) bool {
	parts := strings.Split(pattern, "*")
	rest, ok := strings.CutPrefix(name, parts[0])
	if len(parts) == 1 {
		return ok && rest == ""
	}
	for _, part := range parts[1 : len(parts)-1] {
		if ok {
			_, rest, ok = strings.Cut(rest, part)
		}
	}
	return ok && strings.HasSuffix(rest, parts[len(parts)-1])
}
