package doctor

import (
	"cmp"
	"fmt"
	"slices"

	"piscope/analyze"
	"piscope/internal/record"
)

// Result is the outcome of every check that applies to the input.
type Result struct {
	SessionCount int         `json:"sessionCount"`
	Counts       LevelCounts `json:"counts"`
	// Findings has warnings first, then info, unknown and ok.
	Findings []Finding `json:"findings"`
	// CannotTell lists what a saved file does not record.
	CannotTell []string `json:"cannotTell"`
	// Distinct is Findings for a reader: a limit that was hit is not a provider's error as well.
	Distinct []Finding `json:"-"`
}

// LevelCounts is how many things are at each level.
type LevelCounts struct {
	Warn    int64 `json:"warn"`
	Info    int64 `json:"info"`
	Unknown int64 `json:"unknown"`
	OK      int64 `json:"ok"`
}

// CountLevels counts findings.
func CountLevels(findings []Finding) (c LevelCounts) {
	for _, f := range findings {
		c.add(f.Level)
	}
	return c
}

func (c *LevelCounts) add(l analyze.Level) {
	switch l {
	case analyze.Warn:
		c.Warn++
	case analyze.Info:
		c.Info++
	case analyze.Unknown:
		c.Unknown++
	case analyze.OK:
		c.OK++
	}
}

// A Finding is the verdict of one check.
type Finding struct {
	// Check is an id that scripts match on, so it never changes.
	Check   string        `json:"check"`
	Level   analyze.Level `json:"level"`
	Message string        `json:"message"`
	// Advice is what to do, and Command shows more. Only an ok finding lacks both.
	Advice  *string `json:"advice"`
	Command *string `json:"command"`
	File    *string `json:"file"`
	Line    *int    `json:"line"`
	// Warning is the message of the warning that it gives in full, or the code of those that it sums up.
	Warning string `json:"-"`
}

func finding(check string, level analyze.Level, format string, args ...any) Finding {
	return Finding{Check: check, Level: level, Message: fmt.Sprintf(format, args...)}
}

func (f Finding) advise(advice string) Finding { f.Advice = analyze.Known(advice); return f }

func (f Finding) see(command string) Finding { f.Command = analyze.Known(command); return f }

func (f Finding) tells(p record.Problem) Finding { f.Warning = p.Message; return f }

func (f Finding) at(p record.Position) Finding {
	f.File, f.Line = analyze.Known(p.File), analyze.Known(p.Line)
	return f
}

// A diagnosis has a method for each check.
type diagnosis struct {
	Facts
	say analyze.Phrasing
}

// Diagnose turns facts into findings.
func Diagnose(facts Facts, say analyze.Phrasing) Result {
	d := diagnosis{facts, say}
	r := Result{SessionCount: len(facts.Contexts), CannotTell: []string{}}
	if r.SessionCount == 0 {
		r.Findings = []Finding{finding("sessions", analyze.Warn, "No session has an entry in scope, so no session was checked.").
			advise("Check the target, the filters and --sessions-dir.")}
	} else {
		r.Findings = slices.Concat(d.context(), d.toolErrors(), d.hidden(), d.unanswered(), d.mcp(), d.provider(), d.cache(), d.prices(), d.uncounted(), d.observed())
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
	r.Findings = slices.Concat(r.Findings, d.limit(), d.loops(), d.thresholds(), d.files(), d.configuration(), d.trace())
	r.Distinct = slices.Clone(r.Findings)
	if at := slices.IndexFunc(r.Distinct, func(f Finding) bool { return f.Check == "provider" }); at >= 0 && len(d.Provider.RanOut.Keys) > 0 {
		r.Distinct = slices.Replace(r.Distinct, at, at+1, d.providerBesideLimits()...)
	}
	slices.SortStableFunc(r.Findings, worseFirst)
	slices.SortStableFunc(r.Distinct, worseFirst)
	r.Counts = CountLevels(r.Findings)
	return r
}

func worseFirst(a, b Finding) int {
	order := []analyze.Level{analyze.Warn, analyze.Info, analyze.Unknown, analyze.OK}
	return cmp.Compare(slices.Index(order, a.Level), slices.Index(order, b.Level))
}

func (d diagnosis) list(names []string) string { return analyze.Listed(names, d.say) }

// share is "3 of 12 calls (25%)". The rate must have a denominator.
func (d diagnosis) share(r analyze.Rate, noun string) string {
	return fmt.Sprintf("%s of %s (%s)", d.say.Count(r.Count), d.say.Plural(r.Of, noun), d.say.Percent(analyze.OrZero(r.Rate)))
}
