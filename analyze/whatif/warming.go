package whatif

import (
	"time"

	"piscope/internal/record"
)

// Pi's rule for refreshing a cache. Times are in ms since the real request.
const (
	idleLimit = int64(30 * time.Minute / time.Millisecond)
	busyLimit = int64(time.Hour / time.Millisecond)
	// idleOdds is the chance that Pi gives a user of coming back.
	idleOdds = 0.15
	// leastGain is the dollars that a refresh must be expected to save.
	leastGain = 0.05
)

var warmingModes = []record.Warming{record.WarmOff, record.WarmStreaming, record.WarmIdle}

// A warmer is a model's cache under a lifetime and a mode of warming.
type warmer struct {
	model *model
	long  bool
	mode  record.Warming
}

func (q *request) recordedWarmer(mode record.Warming) warmer {
	return warmer{q.setup.model, q.long, mode}
}

// followedAtOnce reports whether the next request came before the cache of m could expire or be refreshed.
func (q *request) followedAtOnce(m *model) bool {
	return q.pause <= m.firstRefresh && q.refreshes == 0 && !q.last
}

// life is how long an unused cache lasts, in ms.
func (w warmer) life() int64 { return w.model.Caching.Lifetime(w.long).Milliseconds() }

// delay is the ms between refreshes.
func (w warmer) delay() int64 {
	const margin = 10_000
	return max(min(w.life()*9/10, w.life()-margin), 0)
}

// survives reports whether the cache outlasts the pause after q with so many refreshes.
func (w warmer) survives(q *request, refreshes int16) bool {
	pause := q.pause
	if refreshes > 0 {
		pause -= int64(refreshes) * w.delay()
	}
	return pause <= w.life() || pause <= q.setup.lifetime.Outlasted && w.model == q.setup.model && (w.long || !q.long)
}

// refreshes is how many Pi sends in a pause after q, whose prompt has so many tokens.
func (w warmer) refreshes(q *request, tokens float64, pause int64) int16 {
	c, delay := &w.model.Caching, w.delay()
	able := c.Warms && (c.WarmsThinking || !q.thinking) && w.model.Prices != nil && delay > 0
	if pause <= delay || !able || w.mode == record.WarmOff {
		return 0
	}
	prices, n := w.model.Prices, int64(tokens)
	missed := record.Usage{Input: n}
	if prices.CacheWrite > 0 {
		missed = record.Usage{CacheWrite: n}
	}
	loss := prices.Cost(&missed).Total - prices.Cost(&record.Usage{CacheRead: n}).Total
	cost := prices.Cost(&record.Usage{CacheRead: n, Output: 1}).Total
	var until int64
	if loss-cost >= leastGain {
		until = min(q.busy, busyLimit)
	}
	if w.mode == record.WarmIdle && idleOdds*loss-cost >= leastGain {
		until = max(until, idleLimit)
	}
	return int16(min(until, pause-1) / delay)
}
