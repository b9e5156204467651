package sessiontest

import (
	"cmp"
	"encoding/json"
)

// Summary is the content of a compaction or a branch summary.
type Summary struct {
	Text     string
	Details  any
	Usage    *Usage // nil: the simulated provider bills it, uncached
	NoUsage  bool   // leave usage out, as older releases do
	FromHook bool   // an extension added the compaction at the end of a turn
}

// Model appends a model change. Later replies come from m.
func (s *Session) Model(m Model) string {
	s.model = m
	return s.add("model_change", Object("provider", m.Provider, "modelId", m.ID), entry{})
}

// Thinking appends a change of thinking level.
func (s *Session) Thinking(level string) string {
	if s.v1 == nil {
		s.thinking = level
	}
	return s.add("thinking_level_change", Object("thinkingLevel", level), entry{})
}

// Name names the session. An empty name clears it.
func (s *Session) Name(name string) string {
	return s.add("session_info", Object("name", name), entry{})
}

// Label labels an entry.
func (s *Session) Label(target, label string) string {
	return s.add("label", Object("targetId", target, "label", label), entry{})
}

// Custom appends extension state, which the model never sees.
func (s *Session) Custom(customType string, data any) string {
	return s.add("custom", Object("customType", customType, "data", data), entry{})
}

// CustomMessage appends an extension's message to the model.
func (s *Session) CustomMessage(customType, text string) string {
	return s.add("custom_message", Object("customType", customType, "content", text, "display", true), entry{chars: len(text)})
}

// Usage appends spend of the current model that belongs to no message.
func (s *Session) Usage(kind string, u *Usage) string {
	return s.add("usage", Object("kind", kind, "provider", s.model.Provider, "model", s.model.ID, "usage", u), entry{})
}

// Warm appends a cache_warm entry that renews the simulated cache.
func (s *Session) Warm() string { return s.Usage("cache_warm", s.request(1)) }

// Edit appends a context edit that gives target new text, or with "" drops it.
func (s *Session) Edit(target, text string) string {
	var replacement json.RawMessage
	if text != "" {
		replacement = Object("content", []json.RawMessage{textBlock(text)})
	}
	body := Object("targetId", s.find(target).id, "replacement", replacement)
	return s.add("context_edit", body, entry{edits: target, chars: len(text)})
}

// Compact appends a compaction that keeps the entries from firstKept on, or
// with "" none. It carries the current prompt and tools, if any were recorded.
func (s *Session) Compact(firstKept string, sum Summary) string {
	s.find(firstKept)
	id := s.newID(8)
	firstKept = cmp.Or(firstKept, id)
	before := total(s.prompt())
	var system *systemMessage
	if cur := s.leaf.promptInForce(); cur.Content != "" || len(cur.Sections)+len(cur.Tools) > 0 {
		system = s.systemMessage(cur)
	}
	return s.add("compaction", struct {
		Summary       string         `json:"summary"`
		FirstKept     string         `json:"firstKeptEntryId"`
		TokensBefore  int            `json:"tokensBefore"`
		Details       any            `json:"details,omitempty"`
		Usage         *Usage         `json:"usage,omitempty"`
		FromHook      bool           `json:"fromHook"`
		SystemMessage *systemMessage `json:"systemMessage,omitempty"`
	}{sum.Text, firstKept, before, sum.Details, s.summaryUsage(sum, before), sum.FromHook, system},
		entry{id: id, firstKept: firstKept, chars: len(sum.Text)})
}

// BranchSummary leaves the current branch for the entry to, and appends there a
// summary of what was left behind.
func (s *Session) BranchSummary(to string, sum Summary) string {
	from, before := s.Leaf(), total(s.prompt())
	s.BranchTo(to)
	left := max(before-total(s.prompt()), 0)
	return s.add("branch_summary", struct {
		FromID   string `json:"fromId"`
		Summary  string `json:"summary"`
		Details  any    `json:"details,omitempty"`
		Usage    *Usage `json:"usage,omitempty"`
		FromHook bool   `json:"fromHook"`
	}{from, sum.Text, sum.Details, s.summaryUsage(sum, left), false}, entry{chars: len(sum.Text)})
}

func (s *Session) summaryUsage(sum Summary, inputTokens int) *Usage {
	if sum.Usage != nil || sum.NoUsage {
		return sum.Usage
	}
	return s.model.Price(inputTokens, tokens(len(sum.Text)), 0, 0)
}
