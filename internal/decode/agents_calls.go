package decode

import (
	"cmp"

	"github.com/tidwall/gjson"

	"piscope/internal/record"
)

// launchOf gives a result's Launch, once its runs are read.
func launchOf(e *Entry, raw []byte) *string {
	details := gjson.ParseBytes(raw)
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

// agentCalls reads the calls among a run's messages, and whether they are all that it made.
func agentCalls(result gjson.Result) (calls []record.AgentCall, listed bool) {
	var replies int64
	var scriptCut bool
	byID := make(map[string]int)
	for _, message := range objects(result.Get("messages")) {
		switch record.Role(message.Get("role").Str) {
		case record.Assistant:
			replies++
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
	turns := result.Get("usage.turns")
	neverReplied := turns.Raw == "0" && result.Get("messages").IsArray()
	return calls, neverReplied || replies > 0 && replies >= turns.Int() && !scriptCut
}

func agentCall(v gjson.Result) record.AgentCall {
	call := record.AgentCall{Tool: v.Get("name").Str}
	if r := adapterArguments(call.Tool, []byte(v.Get("arguments").Raw)); r.Proxied() {
		call.MCP = r
	}
	return call
}
