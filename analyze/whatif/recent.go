package whatif

import (
	"cmp"
	"slices"
	"time"

	"piscope/analyze"
)

// RecentDays is how far back from the newest request the search looks. Older habits
// are no reason to change a setting now.
const RecentDays = 30

// A period is the recent work of a history.
type period struct {
	// since is when it starts, in ms, or 0 if nothing that can be replayed is older.
	since   int64
	tapes   []*tape
	spend   amounts     // of what can be replayed
	models  []*modelUse // by key, those whose spend the measure counts
	tokens  laneTokens
	measure analyze.Measure
}

// A modelUse is what a period holds of one model.
type modelUse struct {
	*model
	spend amounts
	// largest is its largest request. inForce is the highest threshold that today's settings
	// give it in any workspace, and recorded the highest that it ran under.
	largest, inForce, recorded float64
}

// recent must not be called until every session has ended.
func (h *History) recent() *period {
	if h.period != nil {
		return h.period
	}
	p := new(period)
	since := h.newest - RecentDays*24*time.Hour.Milliseconds()
	if slices.ContainsFunc(h.tapes, func(t *tape) bool { return t.reach.earliest < since }) {
		p.since = since
	}
	for _, t := range h.tapes {
		if t.reach.latest >= p.since {
			p.add(t)
		}
	}
	p.measure = p.tokens.measure()
	p.models = slices.DeleteFunc(p.models, func(u *modelUse) bool { return u.spend.worth(p.measure) == 0 })
	slices.SortFunc(p.models, func(a, b *modelUse) int { return cmp.Compare(a.key, b.key) })
	h.period = p
	return p
}

func (p *period) add(t *tape) {
	p.tapes = append(p.tapes, t)
	pay := func(s *setup, paid *paid, refreshes float64) *modelUse {
		u, usage := p.use(s.model), paid.usage()
		dollars := s.rates[paid.lane].Cost(&usage).Total*paid.factor + refreshes
		u.spend[paid.lane] += dollars
		p.spend[paid.lane] += dollars
		p.tokens[paid.lane] += usage.Tokens()
		return u
	}
	var now int64
	for i := range t.nodes {
		switch n := &t.nodes[i]; n.kind {
		case requestNode:
			q := &t.requests[n.link]
			if now = q.started; q.replayable && now >= p.since {
				u := pay(q.setup, &q.paid, q.refreshCost)
				u.largest, u.recorded = max(u.largest, q.prompt()), max(u.recorded, q.setup.threshold)
				u.inForce = max(u.inForce, q.setup.limit(u.Window))
			}
		case compactionNode, branchSummaryNode:
			if s := &t.summaries[n.link]; s.replayable && now >= p.since {
				pay(s.setup, &s.paid, 0)
			}
		default:
		}
	}
}

func (p *period) use(m *model) *modelUse {
	for _, u := range p.models {
		if u.model == m {
			return u
		}
	}
	p.models = append(p.models, &modelUse{model: m})
	return p.models[len(p.models)-1]
}

// A share is what a change saves on the requests to one model.
type share struct {
	model       *model
	saved       amounts
	compactions int64
}

func (o *outcome) addShare(s share) {
	for i := range o.shares {
		if own := &o.shares[i]; own.model == s.model {
			own.saved.add(s.saved, 1)
			own.compactions += s.compactions
			return
		}
	}
	o.shares = append(o.shares, s)
}

// shareOf adds up the shares of the models that pass, or of all if that is nil.
func (o *outcome) shareOf(passes func(*model) bool) (sum share) {
	for _, s := range o.shares {
		if passes == nil || passes(s.model) {
			sum.saved.add(s.saved, 1)
			sum.compactions += s.compactions
		}
	}
	return sum
}

// turnTo makes what follows the share of a request's model, or nobody's if it is too old. A model
// with no threshold owes its smaller context to the one before it, whose share stays open.
func (r *replay) turnTo(q *request) {
	m := q.setup.model
	if q.started < r.since {
		m = nil
	}
	if m != r.opened.model && (m == nil || r.opened.model == nil || !r.Compacts() || r.Threshold(m.key) > 0) {
		r.closeShare(m)
	}
}

// closeShare credits a model with all since its share was opened, and opens that of the next.
func (r *replay) closeShare(next *model) {
	now := share{next, r.out.saved(), r.out.compactions}
	s := share{r.opened.model, now.saved, now.compactions - r.opened.compactions}
	s.saved.add(r.opened.saved, -1)
	if s.model != nil && s != (share{model: s.model}) {
		r.out.addShare(s)
	}
	r.opened = now
}

// tryRecent replays changes on the recent tapes, in one pass.
func (h *History) tryRecent(changes ...Change) {
	changes = slices.Clone(changes)
	for i := range changes {
		changes[i].since = h.recent().since
	}
	h.tryCautious(changes...)
}

// recentSaving is what a change saves in the recent period on the models that pass, as
// in shareOf: if the agent does the same work, and cautiously.
func (h *History) recentSaving(c Change, passes func(*model) bool) (plain share, cautious amounts) {
	c.since = h.recent().since
	plain, cautious = h.outcome(c).shareOf(passes), h.cautious(c).shareOf(passes).saved
	for lane := range cautious {
		cautious[lane] = min(cautious[lane], plain.saved[lane])
	}
	return plain, cautious
}

// merit is what the search ranks by.
func (h *History) merit(c Change, passes func(*model) bool) float64 {
	_, saved := h.recentSaving(c, passes)
	return saved.worth(h.recent().measure)
}
