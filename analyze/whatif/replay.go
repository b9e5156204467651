package whatif

import (
	"piscope/analyze"
	"piscope/internal/record"
)

// A replay runs one tape under a change.
type replay struct {
	*tape
	*trial
	// calibrating is set for the unchanged replay, which notes its sizes on the tape.
	calibrating bool
	b           branchState
	// The cache after the latest request of the file, as recorded and as replayed.
	wasKept, kept bool
	// pending is that request, whose refreshes wait until it is known whether a
	// compaction ended them.
	pending pendingRequest
	work    int
	// unmatched is the recorded automatic compactions, the next one included, that no
	// compaction of the replay stands for yet.
	unmatched int
	// opened is the model whose share is open, and the totals when it was opened.
	opened share
	// latest is the threshold last asked for, which every request asks for again.
	latest struct {
		setup     *setup
		threshold float64
	}
}

// A trial is a change made ready to run, and what it has come to so far.
type trial struct {
	Change
	key     trialKey
	caution caution
	target  *model
	measure analyze.Measure
	// removed is the tokens that leave each prompt.
	removed map[*declared]float64
	out     outcome
}

// A trialKey names one replay of a change.
type trialKey struct {
	change  string
	caution caution
}

// A branchState is the context at a node.
type branchState struct {
	// messages is its size without the prompt and tools. It starts with a summary,
	// then has the nodes from cut on.
	messages, summary float64
	cut               int32
	// estimate is Pi's own count of those nodes.
	estimate float64
	// sent is how much of it the latest request sent.
	sent float64
	// measured and tail add up to the size that Pi compares with its threshold.
	measured, tail float64
	setup          *setup
	midRun         bool
	// deciding is set once the context or the threshold differs from the record's.
	// From then on Pi's own compactions are decided again.
	deciding bool
	// In the cautious replay, what the agent is yet to fetch and what it has read again.
	owed    fetch
	rereads *reread
}

func (r *replay) run() {
	forks := make(map[int32]branchState)
	r.expectSummary(0)
	for i := range r.nodes {
		n, at := &r.nodes[i], int32(i)
		if n.parent != at-1 {
			r.b = forks[n.parent]
		}
		switch n.kind {
		case requestNode:
			r.reply(n, at)
		case compactionNode:
			r.recordedCompaction(n, at)
			r.expectSummary(n.link + 1)
		case branchSummaryNode:
			r.reprice(n, &r.summaries[n.link], 0)
			r.add(n)
			r.expectSummary(n.link + 1)
		default:
			r.add(n)
		}
		if n.forked {
			forks[at] = r.b
		}
	}
	r.settleRefreshes()
}

// A weight is a node's size: measured, as Pi estimates it, and in a request for a summary.
type weight struct{ size, estimate, brief float64 }

func (r *replay) own(n *node) (w weight, cut bool) {
	units, cut := r.units(n)
	w = weight{size: float64(n.size), estimate: float64((units + 3) / 4)}
	switch {
	case cut:
		perUnit := w.size / float64(n.units)
		w.size, w.brief = perUnit*float64(units), perUnit*float64(min(int64(n.brief), 4*r.CapResults))
	case n.brief == n.units:
		w.brief = w.size
	default:
		w.brief = w.size * float64(n.brief) / float64(n.units)
	}
	return w, cut
}

// units is a node's characters, after any cut. The cautious agent fetches half of what was cut.
func (r *replay) units(n *node) (units int64, cut bool) {
	if over := int64(n.text) - 4*r.CapResults; r.CapResults > 0 && over > 0 {
		return int64(n.units) - over + over/2*count(r.caution.on), true
	}
	return int64(n.units), false
}

// weigh is what a node adds to a context that starts at from. An edit adds the
// difference that it makes, if its target is still there.
func (r *replay) weigh(n *node, from int32) (w weight, cut bool) {
	w, cut = r.own(n)
	if n.kind != editNode {
		return w, cut
	}
	if n.link < from {
		return weight{}, false
	}
	old, _ := r.own(&r.nodes[n.link])
	return weight{w.size - old.size, w.estimate - old.estimate, w.brief - old.brief}, false
}

func (r *replay) add(n *node) {
	b := &r.b
	w, cut := r.weigh(n, b.cut)
	b.messages, b.tail, b.estimate = positive(b.messages+w.size), b.tail+w.estimate, b.estimate+w.estimate
	if cut {
		b.deciding = true
		r.drop(fetch{tokens: float64(n.size) - w.size, requests: 1}) // as much as is still left out
		r.out.cuts += count(n.counted)
	}
}

