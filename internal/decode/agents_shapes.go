package decode

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"piscope/internal/record"
)

// agentTools are the tools whose results report sub-agents, whatever their details look like.
var agentTools = []string{"agent_run", "agent_result", "review_run", "subagent", "subagent_wait", "bg_wait"}

// agentDetails reads a tool result that reports sub-agents, and says whether it is one.
// Most details have no key that namesAgent, and are spared a second parse.
func (d *Decoder) agentDetails(e *Entry, raw []byte, hasAgentKey bool) bool {
	e.Pooled = e.HasUsage && drainsPool(e.Tool)
	known := slices.Contains(agentTools, e.Tool)
	if !known && !hasAgentKey {
		return false
	}
	details, billed := gjson.ParseBytes(raw), e.HasUsage && !e.Usage.Empty()
	switch {
	case IsPooledAgent(details):
		e.Runs, e.Pooled = []record.AgentRun{pooledAgent(details, billed)}, billed
	case known || ListsAgents(details):
		e.Runs = d.agentRuns(e.Tool, details, billed)
		e.Launch = launchOf(e, details)
	default:
		return false
	}
	return true
}

func namesAgent(key []byte) bool { return string(key) == "agent" || string(key) == "agentId" }

// ListsAgents reports whether details have the shape of Pi's example, which
// copies of it write under any tool name, or list completions of that shape.
func ListsAgents(details gjson.Result) bool {
	return listsRuns(details) || slices.ContainsFunc(objects(details.Get("completions")), listsRuns)
}

func listsRuns(details gjson.Result) bool {
	totalled := details.Get("usage").IsObject()
	return slices.ContainsFunc(objects(details.Get("results")), func(result gjson.Result) bool {
		metered := result.Get("usage").IsObject() || totalled
		return result.Get("agent").Type == gjson.String && result.Get("exitCode").Exists() && metered
	})
}

// IsPooledAgent reports whether details are those of tintinweb's Agent tool.
func IsPooledAgent(details gjson.Result) bool {
	return details.Get("agentId").Str != "" && details.Get("subagentType").Str != ""
}

// drainsPool names tintinweb's tools, whose details need not tell what they are.
func drainsPool(tool string) bool {
	return tool == "Agent" || tool == "get_subagent_result" || tool == "steer_subagent" || tool == "SubagentWorkflow"
}

func pooledAgent(details gjson.Result, billed bool) record.AgentRun {
	id, kind, status := details.Get("agentId").Str, details.Get("subagentType").Str, details.Get("status").Str
	return record.AgentRun{
		Origin: record.TintinwebSubagents, Key: id, ID: id, Label: kind, Type: kind, Status: runStatus(status), Reason: status,
		Billed: billed, Link: record.ByName,
	}
}

// ompTask makes run one of oh-my-pi's tasks, whose id names its file.
func ompTask(run record.AgentRun, result gjson.Result) record.AgentRun {
	run.Origin, run.ID, run.Link = record.OhMyPi, result.Get("id").Str, record.ByFolder
	run.Label, run.Model = run.ID, cmp.Or(agentModel(result.Get("resolvedModel").Str), run.Model)
	if result.Get("aborted").Bool() {
		run.Status, run.Reason = record.Aborted, "aborted"
	}
	return run
}

// ompRemainder is what the total in a task's details, which oh-my-pi counts, has beyond its runs.
func (d *Decoder) ompRemainder(e *Entry) record.Usage {
	var rest record.Usage
	if total := d.usageOf(gjson.GetBytes(d.details, "usage")); total != nil {
		rest = *total
	}
	for i := range e.Runs {
		rest = rest.Minus(&e.Runs[i].Usage)
	}
	return rest
}

// agentEntry reads the entries other than tool results that tell of sub-agents.
func (d *Decoder) agentEntry(e *Entry) {
	switch {
	case e.Subtype == SlashResult:
		e.Runs = d.slashRuns(d.details)
	case e.Kind == record.UsageEntry && e.Subtype == "subagent" && e.HasUsage: // an extension adds it with Pi's appendUsage
		note := gjson.GetBytes(e.Raw, "note").Str
		e.Model = agentModel(strings.TrimPrefix(e.Model, record.NoProvider))
		e.BilledModel = e.Model
		e.Runs = []record.AgentRun{{
			Origin: record.AppendedUsage, Label: note, Type: note, Model: e.Model, Usage: e.Usage, HasUsage: true, Billed: true, Link: record.ByUsage,
		}}
	case e.Kind == "session_init": // oh-my-pi
		e.AgentType = gjson.GetBytes(e.Raw, "agent").Str
	}
}

// SlashResult is the type of the message in which pi-subagents reports a slash command.
const SlashResult = "subagent-slash-result"

// slashRuns reads such a message. One request may be reported more than once,
// at first with placeholders that have spent nothing.
func (d *Decoder) slashRuns(raw []byte) []record.AgentRun {
	details := gjson.ParseBytes(raw)
	runs, request := d.subagents(details.Get("result.details"), false), details.Get("requestId").Str
	for i := range runs {
		run := &runs[i]
		run.Origin, run.Background = record.PiSubagents, true
		if run.Key == "" && request != "" {
			run.Key = fmt.Sprint(request, "/", i, "\x00", run.Usage.Tokens(), run.Usage.Output)
		}
	}
	return slices.DeleteFunc(runs, func(run record.AgentRun) bool {
		return run.Usage.Empty() && run.File == "" && run.Status != record.Failed
	})
}
