package branch

import (
	"piscope/analyze"
	"piscope/internal/record"
)

// OriginOf reports false for an entry that puts no message in Pi's context.
func OriginOf(e *record.Entry) (analyze.Origin, bool) {
	switch {
	case e.Role == record.User:
		return analyze.Origin{Kind: analyze.UserText}, true
	case e.Role == record.Assistant:
		return analyze.Origin{Kind: analyze.ReplyText}, true
	case e.Role == record.ToolResult:
		return analyze.Origin{Kind: analyze.ToolOutput, Name: e.Tool}, true
	case e.Role == record.UserBash:
		return analyze.Origin{Kind: analyze.UserCommand}, !e.Omit
	case e.Role == record.Extension, e.Kind == record.CustomMessage:
		return analyze.Origin{Kind: analyze.ExtensionText, Name: e.Subtype}, true
	case e.Kind == record.Compaction, e.Kind == record.BranchSummary:
		return analyze.Origin{Kind: analyze.Summary}, analyze.BlocksUnits(e.Blocks) > 0 || e.Kind == record.Compaction
	}
	return analyze.Origin{}, false
}

// Sent reports whether Pi sends an entry of its context to the model. It keeps a
// reply that failed, and counts it in its own estimate, but never sends it again.
func Sent(e *record.Entry) bool { return !e.Failed() }

// An Audience is the only model that Pi sends a block to, or Everyone.
type Audience string

// Everyone is the audience of all content but thinking.
const Everyone Audience = ""

// AudienceOf is that of one kind of content in a message by a model.
func AudienceOf(kind analyze.ItemKind, author string) Audience {
	if kind == analyze.Thinking {
		return Audience(author)
	}
	return Everyone
}

// Includes reports whether the content goes to a model.
func (a Audience) Includes(model string) bool { return a == Everyone || a == Audience(model) }
