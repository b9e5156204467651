package cache

import (
	"slices"
	"time"

	"piscope/analyze/work"
	"piscope/internal/record"
)

// A Lifetime is what a session shows of how long one model's cache lasts.
type Lifetime struct {
	// Long is set if hits show Pi's long retention, which no usage marked.
	Long bool
	// Outlasted is the longest pause that ended in a hit, in ms, if that passed five minutes.
	Outlasted int64
	// Expired is set if the cache was lost in a pause that a long one would have outlasted.
	Expired bool
	// Unasked is set if the provider caches on its own and ignores Pi's markers, and so their lifetime.
	Unasked bool
}

// A modelUse is what one session has shown of one model's cache.
type modelUse struct {
	record.ModelInfo
	reads, writes, marked bool // marked: some write was recorded as one of an hour
	// opening is the size of its first request, which is the most that other sessions may share.
	opening int64
	// paid is the rates of the latest reply that paid for both input and reads.
	paid work.Rates
	// hits and expiries count the pauses that only a long cache is sure to outlast.
	hits, expiries int
	outlasted      int64
	// unused is what a cache would have saved, while the model has shown none.
	unused Unused
}

func (c *Tracker) use(e *work.Step) *modelUse {
	m := c.uses.At(e.BilledModel)
	if m.opening == 0 {
		m.opening, m.ModelInfo = e.Usage.Sent(), c.models.Lookup(e.Model)
	}
	return m
}

func (m *modelUse) note(e *work.Step) {
	u := &e.Usage
	m.reads, m.writes, m.marked = m.reads || u.CacheRead > 0, m.writes || u.CacheWrite > 0, m.marked || u.CacheWrite1h > 0
}

func (m *modelUse) caches() bool { return m.reads || m.writes }

// notePause takes a hit after a pause as a measure of the cache's life. Another session
// can keep the prompt and tools alive, so only a read of all that was cached counts.
func (m *modelUse) notePause(before, now *request, read int64) {
	pause := now.time - before.time
	if pause <= shortCacheLife || before.time == 0 || before.model != now.model {
		return
	}
	// A cache is not dropped on the second, and one that is not paid for is kept as the provider sees fit.
	all, slack := before.held, time.Minute
	if !m.writes {
		all, slack = before.sent-min(missFloor, before.sent/10), 5*time.Minute
	}
	if read == 0 || read < all {
		return
	}
	m.outlasted = max(m.outlasted, pause)
	if now.time-before.ended > (m.Caching.Lifetime(false) + slack).Milliseconds() {
		m.hits++
	}
}

func (m *modelUse) lifetime() Lifetime {
	l := Lifetime{Expired: m.expiries > 0, Unasked: m.Caching.LongWrites && m.reads && !m.writes}
	// Where expiries outnumber them, the hits were luck, or a fork kept the cache alive.
	believed := !m.marked && m.hits >= m.expiries
	if believed || !m.writes {
		l.Outlasted = m.outlasted
	}
	l.Long = believed && m.hits > 0 && !l.Unasked && (m.writes || m.Caching.LongLife > 0)
	return l
}

// LifetimeOf is what the current session has shown so far of a model, by Pi's key for it.
func (c *Tracker) LifetimeOf(model string) Lifetime {
	if m := c.uses.Index[model]; m != nil {
		return m.lifetime()
	}
	return Lifetime{}
}

// settle takes the blame off the session's pauses that its cache is now known to outlast.
func (c *Tracker) settle() {
	for i := c.settled; i < len(c.misses); i++ {
		m := &c.misses[i]
		if m.Causes[0] != CauseIdle {
			continue
		}
		l := c.LifetimeOf(m.Model)
		if *m.IdleMs <= l.Outlasted || l.Long && *m.IdleMs <= longCacheLife {
			if m.Causes = slices.Delete(m.Causes, 0, 1); len(m.Causes) == 0 {
				m.Causes = append(m.Causes, CauseUnknown)
			}
			m.findPattern()
		}
	}
}
