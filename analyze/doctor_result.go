package analyze

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"piscope/internal/record"
)

// DoctorResult is the outcome of every check that applies to the input.
type DoctorResult struct {
	SessionCount int         `json:"sessionCount"`
	Counts       LevelCounts `json:"counts"`
	// Findings has warnings first, then info, unknown and ok.
	Findings []Finding `json:"findings"`
	// CannotTell lists what a saved file does not record.
	CannotTell []string `json:"cannotTell"`
}

// LevelCounts is how many things are at each level.
type LevelCounts struct {
	Warn    int64 `json:"warn"`
	Info    int64 `json:"info"`
	Unknown int64 `json:"unknown"`
	OK      int64 `json:"ok"`
}

func (c *LevelCounts) add(l Level) {
	switch l {
	case Warn:
		c.Warn++
	case Info:
		c.Info++
	case Unknown:
		c.Unknown++
	case OK:
		c.OK++
	}
}

// A Finding is the verdict of one check.
type Finding struct {
	// Check is an id that scripts match on, so it never changes.
	Check   string `json:"check"`
	Level   Level  `json:"level"`
	Message string `json:"message"`
	// Advice is what to do, and Command shows more. Only an ok finding lacks both.
	Advice  *string `json:"advice"`
	Command *string `json:"command"`
	File    *string `json:"file"`
	Line    *int    `json:"line"`
}

func finding(check string, level Level, format string, args ...any) Finding {
	return Finding{Check: check, Level: level, Message: fmt.Sprintf(format, args...)}
}

func (f Finding) advise(advice string) Finding { f.Advice = known(advice); return f }

func (f Finding) see(command string) Finding { f.Command = known(command); return f }

func (f Finding) at(p record.Position) Finding {
	f.File, f.Line = known(p.File), known(p.Line)
	return f
}

// Phrasing is how findings write figures and commands. The caller supplies it,
// so that they read as in every other report.
type Phrasing struct {
	Plural  func(n int64, noun string) string
	Count   func(int64) string
	Tokens  func(int64) string
	Cost    func(Dollars) string
	Percent func(rate float64) string
	// Command is a command line for one session, or for the whole input if that is nil.
	Command func(name string, session *record.Session) string
}

// A diagnosis has a method for each check.
type diagnosis struct {
	DoctorFacts
	say Phrasing
}

// Diagnose turns facts into findings.
func Diagnose(facts DoctorFacts, say Phrasing) DoctorResult {
	d := diagnosis{facts, say}
	r := DoctorResult{SessionCount: len(facts.Contexts), CannotTell: []string{}}
	if r.SessionCount == 0 {
		r.Findings = []Finding{finding("sessions", Warn, "No session has an entry in scope, so no session was checked.").
			advise("Check the target, the filters and --sessions-dir.")}
	} else {
		r.Findings = slices.Concat(d.context(), d.toolErrors(), d.unanswered(), d.mcp(), d.provider(), d.cache(), d.prices(), d.observed())
		r.CannotTell = []string{
			"whether an MCP server is connected, or was registered by an extension",
			"which tools were hidden from the model, and whether /mcp is Pi's own",
			"whether Pi is streaming or has messages queued",
			"whether tracing is on, and whether the debug extension met errors",
		}
	}
	if len(facts.Exports) > 0 {
		r.CannotTell = []string{"whether an MCP server is connected", "whether Pi is streaming or has messages queued"}
	}
	r.Findings = slices.Concat(r.Findings, d.files(), d.configuration(), d.trace())
	order := []Level{Warn, Info, Unknown, OK}
	slices.SortStableFunc(r.Findings, func(a, b Finding) int {
		return cmp.Compare(slices.Index(order, a.Level), slices.Index(order, b.Level))
	})
	for _, f := range r.Findings {
		r.Counts.add(f.Level)
	}
	return r
}

// mostNamed is how many names or faults a check lists before it only counts.
const mostNamed = 5

func (d diagnosis) list(names []string) string { return listed(names, d.say) }

func listed(names []string, say Phrasing) string {
	text := strings.Join(first(names, mostNamed), ", ")
	if more := len(names) - mostNamed; more > 0 {
		text += " and " + say.Count(int64(more)) + " more"
	}
	return text
}

// share is "3 of 12 calls (25%)". The rate must have a denominator.
func (d diagnosis) share(r Rate, noun string) string {
	return fmt.Sprintf("%s of %s (%s)", d.say.Count(r.Count), d.say.Plural(r.Of, noun), d.say.Percent(orZero(r.Rate)))
}
