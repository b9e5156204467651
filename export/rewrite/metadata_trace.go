package rewrite

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"piscope/internal/decode"
)

// This file is the allow-list for the events of traces.

func (m *sieve) streamEvent(o members) {
	if o["type"].Str == "session" {
		m.entry(o)
	} else {
		m.piEvent(o)
	}
}

func (m *sieve) loopEvent(o members) {
	m.ids(o, "id timestamp category type deltaType")
	m.child(o, "origin", func(o members) { m.ids(o, "workspaceId tabId paneId") })
	m.children(o, "events", m.loopEvent)
	m.key("payload") // even an empty one, since it marks the format
	m.object(o["payload"], func(payload members) {
		if o["type"].Str != "" { // the event's own type wins, as it does when read
			payload["type"] = o["type"]
		}
		m.piEvent(payload)
	})
}

func (m *sieve) piEvent(o members) {
	if isText(o["type"]) {
		m.ids(o, "type")
	}
	m.ids(o, "toolCallId parentToolCallId toolName")
	m.figures(o, "timestamp turnIndex isError durationMs status attempt maxAttempts delayMs success aborted willRetry")
	m.child(o, "assistantMessageEvent", func(o members) { m.ids(o, "type") })
	switch o["type"].Str {
	case "message_end":
		m.messageAt(o, "message")
		return
	case "entry_appended":
		m.child(o, "entry", m.entry)
	case "compaction_end":
		m.child(o, "result", m.summary)
	case "model_select":
		m.child(o, "model", func(o members) {
			m.names(o, "provider id")
			m.figures(o, "contextWindow")
		})
	case "before_agent_start":
		if units := decode.TextUnits([]byte(o["systemPrompt"].Raw)); units > 0 { // blanks keep its size
			m.putString("systemPrompt", strings.Repeat(" ", units))
		}
	}
	m.child(o, "message", func(o members) { m.ids(o, "role") })
}

// debugLine reads one line of a debug export.
func (m *sieve) debugLine(o members) {
	m.ids(o, "type tool exportedAt")
	m.child(o, "event", m.debugEvent)
	m.debugEvent(o) // the Markdown variant lists events bare
	m.debugSummary(o, "session", m.debugSession)
	m.debugSummary(o, "metrics", m.debugMetrics)
	m.debugSummary(o, "mcp", func(o members) {
		m.figuresIn(o, "inventory", "total hiddenCount unknownExposureCount declaredCount declaredUnknownCount activeKnown callableCount callableUnknownCount")
		m.figuresIn(o, "calls", "calls errors maxConcurrent unpaired")
	})
	m.debugSummary(o, "resources", m.debugResources)
	m.debugSummary(o, "context", m.debugContext)
	m.debugResources(o)
	m.debugContext(o)
}

func (m *sieve) figuresIn(o members, key, keys string) {
	m.child(o, key, func(o members) { m.figures(o, keys) })
}

func (m *sieve) debugSummary(line members, key string, rule func(members)) {
	m.child(line, key, func(o members) {
		m.emptied(o, "unavailable")
		rule(o)
	})
}

func (m *sieve) debugEvent(o members) {
	m.figures(o, "seq wallTime runId turnIndex durationMs")
	m.ids(o, "kind name toolCallId")
	m.child(o, "data", func(o members) {
		m.ids(o, "role parentToolCallId toolName")
		m.figures(o, "isError status")
	})
}

func (m *sieve) debugSession(o members) {
	m.child(o, "assistantUsage", m.usage)
	m.child(o, "cacheWarmUsage", func(o members) { m.child(o, "usage", m.usage) })
	m.figuresIn(o, "toolResults", "errors")
	m.child(o, "messages", func(o members) {
		m.figures(o, "total")
		m.figuresIn(o, "byRole", "system user assistant toolResult bashExecution custom branchSummary compactionSummary")
	})
}

func (m *sieve) debugMetrics(o members) {
	m.figures(o, "traceEnabled internalErrors")
	m.figuresIn(o, "events", "recorded dropped")
	m.figuresIn(o, "compaction", "failed")
	m.child(o, "provider", func(o members) {
		m.child(o, "responsesByStatus", func(o members) {
			for _, status := range slices.Sorted(maps.Keys(o)) {
				if _, err := strconv.Atoi(status); err == nil && len(status) <= 3 {
					m.figures(o, status)
				}
			}
		})
	})
}

func (m *sieve) debugResources(o members) {
	m.child(o, "tools", func(o members) {
		m.figures(o, "allCount activeCount")
		m.children(o, "rows", func(o members) {
			m.ids(o, "name")
			m.figures(o, "active")
		})
	})
	m.figuresIn(o, "commands", "total")
	m.figuresIn(o, "skills", "available total")
}

func (m *sieve) debugContext(o members) {
	m.child(o, "projection", func(o members) {
		m.ids(o, "thinkingLevel")
		m.figures(o, "messages approximateBytes")
		m.child(o, "model", func(o members) { m.names(o, "provider modelId") })
	})
}
