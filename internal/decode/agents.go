package decode

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"piscope/internal/record"
)

// agentRuns reads the sub-agent runs in a tool result's details. billed says
// whether the result has usage of its own.
func (d *Decoder) agentRuns(tool string, details gjson.Result, billed bool) []record.AgentRun {
	switch tool {
	case "agent_run", "agent_result":
		return d.supiTasks(record.AgentRun{Origin: record.SupiAgent, First: tool == "agent_run", Billed: billed}, details, "tasks")
	case "review_run":
		return d.supiTasks(record.AgentRun{Origin: record.SupiReview, First: true, Billed: billed}, details, "results")
	}
	runs := d.subagents(details, billed)
	own := len(runs)
	for _, completion := range details.Get("completions").Array() {
		runs = append(runs, d.subagents(completion, billed)...)
	}
	for i := range runs {
		runs[i].Background = runs[i].Background || i >= own || strings.HasSuffix(tool, "_wait")
	}
	return runs
}

// supiTasks reads the tasks in one list of details, whose runs all have the Origin, First and Billed of like.
func (d *Decoder) supiTasks(like record.AgentRun, details gjson.Result, list string) []record.AgentRun {
	var runs []record.AgentRun
	// Each Get reads all the details, so none is made for each task.
	receipt, batch, complete := details.Get("usageReceipt.taskIds"), details.Get("batchId").Str, details.Get("complete").Type != gjson.False
	receipted := stringList(receipt)
	slices.Sort(receipted)
	for _, task := range objects(details.Get(list)) {
		id, status := task.Get("taskId").Str, task.Get("status").Str
		_, onReceipt := slices.BinarySearch(receipted, id)
		run := record.AgentRun{
			Origin: like.Origin, First: like.First, ID: id, Label: cmp.Or(task.Get("conversationLabel").Str, id), Model: agentModel(task.Get("modelId").Str),
			Status: runStatus(status), Reason: strings.TrimSpace(status + " " + task.Get("failureCode").Str),
			Billed: like.Billed && (!receipt.Exists() || onReceipt),
		}
		run.CallsListed = task.Get("toolUses").Raw == "0"
		if complete { // else other tasks of the batch are still to come
			run.Launch = batch
		}
		if batch != "" && id != "" {
			run.Key = batch + "\x00" + id
		}
		runs = append(runs, d.withUsage(run, task))
	}
	return runs
}

// subagents reads the results of pi-subagents, of Pi's example and of oh-my-pi,
// which share most of a shape.
func (d *Decoder) subagents(details gjson.Result, billed bool) []record.AgentRun {
	var runs []record.AgentRun
	results, launch := details.Get("results"), launchID(details)
	async := details.Get("asyncId").Str
	id, alone := cmp.Or(details.Get("runId").Str, async), results.Get("#").Int() == 1
	for i, result := range objects(results) {
		run := d.withUsage(record.AgentRun{
			Origin: record.ExampleSubagent, Label: result.Get("agent").Str, Model: agentModel(result.Get("model").Str), Billed: billed,
			ID: cmp.Or(result.Get("runId").Str, id), File: result.Get("sessionFile").Str,
			Task: taskStart(result.Get("task").Str), Background: async != "",
		}, result)
		run.Status, run.Reason = exitStatus(result)
		run.Type, run.Launch = run.Label, cmp.Or(launch, run.ID)
		d.agentMessages(&run, result.Get("messages"), result.Get("usage.turns"))
		if run.ID != "" || run.File != "" {
			// A resumed run keeps its file and spends again, so the spend is part of the key.
			where := cmp.Or(run.File, fmt.Sprint(run.ID, "/", cmp.Or(result.Get("index").Int(), int64(i))))
			run.Origin, run.Key = record.PiSubagents, fmt.Sprint(where, "\x00", run.Usage.Tokens(), run.Usage.Output)
		} else if result.Get("id").Str != "" && !result.Get("messages").Exists() {
			if run = ompTask(run, result); alone && !run.HasUsage {
				run = d.withUsage(run, details)
			}
		}
		runs = append(runs, run)
		if run.Origin == record.ExampleSubagent {
			runs = append(runs, d.grandchildren(result)...)
		}
	}
	return runs
}

// grandchildren reads the runs that a run of Pi's example started in turn. Its
// usage is that of its own replies, so theirs is recorded nowhere else.
func (d *Decoder) grandchildren(result gjson.Result) []record.AgentRun {
	const deepest = 8
	if d.generation == deepest {
		return nil
	}
	d.generation++
	defer func() { d.generation-- }()
	var runs []record.AgentRun
	for _, message := range objects(result.Get("messages")) {
		if message.Get("role").Str == string(record.ToolResult) && (message.Get("toolName").Str == "subagent" || ListsAgents(message.Get("details"))) {
			runs = append(runs, d.subagents(message.Get("details"), false)...)
		}
	}
	return runs
}

func objects(list gjson.Result) []gjson.Result {
	if !list.IsArray() {
		return nil
	}
	return slices.DeleteFunc(list.Array(), func(v gjson.Result) bool { return !v.IsObject() })
}

func (d *Decoder) withUsage(run record.AgentRun, v gjson.Result) record.AgentRun {
	if u := d.usageOf(v.Get("usage")); u != nil {
		run.Usage, run.HasUsage = *u, true
	}
	return run
}

