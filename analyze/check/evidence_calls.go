package check

import (
	"regexp"
	"sync"

	"piscope/analyze"
	"piscope/analyze/calls"
	"piscope/analyze/work"
	"piscope/internal/record"
)

// A callLog counts calls by where they went, those that a parent lists for its
// sub-agents included.
type callLog struct {
	names    calls.MCPNames
	declared analyze.Table[string, struct{}]
	targets  analyze.Table[callTarget, callCount]
	// open counts the calls that Pi began and that have no outcome.
	open int64

	// Of the current session:
	timed         bool // some result has a duration
	untimedErrors []callTarget
}

type callTarget struct {
	tool string
	mcp  record.MCPRequest // without its Error
}

type callCount struct{ asked, ran int64 }

// refusal matches what Pi answers for a call that it did not run.
var refusal = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(Tool \S+ not found$|Tool call "\S+" was not executed|Tool execution was blocked|Validation failed for tool|` +
		`Operation aborted$|Skipped due to queued user message|No result provided$)`)
})

func targetOf(tool string, request *record.MCPRequest) callTarget {
	said := analyze.OrZero(request)
	said.Error = ""
	return callTarget{tool, said}
}

func (l *callLog) add(e *work.Step) {
	l.names.Add(e)
	if e.Prompt != nil {
		for _, tool := range e.Prompt.ToolsAdded {
			l.declared.At(tool.Name)
		}
	}
	for i := range e.Runs {
		run := &e.Runs[i]
		if !e.Counted() || run.Repeat || run.Child != nil && !run.Child.OutOfScope {
			continue
		}
		for _, call := range run.Calls {
			count := l.targets.At(targetOf(call.Tool, call.MCP))
			count.asked++
			if call.Succeeded {
				count.ran++
			}
		}
	}
}

func (l *callLog) settle(c *work.Call) {
	target := targetOf(c.Tool, c.MCP)
	count := l.targets.At(target)
	count.asked++
	l.timed = l.timed || c.Result != nil && c.Result.Timed
	proxyError := analyze.OrZero(c.MCP).Error
	switch {
	case c.Batch != nil && c.Batch.Failed && c.Status != record.CallOK:
	case c.Status == record.CallUnfinished:
		l.open++
	case c.Status == record.CallOK:
		count.ran++
	case proxyError != "" && proxyError != record.ToolFailed: // it did not reach the tool
	case refusal().MatchString(c.ErrorText()):
	case c.Result != nil && !c.Result.Timed:
		l.untimedErrors = append(l.untimedErrors, target)
	default:
		count.ran++
	}
}

// end settles the errors with no duration. A Pi that times calls leaves the duration
// out only of one that did not run, such as one that an extension blocked.
func (l *callLog) end() {
	if !l.timed {
		for _, target := range l.untimedErrors {
			l.targets.At(target).ran++
		}
	}
	l.timed, l.untimedErrors = false, nil
}
