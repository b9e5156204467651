package record

// A Format is a kind of input file. The zero value is a session.
type Format uint8

// The formats.
const (
	SessionFile Format = iota
	HTMLExport         // Pi's /export page, which holds a whole session
	JSONStream         // the output of `pi --mode json`
	LoopTrace          // Agent Loop Debugger's, or its viewer's export
	DebugExport        // pi-debug-tool's, in JSONL or Markdown
	RuntimeList        // saved `pi-agents list --json` output
)

// String is the format's name in output.
func (f Format) String() string {
	return [...]string{"session", "html-export", "json-stream", "loop-trace", "debug-export", "runtime-list"}[f]
}

// IsTrace reports whether the format holds events, which repeat what a session
// file has, rather than entries.
func (f Format) IsTrace() bool { return f == JSONStream || f == LoopTrace || f == DebugExport }

// Lacks says what the format cannot tell, compared with a session file.
func (f Format) Lacks() string {
	switch f {
	case JSONStream:
		return "A `--mode json` stream covers one run. Only its messages have times, and it does not say which messages a compaction kept or an edit dropped."
	case LoopTrace:
		return "A loop trace has only what happened while it was recorded, and no compactions, edits, branches or summary spend."
	case DebugExport:
		return "A debug export has no text, and usage only as one total, with no model or date and without summaries."
	}
	return ""
}
