package redact

import (
	"slices"
	"strings"
	"sync"
)

// formatWords are the keys, roles, types and built-in tools of Pi's formats.
const formatWords = `type role timestamp parentId parentSession version session message messages content text user
assistant system custom toolResult toolCall toolCallId toolName isError arguments name provider model modelId responseModel
stopReason stop length toolUse error aborted errorMessage usage input output reasoning cacheRead cacheWrite cacheWrite1h
totalTokens cost total durationMs thinking thinkingLevel thinking_level_change model_change compaction summary
firstKeptEntryId firstKeptEntryIndex tokensBefore branch_summary context_edit custom_message customType session_info
bashExecution targetId description parameters sections nestedCalls command exitCode cancelled truncated excludeFromContext
details data results tasks completions metrics usageReceipt snapshot tools index status label image
tool toolUses toolCalls call calls caller mode server agent turns category source tool_execution_start tool_execution_end
read bash edit write grep find ` + Mask

var formatWordSet = sync.OnceValue(func() map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(formatWords) {
		set[word] = true
	}
	return set
})

// Structural reports whether key holds an id, a time or one of a fixed set of words.
func Structural(key string) bool {
	switch key {
	case "id", "type", "role", "timestamp", "api", "stopReason", "thinkingLevel", "mimeType", "kind":
		return true
	}
	return key != "modelId" && (strings.HasSuffix(key, "Id") || strings.HasSuffix(key, "Ids"))
}

// couldBeStructure reports whether a literal could be all or part of a key, an id or a time.
func couldBeStructure(v string) bool {
	const shortestKey = 16
	uuid := len(v) == 36 && identifier(v)
	time := strings.Trim(v, "0123456789-:.TZ") == ""
	return len(v) < shortestKey || wordLike(v) || uuid || callID(v) || time || formatWordSet()[v]
}

func callID(v string) bool { return strings.HasPrefix(v, "toolu_") || strings.HasPrefix(v, "call_") }

// ForStructure returns r without the literals that could be part of a key, an
// id or a time. It is for those, and for text that is known to hold them.
func (r *Redactor) ForStructure() *Redactor {
	if r == nil || r.literals == nil {
		return r
	}
	sparing := *r
	sparing.literals = r.literals.beyondStructure()
	return &sparing
}

// sparingStructure drops the literals that lie in the structure of doc, if it
// is an entry, an event or a message. spans are in order.
func sparingStructure(doc string, spans []span) []span {
	atRisk := func(sp span) bool { return sp.Kind == Literal && couldBeStructure(doc[sp.Start:sp.End]) }
	if !slices.ContainsFunc(spans, atRisk) {
		return spans
	}
	parts := structureOf(doc)
	return slices.DeleteFunc(spans, func(sp span) bool {
		for len(parts) > 0 && parts[0].End < sp.End {
			parts = parts[1:]
		}
		return len(parts) > 0 && parts[0].Start <= sp.Start && atRisk(sp)
	})
}

// structureOf lists, in order, the keys of valid JSON and the strings under
// Structural ones, outside what a tool or an extension is free to fill, and
// the ids of calls anywhere. A document that has no type or role of its own has none.
func structureOf(doc string) []Match {
	type container struct {
		free bool
		key  string // of the member being read; an array has that of its holder
	}
	var parts []Match
	stack, typed := []container{{}}, false
	for i := 0; i < len(doc); i++ {
		top := &stack[len(stack)-1]
		switch doc[i] {
		case '{', '[':
			free := slices.Contains([]string{"arguments", "args", "input", "sections", "structuredContent", "parameters", "details", "data"}, top.key)
			stack = append(stack, container{free: top.free || free, key: top.key})
		case '}', ']':
			stack = stack[:max(1, len(stack)-1)]
		case '"':
			start := i + 1
			i = stringEnd(doc, i)
			isKey := at(doc, skip(doc, i+1, isSpace)) == ':'
			if isKey {
				top.key = doc[start:i]
				typed = typed || len(stack) == 2 && (top.key == "type" || top.key == "role")
			}
			namesCall := Structural(top.key) && callID(doc[start:i])
			if namesCall || !top.free && (isKey || Structural(top.key)) {
				parts = append(parts, Match{Start: start, End: i})
			}
		}
	}
	if !typed {
		return nil
	}
	return parts
}