func (r *replay) reply(n *node, at int32) {
	b, q := &r.b, &r.requests[n.link]
	r.settleRefreshes()
	if r.calibrating {
		if b.measured > 0 && b.setup == q.setup {
			q.setup.passed = max(q.setup.passed, b.measured+b.tail*float64(count(b.midRun)))
		}
	} else {
		r.turnTo(q)
		b.deciding = b.deciding || r.alters(q)
	}
	b.setup = q.setup
	if b.midRun {
		r.check(n, n.parent)
	}
	if n.pruned {
		gone := r.pruned(at, b.cut)
		b.messages, b.sent = positive(b.messages-gone), positive(b.sent-gone)
	}
	prompt := r.request(n, q)
	r.add(n)
	if q.usable {
		b.measured, b.tail = prompt+r.doubt(q)+float64(q.output), 0
	}
	b.midRun = !q.endsRun
	next := int(at) + 1
	recordedNext := next < len(r.nodes) && r.nodes[next].parent == at && r.confirms(&r.nodes[next])
	if q.endsRun && q.usable && !recordedNext {
		r.pending.stopped = r.check(n, at)
	}
}

// pruned is the tokens that the request at a node was the first to lack, of a context that starts at from.
func (r *replay) pruned(at, from int32) (tokens float64) {
	for _, p := range r.prunings[at] {
		if p.node >= from {
			w, _ := r.own(&r.nodes[p.node])
			tokens += p.share * w.size
		}
	}
	return tokens
}

// alters reports whether the change moves a request's threshold or its context.
func (r *replay) alters(q *request) bool {
	return r.KeepRecent > 0 || r.threshold(q.setup) != q.setup.threshold || q.declared != nil && r.removed[q.declared] > 0
}

func (r *replay) modelFor(s *setup) *model {
	if r.target != nil {
		return r.target
	}
	return s.model
}

// threshold is the context above which Pi compacts. No setting puts it beyond the window.
func (r *replay) threshold(s *setup) float64 {
	if s != r.latest.setup {
		r.latest.setup, r.latest.threshold = s, r.findThreshold(s)
	}
	return r.latest.threshold
}

func (r *replay) findThreshold(s *setup) float64 {
	window := s.window
	if r.target != nil && r.target != s.model {
		window = r.target.Window
	}
	switch at := r.Threshold(r.modelFor(s).key); {
	case at > 0 && (window == 0 || at < window):
		return float64(at)
	case window != s.window:
		return s.limit(window)
	}
	return s.threshold
}

// pricing is the rates and the factor by which a changed request is priced.
func (r *replay) pricing(s *setup, like *paid) (*record.Prices, float64) {
	if m := r.modelFor(s); m != s.model {
		return m.rates[like.lane], 1
	}
	return s.rates[like.lane], like.factor
}

// rebook puts a changed request in place of its record.
func (r *replay) rebook(n *node, to part, s *setup, p *paid, changed *record.Usage) {
	r.onTarget(p.lane, changed)
	u := p.usage() // and then the difference
	sameTokens := changed.Input == u.Input && changed.Output == u.Output && changed.CacheRead == u.CacheRead && changed.CacheWrite == u.CacheWrite
	if sameTokens && changed.CacheWrite1h == u.CacheWrite1h && r.modelFor(s) == s.model {
		return
	}
	rates, factor := r.pricing(s, p)
	was, now := s.rates[p.lane].Cost(&u), rates.Cost(changed)
	u.Input, u.Output = changed.Input-u.Input, changed.Output-u.Output
	u.CacheRead, u.CacheWrite = changed.CacheRead-u.CacheRead, changed.CacheWrite-u.CacheWrite
	more := func(now, was float64) float64 { return now*factor - was*p.factor }
	r.out.book(entry{lane: p.lane, week: n.week, to: to}, &u, record.Cost{
		Input: more(now.Input+now.CacheWrite, was.Input+was.CacheWrite), Output: more(now.Output, was.Output),
		CacheRead: more(now.CacheRead, was.CacheRead), Total: more(now.Total, was.Total),
	}, 1)
}

// positive is max(x, 0), without the built-in's slow care for NaN.
func positive(x float64) float64 {
	if x > 0 {
		return x
	}
	return 0
}

func whole(tokens float64) int64 { return int64(positive(tokens) + 0.5) }