// agentModel makes a key of a model that may be named without its provider,
// or with a thinking level. Other suffixes, as in qwen3:8b, are part of the name.
func agentModel(name string) string {
	for _, level := range [...]string{":off", ":minimal", ":low", ":medium", ":high", ":xhigh", ":max"} {
		name = strings.TrimSuffix(name, level)
	}
	if name == "" || strings.Contains(name, "/") {
		return name
	}
	return record.NoProvider + name
}

func runStatus(recorded string) record.Status {
	switch recorded {
	case "completed", "complete", "done":
		return record.Completed
	case "failed", "timeout", "error":
		return record.Failed
	case "canceled", "cancelled", "aborted", "stopped":
		return record.Aborted
	}
	return ""
}

func exitStatus(result gjson.Result) (record.Status, string) {
	for _, key := range []string{"status", "stopReason"} {
		if recorded := result.Get(key).Str; runStatus(recorded) != "" {
			return runStatus(recorded), recorded
		}
	}
	switch code := result.Get("exitCode"); {
	case code.Type != gjson.Number || code.Num < 0: // -1 is a run that has not ended
		return "", ""
	case code.Num == 0:
		return record.Completed, "exit code 0"
	default:
		return record.Failed, "exit code " + record.JSNumber(code.Num)
	}
}

// launchOf gives a result's Launch, once its runs are read.
func launchOf(e *Entry, details gjson.Result) *string {
	launches := e.Tool == "subagent" || e.Tool == "agent_run" || e.Tool == "review_run"
	if len(e.Runs) > 0 || e.IsError || !launches || details.Get("mode").Str == "management" {
		return nil
	}
	id := launchID(details)
	if id == "" && details.Get("results").IsArray() { // a refusal: the list of what ran is empty
		return nil
	}
	return &id
}

func launchID(details gjson.Result) string {
	return cmp.Or(details.Get("batchId").Str, details.Get("asyncId").Str, details.Get("runId").Str)
}

// taskStart is enough of a task to tell it from others.
func taskStart(task string) string {
	const enough = 200
	task = strings.TrimSpace(task)
	return strings.Clone(task[:min(len(task), enough)])
}

// agentMessages reads from a run's messages its calls, whether they are all that
// it made, and the model that answered: of several, the one with the most tokens.
func (d *Decoder) agentMessages(run *record.AgentRun, messages, turns gjson.Result) {
	var calls []record.AgentCall
	tokens := make(map[string]int64)
	var replies int64
	var scriptCut bool
	byID := make(map[string]int)
	for _, message := range objects(messages) {
		switch record.Role(message.Get("role").Str) {
		case record.Assistant:
			replies++
			d.noteAnswer(run, message, tokens)
			for _, block := range objects(message.Get("content")) {
				if block.Get("type").Str == "toolCall" {
					byID[block.Get("id").Str] = len(calls)
					calls = append(calls, agentCall(block))
				}
			}
		case record.ToolResult:
			said, scripted := MCPResult(message.Get("toolName").Str, []byte(message.Get("details").Raw))
			if i, asked := byID[message.Get("toolCallId").Str]; asked {
				calls[i].MCP = said.Merge(calls[i].MCP)
				calls[i].Succeeded = !message.Get("isError").Bool() && (said == nil || said.Error == "")
			}
			if scripted != nil {
				for _, n := range scripted.Calls {
					calls = append(calls, record.AgentCall{Tool: n.Tool, MCP: n.MCP, Succeeded: n.Status == record.CallOK})
				}
			}
			nested := message.Get("nestedCalls")
			scriptCut = scriptCut || nested.Exists() && !nested.Get("complete").Bool()
			for _, n := range objects(nested.Get("calls")) {
				call := agentCall(n)
				call.Succeeded = n.Get("status").Str == string(record.CallOK)
				calls = append(calls, call)
			}
		}
	}
	neverReplied := turns.Raw == "0" && messages.IsArray()
	run.Calls, run.CallsListed = calls, neverReplied || replies > 0 && replies >= turns.Int() && !scriptCut
}

// AnsweringModel is the provider/model that a run's messages show to have answered, or empty.
func AnsweringModel(messages gjson.Result) string {
	var run record.AgentRun
	new(Decoder).agentMessages(&run, messages, gjson.Result{})
	return run.Model
}

// noteAnswer adds a reply to the tokens of its model, and makes that the run's if it now has the most.
func (d *Decoder) noteAnswer(run *record.AgentRun, reply gjson.Result, tokens map[string]int64) {
	f := fields(reply)
	id, u := cmp.Or(f["responseModel"].Str, f["model"].Str), d.usageOf(f["usage"])
	if id == "" || u == nil || u.Tokens() == 0 {
		return
	}
	model := d.modelKey([]byte(f["provider"].Str), []byte(id))
	if tokens[model] += u.Tokens(); !run.Answered || tokens[model] > tokens[run.Model] {
		run.Model, run.Answered = model, true
	}
}

func agentCall(v gjson.Result) record.AgentCall {
	call := record.AgentCall{Tool: v.Get("name").Str}
	if r := adapterArguments(call.Tool, []byte(v.Get("arguments").Raw)); r.Proxied() {
		call.MCP = r
	}
	return call
}
