package analyze

import (
	"path"
	"strings"
	"unicode/utf8"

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
	// ImageUnits is Pi's allowance for an image of any size: 1,200 tokens.
	ImageUnits = 4800
	// SubjectLength bounds a path or command that names an item, in characters.
	SubjectLength = 120
)

// An Origin is the part of an entry that says what its content is. An edit
// swaps the content and keeps the origin.
type Origin struct {
	Kind ItemKind // of its text
	Name string   // the tool of a result, or the type of an extension's message
}

// Of says what one block of the entry is.
func (o Origin) Of(b *record.Block) Origin {
	switch b.Kind {
	case record.ThinkingBlock:
		return Origin{Kind: Thinking}
	case record.ImageBlock:
		return Origin{Kind: Image}
	case record.CallBlock:
		return Origin{CallArguments, b.Tool}
	}
	return o
}

// BlockUnits is the size of a block as Pi estimates it, in UTF-16 units.
func BlockUnits(b *record.Block) int {
	switch b.Kind {
	case record.ImageBlock:
		return ImageUnits
	case record.CallBlock:
		return record.Units(b.Tool) + b.Args.Units
	}
	return b.Text.Units
}

// BlocksUnits is the sum of BlockUnits.
func BlocksUnits(blocks []record.Block) int {
	n := 0
	for i := range blocks {
		n += BlockUnits(&blocks[i])
	}
	return n
}

// SubjectLabel is a call's path or command, masked, then cut to fit a row.
func SubjectLabel(r *redact.Redactor, workspace, subject string) string {
	return CutSubject(r, RelativeTo(workspace, subject), SubjectLength)
}

// CutSubject is Redactor.Preview, except that a path loses its middle and keeps its file's name.
func CutSubject(r *redact.Redactor, subject string, runes int) string {
	const longestPath = 4096
	name := subject[max(strings.LastIndexAny(subject, `/\`), 0):]
	if len(subject) <= runes || len(subject) > longestPath || name == subject || !isPath(subject) {
		return r.Preview(subject, runes)
	}
	whole := []rune(r.Preview(subject, 0))
	if len(whole) <= runes {
		return string(whole)
	}
	end := min(max(utf8.RuneCountInString(name), runes/2), runes-1)
	return string(whole[:runes-1-end]) + "…" + string(whole[len(whole)-end:])
}

// isPath is OnlyPath's test, but allows spaces in a whole path that has no option after it.
func isPath(subject string) bool {
	if whole := subject[0] == '/' || subject[0] == '~' || record.IsWindowsPath(subject); whole && !strings.Contains(subject, " -") {
		subject = strings.ReplaceAll(subject, " ", "")
	}
	return OnlyPath(subject) != ""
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

// RelativeTo shortens a path that is inside the workspace.
func RelativeTo(workspace, file string) string {
	if record.IsWindowsPath(workspace) && record.IsWindowsPath(file) {
		if root := record.PathKey(workspace) + "/"; strings.HasPrefix(record.PathKey(file), root) {
			return record.SlashPath(file)[len(root):]
		}
		return file
	}
	if workspace == "" || file == "" || file[0] != workspace[0] { // most are not paths at all
		return file
	}
	if rest, ok := strings.CutPrefix(file, workspace); ok && len(rest) > 1 && rest[0] == '/' && !strings.Contains(rest, "/.") {
		return rest[1:]
	}
	if folder := strings.Trim(path.Base(workspace), "."); !strings.Contains(workspace, `\`) && !strings.Contains(file, folder) {
		return file // which spares cleaning both
	}
	if rest, ok := strings.CutPrefix(record.SlashPath(file), record.SlashPath(workspace)+"/"); ok {
		return path.Clean(rest)
	}
	return file
}

// The kinds of thing that spend is attributed to, besides content in messages.
const (
	PromptText   ItemKind = "prompt" // a change to the system prompt or the declared tools
	ToolSchema   ItemKind = "toolSchema"
	MCPSchema    ItemKind = "mcpSchema"
	MemoryFile   ItemKind = "memoryFile"
	Skill        ItemKind = "skill"
	FreshOutput  ItemKind = "output"
	SummaryCalls ItemKind = "summarising"
	Delegated    ItemKind = "delegated"
	Warming      ItemKind = "cacheWarming"
	OtherCalls   ItemKind = "otherUsage"
	Unattributed ItemKind = "unattributed"
)

const (
	// LargestItems is how many items a result names.
	LargestItems = 10
	// PreviewLength bounds a preview of a message, in characters.
	PreviewLength = 120
)
