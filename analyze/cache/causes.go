package cache

import (
	"slices"

	"piscope/analyze"
	"piscope/analyze/branch"
	"piscope/analyze/work"
	"piscope/internal/record"
)

// explain names what differs between the request that missed and the one before,
// and blames those differences that can lose this model's cache.
func (m *Miss) explain(before, now *request, e *work.Step, use *modelUse) {
	blame := func(cause Cause, applies bool) {
		if applies {
			m.Causes = append(m.Causes, cause)
		}
	}
	if before.time != 0 && now.time != 0 {
		m.IdleMs = new(max(0, now.time-before.time))
	}
	life := use.Caching.Lifetime(false).Milliseconds()
	if before.long {
		life = max(life, longCacheLife)
	}
	// A cache that has expired cannot give most of the conversation.
	alive := e.Usage.CacheRead > max(use.opening, before.sent/2)
	m.Models = switched(before.model, now.model)
	m.Thinking = switched(before.thinking, now.thinking)
	// A prompt that is recorded for the first time may have been the same before.
	if before.prompt != now.prompt && before.prompt != nil && now.prompt != nil {
		d := branch.DiffPrompts(e.Cursor.Compare(before.prompt, now.prompt))
		m.Sections, m.Tools = ifChanged(d.Sections), ifChanged(d.Tools)
	}
	keeps := use.Caching.Keeps
	toolsLose := m.Tools != nil && !keeps.Tools && (!keeps.AddedTools || len(m.Tools.Changed)+len(m.Tools.Removed) > 0)
	if m.Tools == nil && len(before.activated) > 0 { // a descendant sends the whole list anew
		m.Tools, toolsLose = &branch.NameChanges{Added: before.activated}, true
	}
	blame(CauseIdle, analyze.OrZero(m.IdleMs) > life && !alive)
	blame(CauseModel, m.Models != nil)
	blame(CauseThinking, m.Thinking != nil && (!keeps.Thinking || m.Thinking.From == "off" || m.Thinking.To == "off"))
	blame(CausePrompt, !keeps.Prompt && m.promptChangedItself())
	blame(CauseTools, toolsLose)
	blame(CauseEdit, e.Past.Edited || e.Pruned > 0)
	blame(CauseBranch, e.Past.Request.Index != before.index)
	blame(CauseUnknown, len(m.Causes) == 0)
}

// promptChangedItself reports whether a section changed that no change of model or tools accounts for.
func (m *Miss) promptChangedItself() bool {
	return m.Sections != nil && slices.ContainsFunc(m.Sections.All(), func(name string) bool { return !m.rewrote(name) })
}

// rewrote reports whether Pi writes the section from the model or tools, and those changed.
func (m *Miss) rewrote(section string) bool {
	switch section {
	case "model":
		return m.Models != nil
	case "tools", "rules", record.Codemode, record.ServersSection:
		return m.Tools != nil
	case "skills": // names the tool that reads a skill, and is left out without one
		isReader := func(tool string) bool {
			return record.ActionOf(tool) == record.Read || record.ActionOf(tool) == record.Shell
		}
		return m.Tools != nil && slices.ContainsFunc(slices.Concat(m.Tools.Added, m.Tools.Removed), isReader)
	}
	return false
}

func switched(from, to string) *Switch {
	if from == "" || to == "" || from == to {
		return nil
	}
	return &Switch{from, to}
}

func ifChanged(c branch.NameChanges) *branch.NameChanges {
	if len(c.All()) == 0 {
		return nil
	}
	return &c
}
