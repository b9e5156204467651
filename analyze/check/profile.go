package check

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"piscope/analyze"
	"piscope/analyze/cache"
	"piscope/analyze/calls"
	"piscope/analyze/spend"
	"piscope/analyze/window"
	"piscope/internal/record"
	"piscope/internal/redact"
	"piscope/tokenize"
)

// An Unit says how to read a Measure.
type Unit string

// The units.
const (
	InCount   Unit = "count"
	InTokens  Unit = "tokens"
	InDollars Unit = "dollars"
	InRate    Unit = "rate"
	InMillis  Unit = "ms"
)

// GoldenParts lists the parts of a profile that a golden file can hold. Adding
// a measure to one would fail every stored file, so new measures need a new part.
var GoldenParts = []string{"spend", "messages", "context", "prompt", "tools", "mcp", "cache"}

// A Measure is one figure of a run. A nil Value is unknown.
type Measure struct {
	Part, Name string
	Unit       Unit
	Value      *float64
	// Local marks a figure that differs between machines or between equal runs,
	// or only restates others. A golden file leaves it out.
	Local bool
	// Text is what WordingPart compares. Value is then its size.
	Text string
}

func (m *Measure) key() [2]string { return [2]string{m.Part, m.Name} }

// ProfileFacts is the analyses that a profile is made of.
type ProfileFacts struct {
	Stats spend.StatsResult
	Tools calls.ToolsResult
	MCP   calls.MCPResult
	Cache cache.Result
	Peaks Peaks
	// Evidence and Agents are for budgets alone.
	Evidence *Evidence
	Agents   []*spend.Agent
	// Contexts has each session's final context, counted with PathFree.
	Contexts []window.ContextResult
	// Wording has each session's final prompt.
	Wording Wording
	// Selected is nil unless tools were selected.
	Selected *Selected
}

// profile collects measures. One that several sessions give keeps its largest value.
type profile struct {
	mask     *redact.Redactor
	measures analyze.Table[[2]string, Measure]
}

func (p *profile) put(part, name string, unit Unit, value *float64) *Measure {
	name = p.mask.String(name) // as a golden file will hold it
	m := p.measures.At([2]string{part, name})
	m.Part, m.Name, m.Unit = part, name, unit
	if value != nil && (m.Value == nil || *value > *m.Value) {
		m.Value = value
	}
	return m
}

func (p *profile) whole(part, name string, unit Unit, n int64) {
	p.put(part, name, unit, new(float64(n)))
}

func asFloat(n *int64) *float64 {
	if n == nil {
		return nil
	}
	return new(float64(*n))
}

func asAmount(d *analyze.Dollars) *float64 {
	if d == nil {
		return nil
	}
	return new(d.Rounded(analyze.ShownDecimals))
}

// Profile lists the figures by which two runs are compared.
func Profile(f ProfileFacts, mask *redact.Redactor) []Measure {
	p := profile{mask: mask}
	if f.Selected != nil {
		p.selected(f)
		return p.measures.Values()
	}
	p.spend(f.Stats)
	p.contexts(f)
	p.usage(f.Tools, f.MCP)
	p.whole("cache", "misses", InCount, f.Cache.MissCount)
	p.whole("cache", "missed tokens", InTokens, f.Cache.MissedTokens)
	// The loss can depend on prices in the user's own models.json.
	p.put("cache", "loss", InDollars, asAmount(&f.Cache.MissedCost)).Local = true
	p.put("cache", "read share", InRate, f.Cache.Shares.Read.Rate).Local = true
	for _, loss := range f.Cache.Causes {
		if loss.Cause != cache.CausePrompt {
			p.whole("cache", "misses after: "+string(loss.Cause), InCount, loss.Count)
		}
	}
	// Stored goldens count the sections that a change of model or tools rewrote too.
	if n := f.Cache.AfterSections; n > 0 {
		p.whole("cache", "misses after: "+string(cache.CausePrompt), InCount, n)
	}
	t := f.Stats.Time
	p.put("time", "model", InMillis, asFloat(t.Model)).Local = true
	p.put("time", "tools", InMillis, asFloat(t.Tools)).Local = true
	p.put("time", "waiting for the user", InMillis, asFloat(t.User)).Local = true
	return p.measures.Values()
}

