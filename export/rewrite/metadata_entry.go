package rewrite

import (
	"maps"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"piscope/internal/decode"
	"piscope/internal/record"
)

// This file is the allow-list for Pi's own entries.

func (m *sieve) entry(o members) {
	m.ids(o, "type id parentId timestamp")
	switch record.Kind(o["type"].Str) {
	case "session":
		m.header(o)
	case record.Message:
		m.messageAt(o, "message")
		m.child(o, "evictedContent", m.evicted)
	case record.ModelChange:
		m.names(o, "provider model modelId")
	case record.ThinkingChange:
		m.ids(o, "thinkingLevel")
	case record.UsageEntry:
		m.ids(o, "kind")
		m.names(o, "provider model modelId")
		m.child(o, "usage", m.usage)
	case record.Compaction, record.BranchSummary:
		m.summary(o)
	case record.ContextEdit:
		m.ids(o, "targetId")
		m.figures(o, "replacement")
		m.child(o, "replacement", m.content)
	case record.CustomMessage:
		m.ids(o, "customType attribution")
		m.figures(o, "display")
		m.content(o)
		m.slashResult(o)
	case record.SessionInfo:
		m.agentName(o)
	case record.Custom:
		m.ids(o, "customType")
		m.extensionData(o)
	case record.Label:
		m.ids(o, "targetId")
	default:
		m.descendant(o)
	}
	m.child(o, record.ShareKey, m.share)
}

func (m *sieve) header(o members) {
	m.figures(o, "version")
	m.stringsBy(o, "cwd", workspaceAlias)
	m.files(o, "parentSession branchedFrom")
	m.names(o, "provider modelId")
	m.ids(o, "thinkingLevel")
}

// workspaceAlias lets sessions still group by workspace without naming it.
func workspaceAlias(cwd string) string {
	const prefix = "/workspace-"
	rest, aliased := strings.CutPrefix(cwd, prefix+"x")
	isDigest := len(rest) == 16 && strings.Trim(rest, "0123456789abcdef") == ""
	if cwd == "" || aliased && isDigest {
		return cwd
	}
	return prefix + digest(record.SlashPath(cwd))
}

func (m *sieve) summary(o members) {
	if m.w.hollowing != "" {
		m.hollowSummary(o)
	} else {
		m.sized(o, "summary")
	}
	m.ids(o, "firstKeptEntryId fromId")
	m.figures(o, "firstKeptEntryIndex tokensBefore fromHook")
	m.child(o, "usage", m.usage)
	if system := o["systemMessage"]; system.IsObject() && m.w.hollowing != "" { // later requests depend on it
		m.put("systemMessage", system.Raw)
	} else {
		m.messageAt(o, "systemMessage")
	}
}

func (m *sieve) usage(o members) {
	m.figures(o, "input output cacheRead cacheWrite cacheWrite1h reasoning totalTokens turns cost")
	m.figuresIn(o, "orchestration", "input output cacheRead cacheWrite")
	m.child(o, "cttl", func(o members) { m.figures(o, "ephemeral5m ephemeral1h") })
	m.child(o, "cost", func(o members) { m.figures(o, "input output cacheRead cacheWrite total") })
}

func (m *sieve) messageAt(parent members, key string) {
	m.child(parent, key, func(o members) {
		m.ids(o, "role timestamp")
		if key == "systemMessage" || o["role"].Str == string(record.System) {
			m.prompt(decode.Prompt([]byte(parent[key].Raw)))
		} else {
			m.message(o)
		}
	})
}

func (m *sieve) message(o members) {
	m.content(o)
	m.figures(o, "durationMs duration")
	switch record.Role(o["role"].Str) {
	case record.Assistant:
		m.names(o, "api provider model responseModel")
		m.ids(o, "stopReason thinkingLevel")
		if m.w.hollowing != "" { // a copy that keeps its text is told by it
			m.ids(o, "responseId")
		}
		m.child(o, "usage", m.usage)
	case record.ToolResult:
		m.ids(o, "toolCallId toolName")
		m.figures(o, "isError")
		m.child(o, "usage", m.usage)
		m.child(o, "nestedCalls", m.nestedCalls)
		m.details(o)
	case record.UserBash:
		m.sized(o, "command output")
		m.figures(o, "exitCode cancelled truncated excludeFromContext")
	case record.Extension, "hookMessage":
		m.ids(o, "customType attribution")
		m.figures(o, "display")
		m.slashResult(o)
	}
}

