package analyze

import (
	"strings"

	"piscope/internal/record"
)

// Phrasing is how findings write figures and commands. The caller supplies it,
// so that they read as in every other report.
type Phrasing struct {
	Plural  func(n int64, noun string) string
	Count   func(int64) string
	Tokens  func(int64) string
	Cost    func(Dollars) string
	Percent func(rate float64) string
	// Command is a command line for one session, or for the whole input if that is nil.
	Command func(name string, session *record.Session, flags ...string) string
	// Show is the command line that opens a place. Only doctor has it.
	Show func(session *record.Session, line int) string
}

// MostNamed is how many names or faults a check lists before it only counts.
const MostNamed = 5

// Listed joins the first MostNamed names, and counts the rest.
func Listed(names []string, say Phrasing) string {
	text := strings.Join(First(names, MostNamed), ", ")
	if more := len(names) - MostNamed; more > 0 {
		text += " and " + say.Count(int64(more)) + " more"
	}
	return text
}

// A Level is how much attention a finding needs.
type Level string

// The levels.
const (
	OK      Level = "ok"
	Info    Level = "info"
	Warn    Level = "warn"
	Unknown Level = "unknown"
)
