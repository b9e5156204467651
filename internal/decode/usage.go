package decode

import (
	"math"
	"slices"

	"piscope/internal/record"
)

// More tokens than this are damage, not spend, and would overflow a sum.
const maxTokens = 1e12

// The keys of usage and of its cost, in Pi's order.
var (
	usageKeys = []string{`"input":`, `"output":`, `"cacheRead":`, `"cacheWrite":`, `"totalTokens":`, `"cost":`, `"cacheWrite1h":`, `"cttl":`, `"orchestration":`}
	costKeys  = []string{`"input":`, `"output":`, `"cacheRead":`, `"cacheWrite":`, `"total":`}
)

// usage reads a usage object. A figure that cannot be right is left out, and
// sets badUsage. It sets orchestration too.
func (d *Decoder) usage() (u record.Usage, present bool) {
	const cost, longWrites, ompLongWrites, orchestration = 5, 6, 7, 8 // places in usageKeys
	present, d.orchestration = d.peek() == '{', nil
	counts := [...]*int64{&u.Input, &u.Output, &u.CacheRead, &u.CacheWrite, &u.Reported, longWrites: &u.CacheWrite1h}
	for at, more := -1, d.object(); more; more = d.member() {
		switch at = d.keyAmong(usageKeys, at+1); at {
		case -1:
			d.skip()
		case cost:
			u.Cost = d.cost()
		case ompLongWrites:
			d.only("ephemeral1h", func() { u.CacheWrite1h = d.tokens() })
		case orchestration:
			d.orchestration = d.counts()
		default:
			*counts[at] = d.tokens()
		}
	}
	if o := d.orchestration; o != nil && u.Reported > u.Tokens() {
		u.Reported = max(u.Reported-o.Tokens(), u.Tokens())
	}
	return u, present
}

// counts reads an object of the four counts, any of which may be missing.
func (d *Decoder) counts() *record.Usage {
	u := new(record.Usage)
	counts := [...]*int64{&u.Input, &u.Output, &u.CacheRead, &u.CacheWrite}
	for more := d.object(); more; more = d.member() {
		if at := d.keyAmong(usageKeys[:len(counts)], 0); at >= 0 {
			*counts[at] = d.tokens()
		} else {
			d.skip()
		}
	}
	return u
}

// cost reads Pi's cost object, or the plain total that some extensions write.
func (d *Decoder) cost() (c record.Cost) {
	if d.peek() != '{' {
		return record.Cost{Total: d.dollars()}
	}
	parts := [...]*float64{&c.Input, &c.Output, &c.CacheRead, &c.CacheWrite, &c.Total}
	for at, more := -1, d.object(); more; more = d.member() {
		if at = d.keyAmong(costKeys, at+1); at >= 0 {
			*parts[at] = d.dollars()
		} else {
			d.skip()
		}
	}
	return c
}

func (d *Decoder) tokens() int64 { return int64(math.Round(d.figure(0, maxTokens))) }

func (d *Decoder) dollars() float64 {
	n := d.figure(-record.MaxDollars, record.MaxDollars)
	if !record.Plausible(n) {
		d.badUsage = true
		return 0
	}
	return n
}

// figure reads a number within bounds. Null is how JavaScript writes a figure
// that it does not have, so it is absent rather than wrong.
func (d *Decoder) figure(least, most float64) float64 {
	null := d.peek() == 'n'
	n, ok := d.number()
	if ok && n >= least && n <= most {
		return n
	}
	d.badUsage = d.badUsage || !null
	return 0
}

// namesUsage reports whether key is like "usage" or "totalUsage".
func namesUsage(key []byte) bool {
	n := len(key)
	return n >= len("usage") && string(key[n-4:]) == "sage" && (key[n-5] == 'u' || key[n-5] == 'U')
}

// uncounted looks for usage in an entry whose spend no rule has read. Where one
// has, any other usage in the entry is taken for a part of that. The exception is
// oh-my-pi's task, whose total can hold more than its runs.
func (d *Decoder) uncounted(e *Entry, f *entryFields) {
	understood := e.HasUsage && !e.Usage.Empty() || e.Revision != nil || e.Window != nil || isSupi(e)
	if understood || e.Kind == headerKind {
		return
	}
	if slices.ContainsFunc(e.Runs, func(run record.AgentRun) bool { return run.HasUsage }) {
		if e.Runs[0].Origin == record.OhMyPi {
			if rest := d.ompRemainder(e); rest.Tokens() > 0 {
				e.Uncounted = new(rest)
			}
		}
		return
	}
	place := e.Raw
	switch {
	case e.Role == record.ToolResult:
		place = d.details
	case e.Kind == record.Message && d.strayUsage:
		place = f.message
	case e.Kind == record.Message:
		place = d.details
	}
	bad := d.badUsage // a figure that is in no total earns no warning
	d.reset(place)
	if u := d.usageWithin(); !u.Empty() {
		e.Uncounted = new(u)
	}
	d.badUsage = bad
}

// usageWithin sums the usage in a value. An object's own usage stands for all
// that is below it, and of several the largest is the total.
func (d *Decoder) usageWithin() record.Usage {
	var own, below record.Usage
	if d.peek() == '[' {
		for more := d.array(); more; more = d.element() {
			below.Add(new(d.usageWithin()))
		}
		return below
	}
	for more := d.object(); more; more = d.member() {
		key := d.key()
		switch {
		case string(key) == "arguments" || string(key) == "parameters": // what a tool takes, not what was spent
			d.skip()
		case namesUsage(key):
			if u := d.looseUsage(); u.Tokens() > own.Tokens() || own.Empty() {
				own = u
			}
		default:
			below.Add(new(d.usageWithin()))
		}
	}
	if own.Empty() {
		return below
	}
	return own
}

// looseUsage reads usage in Pi's spelling or a provider's, or a list or table of it.
// What lacks an input or an output is the usage of something else.
func (d *Decoder) looseUsage() (u record.Usage) {
	var total, parts record.Usage
	if d.peek() == '[' {
		for more := d.array(); more; more = d.element() {
			parts.Add(new(d.looseUsage()))
		}
		return parts
	}
	var hasInput, hasOutput bool
	for more := d.object(); more; more = d.member() {
		switch string(d.key()) {
		case "input", "inputTokens", "input_tokens", "promptTokens", "prompt_tokens":
			u.Input, hasInput = d.tokens(), true
		case "output", "outputTokens", "output_tokens", "completionTokens", "completion_tokens":
			u.Output, hasOutput = d.tokens(), true
		case "cacheRead", "cacheReadTokens", "cache_read_input_tokens":
			u.CacheRead = d.tokens()
		case "cacheWrite", "cacheWriteTokens", "cache_creation_input_tokens":
			u.CacheWrite = d.tokens()
		case "cost":
			u.Cost.Total = d.cost().Total
		case "total", "totals":
			total = d.looseUsage()
		default:
			parts.Add(new(d.looseUsage()))
		}
	}
	switch {
	case hasInput && hasOutput:
		return u
	case !total.Empty():
		return total
	}
	return parts
}
