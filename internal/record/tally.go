package record

// The Subtypes of the usage entry that holds all of a debug export's replies.
const (
	ReplyTotal        = "reply_total"
	RoundedReplyTotal = "reply_total_rounded" // its cost has as few as two decimals
)

// UnknownModel is the key for spend whose model was not recorded.
const UnknownModel = "unknown"

// TallyEntry is the kind of an entry that holds one count from a debug export's
// summary of its session. Its Subtype is one of the names below.
const TallyEntry Kind = "tally"

// The things that a tally counts.
const (
	TallyMessages = "messages" // of one role, or of all if Of is empty
	TallyErrors   = "errors"   // tool results that are errors
	// These count calls, nested ones included, and reach an analysis only from an
	// export that has no events to count.
	TallyCalls    = "calls"
	TallyMCPCalls = "mcpCalls"
)

// A Tally is a count that stands in for entries which a file does not have.
type Tally struct {
	Name  string
	Of    Role
	Count int
	// Failed is how many of the calls failed.
	Failed int
}

// Entry wraps the tally. It sets no Role, so that nothing takes it for a message.
func (t Tally) Entry() Entry {
	return Entry{Kind: TallyEntry, Subtype: t.Name, Tally: &t}
}

// OfCalls reports whether the tally counts calls.
func (t *Tally) OfCalls() bool { return t.Name == TallyCalls || t.Name == TallyMCPCalls }
