package rewrite

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"piscope/internal/decode"
	"piscope/internal/record"
)

// This file is the allow-list for what extensions store: the spend and identity
// of sub-agents, and the servers behind MCP calls.

// someAgent replaces a type of sub-agent. A user chose its name, but readers tell a run by it.
const someAgent = "agent"

func (m *sieve) details(result members) {
	switch tool := result["toolName"].Str; {
	case tool == "agent_run", tool == "agent_result", tool == "review_run":
		m.child(result, "details", m.supiBatch)
	case tool == "subagent", tool == "subagent_wait", tool == "bg_wait", decode.ListsAgents(result["details"]):
		m.child(result, "details", m.subagents)
	case decode.IsPooledAgent(result["details"]):
		m.child(result, "details", func(o members) {
			m.ids(o, "agentId status")
			m.putString("subagentType", someAgent)
		})
	case tool == decode.DescendantToolSearch:
		m.child(result, "details", func(o members) { m.idList(o, "activated_tools") })
	case tool == "tool_search":
		m.child(result, "details", func(o members) { m.idList(o, "loaded") })
	case record.IsMCP(tool), tool == record.ProxyTool, strings.Contains(tool, "_mcp_resource"):
		m.child(result, "details", m.mcpResult)
	default:
		if said, scripted := decode.MCPResult(tool, []byte(result["details"].Raw)); said != nil || scripted != nil {
			m.child(result, "details", m.mcpResult)
		}
	}
}

func (m *sieve) mcpResult(o members) {
	m.names(textsOnly(o), "server tool canonicalTool serverName mcpToolName")
	m.ids(o, "mode")
	m.figures(o, "isError")
	if o["resourceUri"].Str != "" {
		m.putString("resourceUri", "-")
	}
	m.child(o, "xdev", func(o members) {
		m.names(o, "tool")
		m.child(o, "inner", m.mcpResult)
	})
	if calls := itemsOf(o["calls"], func(v gjson.Result) bool { return v.Get("operation").Str == "call" }); len(calls) > 0 {
		putList(m, "calls", calls, func(v gjson.Result) {
			m.object(v, func(o members) {
				m.ids(o, "operation")
				m.names(o, "path")
				m.figures(o, "ok durationMs")
				m.mcpFailure(o)
			})
		})
	}
	m.mcpFailure(o)
}

func (m *sieve) mcpFailure(o members) {
	if failure := o["error"]; failure.Type != gjson.Null && failure.Type != gjson.False {
		m.putString("error", m.code(failure.Str))
	}
}

// code keeps a failure's code, such as not_connected, but never its message.
func (m *sieve) code(s string) string {
	if s == "" || len(s) > 40 || strings.ContainsFunc(s, func(r rune) bool { return !unicode.IsLower(r) && r != '_' }) {
		return "error"
	}
	return m.name(s)
}

func (m *sieve) supiBatch(o members) {
	task := func(o members) {
		m.ids(o, "taskId status failureCode")
		m.names(o, "modelId")
		m.child(o, "usage", m.usage)
	}
	m.ids(o, "batchId")
	m.child(o, "usageReceipt", func(o members) { m.idList(o, "taskIds") })
	m.children(o, "tasks", task)
	m.children(o, "results", task)
}

func (m *sieve) subagents(o members) {
	m.ids(o, "runId asyncId")
	m.child(o, "usage", m.usage)
	m.children(o, "completions", m.subagents)
	m.children(o, "results", func(o members) {
		m.stringsBy(o, "id", m.task)
		m.ids(o, "runId status stopReason")
		m.stringsBy(o, "agent", func(string) string { return someAgent })
		m.figures(o, "index exitCode aborted")
		if model := decode.AnsweringModel(o["messages"]); model != "" { // the replies that tell it are dropped
			m.putString("model", m.name(model))
		} else {
			m.names(o, "model resolvedModel")
		}
		m.files(o, "sessionFile")
		m.child(o, "usage", m.usage)
		// A run's own sub-agents are recorded only among its messages.
		delegations := itemsOf(o["messages"], func(v gjson.Result) bool {
			return v.Get("toolName").Str == "subagent" || decode.ListsAgents(v.Get("details"))
		})
		if len(delegations) > 0 {
			putList(m, "messages", delegations, func(v gjson.Result) {
				m.object(v, func(o members) {
					m.ids(o, "role toolName")
					m.details(o)
				})
			})
		}
	})
}

func (m *sieve) slashResult(message members) {
	if message["customType"].Str == decode.SlashResult {
		m.child(message, "details", func(o members) {
			m.ids(o, "requestId")
			m.child(o, "result", func(o members) { m.child(o, "details", m.subagents) })
		})
	}
}

// agentName keeps of a session's name only the tag that ties a sub-agent to its parent's result.
func (m *sieve) agentName(entry members) {
	if _, tag := record.SplitAgentName(entry["name"].Str); tag != "" {
		m.putString("name", someAgent+"#"+tag)
	}
}

func (m *sieve) extensionData(entry members) {
	switch entry["customType"].Str {
	case "context-usage":
		m.child(entry, "data", func(o members) {
			m.child(o, "snapshot", func(o members) {
				m.figures(o, "contextWindow")
				m.child(o, "model", func(o members) { m.names(o, "id") })
			})
		})
	case "context-prune-stats":
		m.child(entry, "data", func(o members) { m.figures(o, "totalInputTokens totalOutputTokens totalCost") })
	case "supi-status":
		m.child(entry, "data", func(o members) {
			m.child(o, "tools", func(o members) {
				m.idList(o, "registered")
				m.idList(o, "active")
			})
		})
	case "supi-debug-event":
		m.child(entry, "data", func(o members) { m.supiEvent(o, entry["id"].Str) })
	}
}

// keyDigest is a whole hash, since a short one under a name that ends in "Key"
// looks like a secret.
func keyDigest(s string) string {
	sum := sha256.Sum256([]byte(s))
	return hex.EncodeToString(sum[:])
}

func (m *sieve) supiEvent(event members, entryID string) {
	m.figures(event, "id timestamp")
	m.ids(event, "source level category operationId")
	m.emptied(event, "message")
	if event["category"].Str != "agent-run-retrospective" {
		return
	}
	m.child(event, "data", func(o members) {
		if key := o["runKey"].Str; key == "" { // its text was part of its identity
			m.putString("runKey", keyDigest(strings.Join([]string{event["timestamp"].Raw, o["status"].Str, o["text"].Str, entryID}, "\x00")))
		} else if len(key) > maxName || strings.ContainsFunc(key, unicode.IsSpace) {
			m.putString("runKey", keyDigest(m.w.Text(key)))
		} else {
			m.ids(o, "runKey")
		}
		m.ids(o, "status caller batchId taskId conversationId")
		if !isText(o["text"]) { // any other type makes the record invalid, and it has to stay so
			m.emptied(o, "text")
		}
		m.child(o, "usage", m.usage)
		m.child(o, "metrics", func(o members) { m.child(o, "usage", m.usage) })
	})
}
