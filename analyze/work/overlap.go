package work

import "piscope/internal/record"

// An overlapReader finds the replies whose input also holds their cached tokens, as
// some provider extensions report it. A miss of half the prompt has much the same
// figures, so it takes a sign that such a miss would hardly give.
type overlapReader struct {
	// Of the latest reply:
	model         string
	input, cached int64
	// known is set while the model's replies fit a sign that one of them gave.
	known bool
}

const (
	// leastOverlap is the smallest cache whose size is no match by chance.
	leastOverlap = 4096
	// uncachedTail is the most that follows the last cache marker.
	uncachedTail = 16
	// cacheBlock is the most that a provider which caches in blocks leaves unread.
	cacheBlock = 256
)

func (r *overlapReader) mark(e *Step) {
	u := &e.Usage
	if e.BilledModel != r.model {
		*r = overlapReader{model: e.BilledModel}
	}
	cached := u.CacheRead + u.CacheWrite
	if cached > 0 {
		r.known = u.Input >= cached && (r.known || r.shows(u, cached))
		u.InputHoldsCache = r.known
	}
	r.input, r.cached = u.Input, cached
}

func (r *overlapReader) shows(u *record.Usage, cached int64) bool {
	switch {
	case u.Reported == u.Input+u.Output:
		return true
	case cached < leastOverlap:
		return false
	case u.CacheWrite > 0 && u.Input-cached <= uncachedTail:
		return true
	case r.cached == 0 || r.input < r.cached:
		return false
	}
	twiceEqual := u.Input-cached <= uncachedTail && r.input-r.cached <= uncachedTail
	// It read what the reply before called its input, and not that and its reads together.
	readInput := u.CacheRead > r.cached && u.CacheRead <= r.input && r.input-u.CacheRead <= cacheBlock
	return twiceEqual || readInput
}
