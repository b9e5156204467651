package whatif

import (
	"math"
	"slices"

	"piscope/internal/record"
)

// A reach is how far a session went, and so which changes leave it as it is. Most
// sessions are too small for most changes, and need no replay of them.
type reach struct {
	// context is the largest that Pi compared with its threshold. It is infinite if
	// the session was compacted, or should have been.
	context float64
	// earliest and latest are when the requests that can be replayed were sent, in ms.
	earliest, latest int64
	text             int32 // the characters of the longest result
	// short and long are the cache lifetimes of those requests, on a model that lets Pi choose one.
	short, long bool
	partial     bool // some request cannot be replayed
	models      []*model
	// warming lists the modes under which Pi would have sent other refreshes.
	warming []record.Warming
}

// measureReach follows the unchanged replay, which notes the largest context.
func (r *replay) measureReach() {
	x := &r.reach
	x.earliest = math.MaxInt64
	for i := range r.nodes {
		x.text = max(x.text, r.nodes[i].text)
		if r.nodes[i].kind == compactionNode {
			x.context = math.Inf(1)
		}
	}
	for i := range r.requests {
		q := &r.requests[i]
		if !slices.Contains(x.models, q.setup.model) {
			x.models = append(x.models, q.setup.model)
		}
		if x.context > q.setup.threshold {
			x.context = math.Inf(1)
		}
		if q.replayable && q.started != 0 {
			x.earliest, x.latest = min(x.earliest, q.started), max(x.latest, q.started)
		}
		x.partial = x.partial || !q.replayable
		if q.replayable && q.setup.heedsRetention() {
			x.short, x.long = x.short || !q.long, x.long || q.long
		}
		if q.followedAtOnce(q.setup.model) {
			continue
		}
		for _, mode := range warmingModes {
			p := pendingRequest{request: q, tokens: q.prompt(), warmer: q.recordedWarmer(mode)}
			if r.refreshesAfter(&p) != q.refreshes && !slices.Contains(x.warming, mode) {
				x.warming = append(x.warming, mode)
			}
		}
	}
}

// spares reports whether the change is sure to leave the session as recorded.
func (r *reach) spares(c *Change) bool {
	return c.Model == "" && c.KeepRecent == 0 && len(c.Without) == 0 &&
		!slices.ContainsFunc(r.models, func(m *model) bool { at := c.Threshold(m.key); return at > 0 && r.context > float64(at) }) &&
		(c.CapResults == 0 || int64(r.text) <= 4*c.CapResults) &&
		(c.Cache == "" || !r.partial && (c.Cache == LongCache && !r.short || c.Cache == ShortCache && !r.long)) &&
		!slices.Contains(r.warming, c.Warming)
}
