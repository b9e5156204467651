package record

// A Format is a kind of input file. The zero value is a session.
type Format uint8

// The formats.
const (
	SessionFile Format = iota
	RuntimeList        // saved `pi-agents list --json` output
)