func (p *profile) spend(s spend.StatsResult) {
	p.put("spend", "cost", InDollars, asAmount(s.KnownCost()))
	p.whole("spend", "tokens", InTokens, s.Tokens.Total)
	p.whole("spend", "input", InTokens, s.Tokens.Input)
	p.whole("spend", "output", InTokens, s.Tokens.Output)
	p.whole("spend", "cache read", InTokens, s.Tokens.CacheRead)
	p.whole("spend", "cache write", InTokens, s.Tokens.CacheWrite)
	p.whole("spend", "unpriced", InTokens, s.Unpriced)
	for _, m := range s.Models {
		p.whole("spend", "model: "+m.Key, InTokens, m.Tokens.Total)
	}
	p.whole("messages", "sessions", InCount, int64(s.SessionCount))
	p.whole("messages", "prompts", InCount, s.Messages.User)
	p.whole("messages", "replies", InCount, s.Messages.Assistant)
	p.whole("messages", "compactions", InCount, s.Entries.Compactions)
	for _, stop := range s.Stops {
		p.whole("messages", "stop: "+stop.Key, InCount, stop.Count)
	}
}

func (p *profile) contexts(f ProfileFacts) {
	p.put("context", "peak", InTokens, asFloat(analyze.Known(f.Peaks.Context)))
	for _, c := range f.Contexts {
		for _, category := range c.Categories {
			p.put("context", category.ID, InTokens, asFloat(category.Tokens))
		}
		for _, section := range c.Sections {
			p.whole("prompt", "section: "+section.Name, InTokens, section.Tokens)
		}
		for _, tool := range c.Tools {
			p.whole("prompt", "tool: "+tool.Name, InTokens, tool.Tokens)
		}
		for _, skill := range c.Skills {
			p.whole("prompt", "skill: "+skill.Name, InTokens, skill.Tokens)
		}
	}
}

func (p *profile) usage(tools calls.ToolsResult, mcp calls.MCPResult) {
	p.calls("tools", "", tools.Total)
	for _, row := range tools.Rows {
		p.calls("tools", row.Name+": ", row.Stats)
	}
	p.calls("mcp", "", mcp.Stats)
	for _, server := range mcp.Servers {
		p.calls("mcp", server.Name+": ", server.Stats)
	}
}

func (p *profile) calls(part, prefix string, s calls.Stats) {
	p.whole(part, prefix+"calls", InCount, s.Calls)
	p.whole(part, prefix+"errors", InCount, s.Errors)
	p.put(part, prefix+"error rate", InRate, s.ErrorRate.Rate).Local = true
}

// PathFree counts as chars/4 does, but takes every absolute path as one
// character. A prompt names its workspace and Pi's own folder, whose lengths
// differ from one machine to the next.
type PathFree struct {
	tokenize.Counter
	Workspace string
}

var absolutePath = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("(^|[\\s\"'`>(=])(?:~?/|[A-Za-z]:[\\\\/])[^\\s\"'`<>)]*")
})

// Count counts each text.
func (c PathFree) Count(texts ...string) []int {
	texts = slices.Clone(texts)
	for i, text := range texts {
		if strings.Contains(c.Workspace, " ") {
			// Pi writes a Windows workspace with either slash.
			text = strings.NewReplacer(c.Workspace, "/", record.SlashPath(c.Workspace), "/").Replace(text)
		}
		texts[i] = absolutePath().ReplaceAllString(text, "$1/")
	}
	return c.Counter.Count(texts...)
}
