package whatif

// What the agent of the cautious replay does about context that it lost.
const (
	rereadRequests = 5   // after a compaction
	callTokens     = 100 // the reply to each such request
)

// A fetch is what the agent has to get back before the next recorded request.
type fetch struct {
	tokens   float64
	requests int32
}

// A reread is text that the agent read again, which the context holds after a node.
// Branches share the list, so it never changes.
type reread struct {
	after   int32
	earlier *reread
}

// drop notes that the change dropped context, and what the cautious agent fetches for it.
func (r *replay) drop(f fetch) {
	r.out.drops++
	if b := &r.b; r.caution.on {
		b.owed = fetch{b.owed.tokens + f.tokens, b.owed.requests + f.requests}
		r.out.fetched += f.tokens
	}
}

// expectSummary notes that the next recorded summary is the one at a position. If Pi made
// it by itself, a compaction of the replay's takes its place and is not an added one:
// what the agent read after it is on the tape already.
func (r *replay) expectSummary(at int32) {
	if int(at) < len(r.summaries) && r.summaries[at].automatic {
		r.unmatched++
	}
}

// compacted follows a compaction at leaf that Pi makes by itself.
func (r *replay) compacted(leaf int32) {
	b := &r.b
	keepsLess := r.KeepRecent > 0 && r.KeepRecent < b.setup.policy.KeepRecent
	if r.unmatched > 0 && !keepsLess {
		r.unmatched--
		return
	}
	tokens := float64(r.caution.reread)
	r.drop(fetch{tokens, rereadRequests})
	if tokens > 0 {
		b.messages, b.estimate, b.rereads = b.messages+tokens, b.estimate+tokens, &reread{leaf, b.rereads}
	}
}

// splitRereads sizes what was read again that a compaction at cut keeps, and what it summarises.
func (r *replay) splitRereads(cut int32) (kept, brief float64) {
	tokens := float64(r.caution.reread)
	for x := r.b.rereads; x != nil && x.after >= r.b.cut; x = x.earlier {
		if x.after >= cut {
			kept += tokens
		} else {
			brief += min(tokens, rereadRequests*briefResult/4)
		}
	}
	return kept, brief
}

// bookFetches adds the requests that get back what is owed, in equal parts, before the
// one at n of so many tokens. That one has paid for every token that was not in the
// cache, so these only read.
func (r *replay) bookFetches(n *node, q *request, w warmer, tokens float64) {
	owed := r.b.owed
	rates, factor := r.pricing(q.setup, &q.paid)
	for i := range owed.requests {
		size := positive(tokens - owed.tokens*float64(i+1)/float64(owed.requests))
		var read float64
		if q.setup.reportsCache || w.model != q.setup.model {
			read = size
		}
		u := r.split(q, w, size, read)
		u.Output = callTokens
		r.out.book(entry{lane: q.lane, week: n.week, to: replies}, &u, rates.Cost(&u), factor)
	}
}
