package whatif

import (
	"cmp"
	"time"

	"piscope/analyze"
	"piscope/analyze/cache"
	"piscope/analyze/carry"
	"piscope/analyze/work"
	"piscope/internal/record"
	"piscope/internal/redact"
)

// Options is what a History needs from outside the sessions.
type Options struct {
	Models analyze.Models
	// Policy gives Pi's settings for a model in a workspace.
	Policy func(model, workspace string) record.Policy
	// Config gives what Pi's files say in a workspace, or with "" everywhere. It may be nil.
	Config   func(workspace string) record.Config
	Zone     *time.Location
	Redactor *redact.Redactor
	// LongCache is set if the environment asks for it, whatever the latest session shows.
	LongCache bool
	// Elsewhere gives what the rest of the user's history called, or nil if that is unknown.
	// Without it, the input is taken to be the whole.
	Elsewhere func() *Called
}

// A History is a consumer that records sessions, to replay them once all are read.
type History struct {
	// The analyses that it draws on, and feeds. Its user may read them.
	Attribution *carry.Attribution
	Cache       *cache.Tracker
	Called

	// retention is the one in the latest session that shows any, and marksLong whether usage told of a long one.
	retention Retention
	marksLong bool

	options  Options
	untaped  bool
	lender   *History // the one that feeds the Attribution, if not this
	calendar analyze.Calendar
	tapes    []*tape
	models   analyze.Table[string, model]
	prompts  []*declared
	weeks    []string
	weekAt   map[string]int16
	// recorded is the replayable spend, and skipped the rest by reason.
	recorded outcome
	skipped  analyze.SpendBy
	rereads  Rereads
	current  recording

	tasks    []*task
	outcomes map[trialKey]*outcome
	// newest is when the latest counted request was sent, in ms.
	newest int64
	period *period
}

// NewHistory returns an empty history. The receivers get what each request carried.
func NewHistory(o Options, receivers ...func(*carry.Carried)) *History {
	a := carry.NewAttribution(o.Redactor, receivers...)
	a.ReadsOnly = len(receivers) == 0
	return newHistory(o, a)
}

// Beside returns an empty history of one session that draws on h's Attribution and Cache. It must get each
// entry after h does, and the end of each session before. If h is itself beside
// another, it is to get no more entries, and gives up its buffers.
// With untaped it records nothing to replay, which costs next to nothing.
func (h *History) Beside(untaped bool) *History {
	other := newHistory(h.options, h.Attribution)
	other.lender = cmp.Or(h.lender, h)
	other.Cache, other.untaped = other.lender.Cache, untaped
	if h.lender != nil {
		other.current, h.current = h.current, recording{}
	}
	return other
}

func newHistory(o Options, a *carry.Attribution) *History {
	return &History{
		Attribution: a, Cache: cache.NewTracker(o.Models),
		options: o, calendar: analyze.Calendar{Zone: o.Zone}, weekAt: make(map[string]int16), outcomes: make(map[trialKey]*outcome),
	}
}

// Needs is what its parts need.
func (h *History) Needs() work.Parts { return work.Needs(h.Attribution, h.Cache) }

// Add follows one entry.
func (h *History) Add(e *work.Step) {
	if e.Repeat {
		return
	}
	if h.lender == nil {
		h.Attribution.Add(e)
		h.Cache.Add(e)
		h.Uses.Add(e)
	}
	h.Names.Add(e)
	if !h.untaped {
		h.record(e)
	}
}

// End closes a session.
func (h *History) End(s *record.Session) {
	h.finish(s)
	if h.lender == nil {
		h.Attribution.End(s)
		h.Cache.End(s)
	} else {
		h.Cache = h.Cache.Current()
	}
	h.Uses.End(s)
}

func (h *History) model(key string) *model {
	m := h.models.At(key)
	if m.key == "" {
		m.key, m.ModelInfo = key, h.options.Models.Lookup(key)
		m.rates = [...]*record.Prices{m.ListPrices, cmp.Or(m.EstimatePrices(), &weights), &weights}
		m.firstRefresh = min(warmer{model: m}.delay(), warmer{model: m, long: true}.delay())
	}
	return m
}

// week numbers the weeks in the order in which they are met.
func (h *History) week(ms int64) int16 {
	const mostWeeks = 1<<15 - 2
	key := h.calendar.Week(ms)
	if last := len(h.weeks) - 1; last >= 0 && h.weeks[last] == key {
		return int16(last)
	}
	at, known := h.weekAt[key]
	if !known && ms != 0 && len(h.weeks) >= mostWeeks {
		return h.week(0)
	}
	if !known {
		at = int16(len(h.weeks))
		h.weeks, h.weekAt[key] = append(h.weeks, key), at
	}
	return at
}
