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

// Traits are what a file can and cannot tell. Its decoder declares them, and
// nothing after the decoder tests a format's name. The zero value is a session
// file as Pi writes it.
type Traits struct {
	// Trace is set for events in place of entries: they form no tree, and they
	// repeat the spend that a session file has.
	Trace bool
	// TotalsOnly is set when there are no messages, and so no prompt, no sizes and
	// no usage by request. Such a file sums up its session and its live process.
	TotalsOnly bool
	// Whole is set for a file that is saved at once, not line by line.
	Whole bool
	// SharedLines is set when one line can stand for several entries.
	SharedLines bool
	// LateReplies is set when an update holds its reply as it was when the file was saved.
	LateReplies bool
	// Runtimes is set for a list of processes, which holds no entries.
	Runtimes bool
	// EventCap is how many events the writer keeps before it drops the oldest
	// without a mark, or 0.
	EventCap int
	// Lacks words what the file cannot tell, for the reader of a report.
	Lacks string
}

// Native reports whether the file is laid out as Pi's loader reads it: a header,
// then an entry a line.
func (t *Traits) Native() bool { return !t.Trace && !t.Whole }
