package analyze

import "piscope/internal/record"

// originOf reports false for an entry that puts no message in Pi's context.
func originOf(e *record.Entry) (origin, bool) {
	switch {
	case e.Role == record.User:
		return origin{kind: UserText}, true
	case e.Role == record.Assistant:
		return origin{kind: ReplyText}, true
	case e.Role == record.ToolResult:
		return origin{ToolOutput, e.Tool}, true
	case e.Role == record.UserBash:
		return origin{kind: UserCommand}, !e.Omit
	case e.Role == record.Extension, e.Kind == record.CustomMessage:
		return origin{ExtensionText, e.Subtype}, true
	case e.Kind == record.Compaction, e.Kind == record.BranchSummary:
		return origin{kind: Summary}, blocksUnits(e.Blocks) > 0 || e.Kind == record.Compaction
	}
	return origin{}, false
}

// Sent reports whether Pi sends an entry of its context to the model. It keeps a
// reply that failed, and counts it in its own estimate, but never sends it again.
func Sent(e *record.Entry) bool { return !e.Failed() }

// An Audience is the only model that Pi sends a block to, or Everyone.
type Audience string

// Everyone is the audience of all content but thinking.
const Everyone Audience = ""

// AudienceOf is that of one kind of content in a message by a model.
func AudienceOf(kind ItemKind, author string) Audience {
	if kind == Thinking {
		return Audience(author)
	}
	return Everyone
}

// Includes reports whether the content goes to a model.
func (a Audience) Includes(model string) bool { return a == Everyone || a == Audience(model) }
