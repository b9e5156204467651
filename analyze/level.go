package analyze

// A Level is how much attention a finding needs.
type Level string

// The levels.
const (
	OK      Level = "ok"
	Info    Level = "info"
	Warn    Level = "warn"
	Unknown Level = "unknown"
)