// content turns a plain string into one block, which has room for its size.
func (m *sieve) content(o members) {
	if text := o["content"]; isText(text) {
		m.put("content", `[{"type":"text"`)
		m.sized(members{"text": text}, "text")
		m.out = append(m.out, "}]"...)
	}
	m.children(o, "content", m.block)
}

func (m *sieve) block(o members) {
	m.ids(o, "type")
	switch kind := o["type"].Str; kind {
	case "text", "thinking":
		m.sized(o, kind)
	case "image":
		m.emptied(o, "data")
		m.ids(o, "mimeType")
	case "toolCall":
		m.ids(o, "id name")
		m.arguments(o)
		m.size(o, "arguments", decode.JSONUnits)
	}
}

// arguments keeps nothing but what says where a call to the MCP proxy went.
func (m *sieve) arguments(call members) {
	m.child(call, "arguments", func(o members) {
		if call["name"].Str != record.ProxyTool {
			return
		}
		m.stringsBy(textsOnly(o), "server connect tool", m.name)
		for _, mode := range []string{"action", "describe", "search"} {
			if o[mode].Str != "" {
				m.putString(mode, "-")
			}
		}
	})
}

func textsOnly(o members) members {
	texts := maps.Clone(o)
	maps.DeleteFunc(texts, func(_ string, v gjson.Result) bool { return !isText(v) })
	return texts
}

func (m *sieve) nestedCalls(o members) {
	m.figures(o, "complete")
	m.children(o, "calls", func(o members) {
		m.ids(o, "id name status")
		m.figures(o, "durationMs")
		m.arguments(o)
	})
}

// prompt writes a system message with the names of its sections and tools, and their sizes.
func (m *sieve) prompt(p *record.PromptChange) {
	m.put("content", `""`)
	if len(p.Sections) > 0 {
		m.key("sections")
		m.braces(func() {
			for _, s := range p.Sections {
				if s.Deleted {
					m.put(m.id(s.Name), "null")
				} else {
					m.put(m.id(s.Name), `""`)
				}
			}
		})
	}
	declare := func(name string) {
		m.braces(func() {
			m.putString("name", m.id(name))
			m.put("description", `""`)
			m.put("parameters", "{}")
		})
	}
	if len(p.ToolsAdded) > 0 {
		putList(m, "toolsAdded", p.ToolsAdded, func(t record.ToolDecl) { declare(t.Name) })
	}
	if len(p.ToolsRemoved) > 0 {
		putList(m, "toolsRemoved", p.ToolsRemoved, declare)
	}
	m.key(decode.SizePrefix + "prompt")
	m.braces(func() { m.promptSizes(p) })
}

func (m *sieve) promptSizes(p *record.PromptChange) {
	m.putInt("units", p.Units)
	m.putInt("content", record.Units(p.Content))
	if len(p.ProxiedServers) > 0 {
		putList(m, "proxiedServers", p.ProxiedServers, func(name string) { m.quote(m.name(name)) })
	}
	putList(m, "sections", p.Sections, func(s record.Section) {
		m.braces(func() {
			m.putInt("units", s.Units)
			if s.ServerUnits > 0 {
				m.putInt("serverUnits", s.ServerUnits)
			}
			putList(m, "servers", s.Servers, func(name string) { m.quote(m.id(name)) })
			putList(m, "parts", s.Parts, func(part record.SectionPart) {
				m.out = strconv.AppendInt(m.out, int64(record.Units(part.Text)), 10)
			})
		})
	})
	putList(m, "tools", p.ToolsAdded, func(t record.ToolDecl) {
		m.braces(func() {
			m.putInt("units", t.Units)
			m.putInt("stored", t.StoredUnits)
			if t.Server != "" {
				m.putString("server", m.name(t.Server))
				m.put("wrapper", strconv.FormatBool(t.Wrapper))
			}
		})
	})
}
