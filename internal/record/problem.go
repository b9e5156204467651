package record

// A Problem is something wrong with the input that reading went on past. Its
// message never quotes conversation text.
type Problem struct {
	Code    string `json:"code"`
	Message string `json:"message"`
	File    string `json:"file" null:"zero"`
	Line    int    `json:"line" null:"zero"`
	// Model and Tokens are those of an Unpriced problem, so that several can be said as one.
	Model  string `json:"-"`
	Tokens int64  `json:"-"`
}

// Problem codes. Scripts match on them, so they never change.
const (
	BrokenLine    = "broken-line"    // not JSON; whole entries on it were recovered
	CutLine       = "cut-line"       // the last line stops short
	LineTooLong   = "line-too-long"  // past the size limit
	TooDeep       = "too-deep"       // past the nesting limit
	NotAnEntry    = "not-an-entry"   // JSON, but not an object with a type
	MissingHeader = "missing-header" // entries with no session header
	MissingUsage  = "missing-usage"  // a reply that records no usage
	BadUsage      = "bad-usage"      // a token count that cannot be one
	MissingTime   = "missing-time"   // spend that belongs to no date
	RepeatedEntry = "repeated-entry" // the same entry twice in one file
	RepeatedID    = "repeated-id"    // two different entries with one id
	MissingParent = "missing-parent" // parentId names no entry of the file
	Cycle         = "cycle"          // an entry that is its own ancestor
	JoinedFile    = "joined-file"    // a second session in a file that was read as one
	Unreadable    = "unreadable"     // a file or folder could not be read, or not to its end
	UnknownFormat = "unknown-format" // a file that is none of the known formats
	Unpriced      = "unpriced"       // tokens with no usable cost
	BadConfig     = "bad-config"     // a settings or configuration file was ignored

	IncompleteTrace = "incomplete-trace" // a trace dropped events
	BadRetro        = "bad-retro"        // a retrospective that cannot be read
	PartialEvidence = "partial-evidence" // an evidence file that holds only a page
	MoreWarnings    = "more-warnings"    // stands for those that a budget left out
)
