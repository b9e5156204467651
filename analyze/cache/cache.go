package cache

import (
	"cmp"
	"maps"
	"slices"

	"piscope/analyze"
	"piscope/analyze/branch"
	"piscope/analyze/work"
	"piscope/internal/record"
)

const (
	// missFloor is the most tokens that Pi puts down to where cache breakpoints fall.
	missFloor = 1024
	// How long an unused cache lasts, in ms.
	shortCacheLife = 5 * 60 * 1000
	longCacheLife  = 60 * 60 * 1000
)

// Tracker finds prompt cache misses by Pi's rule, and what came before each.
type Tracker struct {
	models  analyze.Models
	charged map[string]float64 // what each model last charged to read a token
	misses  []Miss
	warming analyze.Spend
	unused  []Unused // of the sessions that have ended

	// Of the current file:
	doubtful   map[int32]bool // the replies whose usage cannot be right
	previous   request
	justMissed bool // the latest entry was a miss
	settled    int  // the misses of earlier files
	uses       analyze.Table[string, modelUse]
}

// A request is what a later request is compared with. The zero value is none.
type request struct {
	// tokens is its prompt as Pi sums it, sent its true size, and held the part that it read or wrote.
	tokens, sent, held int64
	time, ended        int64
	// doubled is set if its input holds the cached tokens.
	doubled  bool
	model    string
	cached   bool // it, or a request before it, used the cache
	long     bool // the latest write was of a one-hour cache
	thinking string
	index    int32
	prompt   *branch.PromptVersion
	// activated is the tools that results have added since.
	activated []string
}

// NewTracker returns a Tracker that asks models for windows, prices and cache lifetimes.
func NewTracker(models analyze.Models) *Tracker {
	return &Tracker{models: models, charged: make(map[string]float64), doubtful: make(map[int32]bool)}
}

// MissOf is the miss that e was, or nil. It must follow Add(e), and is valid until the next Add.
func (c *Tracker) MissOf(e *work.Step) *Miss {
	if !c.justMissed {
		return nil
	}
	if m := &c.misses[len(c.misses)-1]; m.Position == e.Position() {
		return m
	}
	return nil
}

// Doubts reports whether e is a reply whose usage cannot be one request's. It must follow Add(e).
func (c *Tracker) Doubts(e *work.Step) bool { return c.doubtful[int32(e.Index)] }

// Needs asks for the prompt, and for the request before each on its branch.
func (*Tracker) Needs() work.Parts { return work.Prompts | work.Pasts }

// Add follows one entry. Copies and filtered entries are not counted, but they
// are still the request before the next.
func (c *Tracker) Add(e *work.Step) {
	c.justMissed = false
	if e.Repeat {
		return
	}
	for i := range e.Charges {
		if e.Charges[i].Source == record.FromWarming {
			c.warming.Add(&e.Charges[i].Usage)
		}
	}
	switch {
	case e.Kind == record.Compaction || e.Kind == record.BranchSummary || e.Clears:
		c.previous = request{}
	case len(e.Activated) > 0:
		c.previous.activated = append(c.previous.activated, e.Activated...)
	case e.Usage.Prompt() == 0:
	case e.Role == record.Assistant:
		c.reply(e)
	case e.Kind == record.UsageEntry && e.Subtype == record.CacheWarm:
		// Warming sends the latest request again, whatever has changed since.
		if c.previous.tokens == 0 {
			c.previous.index, c.previous.prompt, c.previous.thinking = e.Past.Request.Index, e.InForce, e.Setting.Thinking
		}
		c.previous.renew(e, e.Time)
		c.previous.cached = true
	}
}

// Current is a finished Tracker of the current file alone, which shares nothing that c changes.
// Ask before End.
func (c *Tracker) Current() *Tracker {
	c.settle()
	misses := slices.Clone(c.misses[c.settled:])
	return &Tracker{models: c.models, charged: maps.Clone(c.charged), misses: misses, settled: len(misses), unused: c.withUnused(nil)}
}

// End forgets the file: a miss never spans two sessions.
func (c *Tracker) End(*record.Session) {
	c.settle()
	c.settled, c.unused = len(c.misses), c.withUnused(c.unused)
	clear(c.doubtful)
	c.previous, c.uses = request{}, analyze.Table[string, modelUse]{}
}

func (r *request) renew(e *work.Step, time int64) {
	u := &e.Usage
	if u.CacheWrite > 0 || e.BilledModel != r.model {
		r.long = u.CacheWrite1h > 0
	}
	r.tokens, r.time, r.model = u.Prompt(), time, e.BilledModel
	r.sent, r.held, r.ended, r.doubled = u.Sent(), u.CacheRead+u.CacheWrite, max(time, e.Time), u.InputHoldsCache
	r.cached = r.cached || r.held > 0
}

func (c *Tracker) reply(e *work.Step) {
	u, now := &e.Usage, c.previous
	now.renew(e, cmp.Or(e.Started, e.Time))
	now.thinking, now.index, now.prompt, now.activated = e.Setting.Thinking, int32(e.Index), e.InForce, nil
	if !c.models.Plausible(e.Entry) {
		c.doubtful[now.index] = true
	}
	use := c.use(e)
	use.note(e)
	switch {
	case c.doubtful[now.index] && !now.doubled:
	case use.caches():
		use.notePause(&c.previous, &now, u.CacheRead)
	default:
		use.noteUncached(e, &c.previous, &now)
	}
	if missed := min(c.previous.tokens, now.tokens) - u.CacheRead; missed > missFloor && now.cached && e.Counted() {
		m := Miss{Position: e.Position(), Time: analyze.Known(now.time), Model: now.model, MissedTokens: missed}
		m.Cost, m.CostBasis = c.price(e, missed)
		m.explain(&c.previous, &now, e, use)
		c.judge(&m, e, &now)
		if m.NoLoss == "" && len(m.Causes) == 1 && m.Causes[0] == CauseIdle && *m.IdleMs <= max(longCacheLife, use.Caching.LongLife.Milliseconds()) {
			use.expiries++
		}
		c.misses, c.justMissed = append(c.misses, m), true
	}
	if rates := e.Rates(); rates.CacheRead > 0 {
		c.charged[e.BilledModel] = rates.CacheRead
		if rates.Input > 0 {
			use.paid = rates
		}
	}
	c.previous = now
}
