package whatif

import (
	"cmp"

	"piscope/internal/record"
)

// summaryInstructions is the tokens of Pi's own text in a request for a summary.
const summaryInstructions = 450

// check compacts the context at leaf if Pi would, and reports whether it did. The
// summary is counted and priced like the request at the node by.
func (r *replay) check(by *node, leaf int32) bool {
	b := &r.b
	if r.calibrating {
		r.reach.context = max(r.reach.context, b.measured+b.tail)
	}
	if r.calibrating || !b.deciding || b.measured == 0 || b.measured+b.tail <= r.threshold(b.setup) {
		return false
	}
	cut := r.findCut(leaf)
	if cut == record.NoEntry {
		return false
	}
	brief := r.compact(leaf, cut, r.newSummary.carried)
	r.compacted(leaf)
	if like := &r.requests[by.link].paid; like.replayable {
		u := record.Usage{Input: whole(brief + summaryInstructions), Output: whole(r.newSummary.written)}
		rates, factor := r.pricing(b.setup, like)
		r.out.book(entry{lane: like.lane, week: by.week, to: summaries}, &u, rates.Cost(&u), factor)
		r.onTarget(like.lane, &u)
		r.out.compactions++
	}
	return true
}

// findCut is the first node that Pi keeps, or NoEntry if it has nothing to summarise.
func (r *replay) findCut(leaf int32) int32 {
	const free, perNode = 1_000_000, 200 // as with a Path, no real session comes near
	keep := float64(cmp.Or(r.KeepRecent, r.b.setup.policy.KeepRecent))
	if r.b.estimate < keep || r.work > free+perNode*len(r.nodes) {
		return record.NoEntry
	}
	cut, kept, again := int32(record.NoEntry), 0.0, r.b.rereads
	for at := leaf; at >= r.b.cut; at = r.nodes[at].parent {
		r.work++
		n := &r.nodes[at]
		for ; again != nil && again.after >= at; again = again.earlier {
			kept += float64(r.caution.reread)
		}
		if kept >= keep && cut != record.NoEntry {
			if n.units > 0 {
				return cut
			}
			continue
		}
		if n.kind == editNode {
			w, _ := r.weigh(n, r.b.cut)
			kept += w.estimate
		} else {
			units, _ := r.units(n)
			kept += float64((units + 3) / 4)
		}
		if n.cutPoint {
			cut = at
		}
	}
	return record.NoEntry
}

// compact leaves a summary and the nodes from cut on. It returns the tokens that
// the summary was written from.
func (r *replay) compact(leaf, cut int32, summary float64) (brief float64) {
	b := &r.b
	again, brief := r.splitRereads(cut)
	brief, b.messages, b.estimate = brief+b.summary, summary+again, again
	for at := leaf; at >= b.cut; at = r.nodes[at].parent {
		r.work++
		n := &r.nodes[at]
		if at >= cut && (n.kind != editNode || n.link >= cut) {
			w, _ := r.weigh(n, cut)
			b.messages, b.estimate = b.messages+w.size, b.estimate+w.estimate
			if n.pruned {
				b.messages -= r.pruned(at, cut)
			}
		} else {
			w, _ := r.weigh(n, b.cut)
			brief += w.brief
		}
	}
	b.cut, b.summary, b.messages, b.sent, b.measured, b.tail = cut, summary, max(b.messages, summary), 0, 0, 0
	return max(brief, 0)
}

// confirms reports whether n is a compaction that the replay would make too. Its
// record is then a better guide to its size and cost than any estimate.
func (r *replay) confirms(n *node) bool {
	b := &r.b
	sameCut := n.kind == compactionNode && r.CapResults == 0 && r.KeepRecent == 0 && r.summaries[n.link].cut > b.cut
	return sameCut && b.measured > 0 && b.measured+b.tail > r.threshold(b.setup)
}

func (r *replay) recordedCompaction(n *node, at int32) {
	b, s := &r.b, &r.summaries[n.link]
	switch {
	case r.calibrating:
		s.judge(b)
		s.brief = float32(r.compact(at, max(s.cut, b.cut), float64(s.size)))
	case s.automatic && b.deciding && !r.confirms(n):
		if s.replayable {
			r.rebook(n, summaries, s.setup, &s.paid, new(record.Usage))
		}
		r.out.compactions -= count(n.counted)
		return
	case s.cut <= b.cut && b.deciding: // the replay has just summarised all that it would
		r.reprice(n, s, 0)
		return
	default:
		brief := r.compact(at, max(s.cut, b.cut), float64(s.size))
		if s.automatic && b.deciding {
			r.compacted(at)
		} else if s.automatic {
			r.unmatched--
		}
		r.reprice(n, s, float64(float32(brief)-s.brief))
	}
	r.pending.stopped = r.pending.stopped || !b.midRun && r.pending.request != nil && r.pending.refreshes == 0
}

// reprice books a recorded summary that was written from so many more tokens.
func (r *replay) reprice(n *node, s *summary, more float64) {
	if r.calibrating || !s.replayable {
		return
	}
	u := s.usage()
	u.Input = whole(float64(u.Input) + more)
	r.rebook(n, summaries, s.setup, &s.paid, &u)
}
