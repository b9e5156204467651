package whatif

// learnLifetimes notes on a tape what its hits and misses show of the cache's
// lifetime, and keeps the latest retention that any session has shown.
func (h *History) learnLifetimes(t *tape) {
	var unmarked bool
	for _, s := range h.current.setups.All {
		s.lifetime = h.Cache.LifetimeOf(s.billed)
		unmarked = unmarked || s.lifetime.Long
	}
	for i := 0; unmarked && i < len(t.requests); i++ {
		q := &t.requests[i]
		q.long = q.long || q.setup.lifetime.Long
	}
	last := &t.requests[len(t.requests)-1]
	switch s := last.setup; {
	case !s.heedsRetention():
	case last.long:
		h.retention, h.marksLong = LongCache, last.write1h > 0 || !s.lifetime.Long
	case s.lifetime.Expired, h.marksLong && s.writesCache:
		h.retention = ShortCache
	}
}

// heedsRetention reports whether PI_CACHE_RETENTION changes how long the cache lasts.
func (s *setup) heedsRetention() bool {
	return s.Caching.LongLife > s.Caching.Life && !s.lifetime.Unasked
}
