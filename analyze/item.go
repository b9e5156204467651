package analyze

import (
	"strings"

	"piscope/internal/record"
	"piscope/internal/redact"
)

// An ItemKind is a kind of content that takes up room in the context.
type ItemKind string

// The kinds of content in messages.
const (
	UserText      ItemKind = "user"
	ReplyText     ItemKind = "reply"
	Thinking      ItemKind = "thinking"
	CallArguments ItemKind = "toolCall"
	ToolOutput    ItemKind = "toolResult"
	Image         ItemKind = "image"
	Summary       ItemKind = "summary"
	UserCommand   ItemKind = "userCommand" // a `!` command and its output
	ExtensionText ItemKind = "extension"
)

const (
	// imageUnits is Pi's allowance for an image of any size: 1,200 tokens.
	imageUnits = 4800
	// subjectLength bounds a path or command that names an item, in characters.
	subjectLength = 120
)

// An origin is the part of an entry that says what its content is. An edit
// swaps the content and keeps the origin.
type origin struct {
	kind ItemKind // of its text
	name string   // the tool of a result, or the type of an extension's message
}

// originOf reports false for an entry that sends the model no message.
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

// of says what one block of the entry is.
func (o origin) of(b *record.Block) origin {
	switch b.Kind {
	case record.ThinkingBlock:
		return origin{kind: Thinking}
	case record.ImageBlock:
		return origin{kind: Image}
	case record.CallBlock:
		return origin{CallArguments, b.Tool}
	}
	return o
}

// blockUnits is the size of a block as Pi estimates it, in UTF-16 units.
func blockUnits(b *record.Block) int {
	switch b.Kind {
	case record.ImageBlock:
		return imageUnits
	case record.CallBlock:
		return record.Units(b.Tool) + b.Args.Units
	}
	return b.Text.Units
}

func blocksUnits(blocks []record.Block) int {
	n := 0
	for i := range blocks {
		n += blockUnits(&blocks[i])
	}
	return n
}

// subjectLabel is a call's path or command, masked, then cut to fit a row.
func subjectLabel(r *redact.Redactor, workspace, subject string) string {
	return r.Preview(relativeTo(workspace, subject), subjectLength)
}

// OnlyPath returns a subject that is a file's path, and nothing for one that
// may be a command, a query or a URL.
func OnlyPath(subject string) string {
	if strings.ContainsAny(subject, " \t\n=?|;") || strings.Contains(subject, "://") || !strings.ContainsAny(subject, `./\`) {
		return ""
	}
	return subject
}

// An Item is one piece of content, and where to look at it.
type Item struct {
	Kind ItemKind `json:"kind"`
	// Name is the tool or extension, and Subject the path or command, if any.
	Name    string `json:"name" null:"zero"`
	Subject string `json:"subject" null:"zero"`
	Tokens  int64  `json:"tokens"`
	record.Position
}
