package whatif

import (
	"piscope/internal/record"
)

// A pendingRequest is a request as the replay sent it.
type pendingRequest struct {
	*request
	node   *node
	tokens float64
	warmer warmer
	// stopped is set when the context changed as the run ended, which ends warming.
	stopped bool
}

// request books the request at n as the change would have it, and returns its size.
func (r *replay) request(n *node, q *request) float64 {
	b := &r.b
	if r.calibrating {
		q.messages = float32(b.messages)
	}
	system := float64(q.system)
	recorded := positive(q.prompt() - system)
	// What the sizes do not explain stays in the request. Where they explain too
	// much, as when something prunes the context unrecorded, the change shrinks with it.
	grown := float64(float32(b.messages) - q.messages)
	if modelled := float64(q.messages); recorded < modelled {
		grown *= recorded / modelled
	}
	messages := positive(recorded + grown)
	reused := float32(min(b.sent, messages))
	b.sent = messages
	if r.calibrating {
		q.reused = reused
		return q.prompt()
	}
	if q.declared != nil {
		system = positive(system - r.removed[q.declared])
	}
	tokens := q.prompt() + (system - float64(q.system)) + (messages - recorded)
	w := r.warmerFor(q)
	sameSize := tokens == q.prompt() && reused == q.reused
	sameCache := w.model == q.setup.model && r.target == nil && w.long == q.long && r.kept == r.wasKept
	if q.replayable && (!sameSize || !sameCache) {
		u := r.split(q, w, tokens, r.read(q, w, system, float64(reused)))
		r.rebook(n, replies, q.setup, &q.paid, &u)
	}
	if b.owed.requests > 0 {
		if q.replayable {
			r.bookFetches(n, q, w, tokens)
		}
		b.owed = fetch{}
	}
	p := &r.pending // filled in place: copying a literal stalls on its small fields
	p.request, p.node, p.tokens, p.warmer, p.stopped = q, n, tokens, w, false
	return tokens
}

// doubt is the tokens by which the declarations that leave a request may be smaller
// than their share by characters. Pi's recorded decisions stand within it: otherwise
// an error of a few tokens could move a compaction, and swamp a small saving.
func (r *replay) doubt(q *request) float64 {
	const sizingError = 0.25
	if q.declared == nil || r.Threshold(r.modelFor(q.setup).key) > 0 {
		return 0
	}
	return sizingError * r.removed[q.declared]
}

func (r *replay) warmerFor(q *request) warmer {
	w := warmer{r.modelFor(q.setup), q.long, q.setup.policy.Warming}
	if r.Cache != "" {
		w.long = r.Cache == LongCache
	}
	if w.model.Caching.LongLife == 0 && (r.Cache != "" || w.model != q.setup.model) {
		w.long = q.long && w.model == q.setup.model
	}
	if w.model == q.setup.model && q.setup.lifetime.Unasked {
		w.long = q.long
	}
	if r.Warming != "" {
		w.mode = r.Warming
	}
	return w
}

// read is the tokens that a request reads from the cache, when it has so many of
// prompt and tools, and of messages that were sent before. It reads the shares of
// them that the record did, unless the change decides whether the cache is there.
func (r *replay) read(q *request, w warmer, system, reused float64) float64 {
	recorded := float64(q.read)
	newCache := !q.setup.reportsCache && w.model != q.setup.model
	// A hit after a long pause was luck with one cache, and says nothing of another.
	otherCache := r.pending.request != nil && (w.model != q.setup.model || q.long && !w.long)
	sameModelNow := q.switched && r.target != nil
	revived := r.kept && (!r.wasKept && !q.switched && q.setup.reportsCache || sameModelNow) && !q.lostAnyway
	switch {
	case !r.kept && (r.wasKept || otherCache):
		return 0
	case revived, newCache && r.kept:
		return system + reused
	case recorded == 0:
		return 0
	}
	ofSystem, ofMessages := 1.0, 1.0
	if recorded < float64(q.system) {
		ofSystem = recorded / float64(q.system)
	}
	if q.reused > 0 {
		ofMessages = min(positive(recorded-float64(q.system))/float64(q.reused), 1)
	}
	return recorded + ofSystem*(system-float64(q.system)) + ofMessages*(reused-float64(q.reused))
}

// split divides a request's tokens as its provider bills them.
func (r *replay) split(q *request, w warmer, tokens, read float64) record.Usage {
	writes, fixed := q.setup.writesCache, int64(q.input)
	smallest := w.model.Caching.SmallestPrompt()
	if w.model == q.setup.model {
		if q.setup.leastCached < smallest { // the record refutes that limit, and shows no other
			smallest = 0
		}
	} else {
		rates := w.model.ListPrices
		writes = rates.CacheWrite > 0
		if rates.CacheRead == 0 { // it has no cache
			read = 0
		}
		if !q.setup.writesCache {
			fixed = 0
		}
	}
	u := record.Usage{Output: int64(q.output)}
	if whole(read) >= smallest {
		u.CacheRead = min(whole(read), whole(tokens))
	}
	u.Input = whole(tokens) - u.CacheRead
	if writes && u.Input > fixed && u.Prompt() >= smallest {
		u.Input, u.CacheWrite = fixed, u.Input-fixed
	}
	sameLifetime := w.long == q.long && w.model == q.setup.model
	switch {
	case sameLifetime && q.write > 0:
		u.CacheWrite1h = u.CacheWrite * int64(q.write1h) / int64(q.write)
	case w.long && (w.model.Caching.LongWrites || sameLifetime):
		u.CacheWrite1h = u.CacheWrite
	}
	return u
}

// settleRefreshes decides the refreshes after the pending request, and whether its
// cache is there for the next. The next request takes its place, or the tape ends.
func (r *replay) settleRefreshes() {
	p := &r.pending
	if r.calibrating || p.request == nil {
		return
	}
	q := p.request
	if q.followedAtOnce(q.setup.model) && q.followedAtOnce(p.warmer.model) {
		r.wasKept, r.kept = true, true
		return
	}
	n, was := r.refreshesAfter(p), p.recordedWarmer("")
	r.wasKept, r.kept = was.survives(q, q.refreshes), p.warmer.survives(q, n)
	unchanged := n == q.refreshes && (n == 0 || p.warmer.model == was.model && p.tokens == q.prompt())
	if unchanged || !q.replayable {
		return
	}
	e := entry{lane: q.lane, week: p.node.week, to: refreshes}
	r.out.book(e, &record.Usage{CacheRead: q.refreshTokens, Output: int64(q.refreshes)}, record.Cost{Total: q.refreshCost}, -1)
	u := record.Usage{CacheRead: whole(p.tokens), Output: 1}
	rates, factor := r.pricing(q.setup, &q.paid)
	for range n {
		r.out.book(e, &u, rates.Cost(&u), factor)
		r.onTarget(q.lane, &u)
	}
	r.out.refreshes += int64(n - q.refreshes)
}

func (r *replay) refreshesAfter(p *pendingRequest) int16 {
	pause := p.pause
	if p.last && p.warmer.mode == record.WarmIdle && p.setup.policy.Warming != record.WarmIdle {
		pause = max(pause, idleLimit) // nothing says when Pi was closed, so assume the worst
	}
	n := p.warmer.refreshes(p.request, p.tokens+r.doubt(p.request), pause)
	switch {
	case p.stopped:
		return 0
	case n == p.expected && p.warmer.long == p.long && p.warmer.mode != record.WarmOff:
		return p.refreshes
	case p.refreshes < p.expected: // something that is not recorded stopped them
		return min(n, p.refreshes)
	}
	return n
}
