package whatif

import (
	"cmp"
	"maps"
	"slices"

	"piscope/internal/record"
)

// The thresholds that the search tries, in tokens. Below the least, the assumption that the agent does
// the same work no longer deserves belief. Nor does it after a cut result, so the search cuts none.
var thresholds = []int64{400_000, 250_000, 150_000, 110_000, 80_000, 60_000}

// A setting must save this much to be worth changing: in dollars, and as a share of
// the spend that can be replayed.
const (
	leastSaving = 0.01
	leastShare  = 0.002
)

func (h *History) worthwhile() float64 { return max(leastSaving, leastShare*-h.recorded.gain()) }

// best is the change that saves most. A later one must beat an earlier one by a
// worthwhile amount, so list those that give up less first.
func (h *History) best(changes ...Change) Change {
	h.try(changes...)
	best := changes[0]
	for _, c := range changes[1:] {
		if h.outcome(c).gain() >= h.outcome(best).gain()+h.worthwhile() {
			best = c
		}
	}
	return best
}

// An axis is one setting, as the changes that differ from c only in it. The first
// leaves it as recorded.
type axis func(c Change) []Change

func vary[T any](values []T, set func(*Change, T)) axis {
	return func(c Change) []Change {
		var none T
		changes := make([]Change, 0, len(values)+1)
		for _, v := range append([]T{none}, values...) {
			set(&c, v)
			changes = append(changes, c)
		}
		return changes
	}
}

func compactAxis(tapes []*tape) axis {
	var largest, highest float64
	for _, t := range tapes {
		largest, highest = max(largest, t.reach.request), max(highest, t.reach.threshold)
	}
	reached := slices.DeleteFunc(slices.Clone(thresholds), func(t int64) bool { return float64(t) >= min(largest, highest) })
	return vary(reached, func(c *Change, t int64) { c.CompactAt = t })
}

// cacheAxis offers a lifetime only if some request had the other, on a model that heeds it.
// It leaves out the one that the user has now.
func cacheAxis(tapes []*tape, now Retention) axis {
	var values []Retention
	if now != LongCache && slices.ContainsFunc(tapes, func(t *tape) bool { return t.reach.short }) {
		values = append(values, LongCache)
	}
	if now != ShortCache && slices.ContainsFunc(tapes, func(t *tape) bool { return t.reach.long }) {
		values = append(values, ShortCache)
	}
	return vary(values, func(c *Change, r Retention) { c.Cache = r })
}

// warmingAxis offers the modes that beat today's. Sessions from before it was set
// would otherwise show a saving that the user already has.
func (h *History) warmingAxis() axis {
	var modes []record.Warming
	if slices.ContainsFunc(h.usedModels(), func(m *model) bool { return m.Caching.Warms }) {
		today := h.outcome(Change{Warming: h.options.Policy("", "").Warming}).gain()
		for _, mode := range warmingModes {
			if h.outcome(Change{Warming: mode}).gain() >= today+h.worthwhile() {
				modes = append(modes, mode)
			}
		}
	}
	return vary(modes, func(c *Change, m record.Warming) { c.Warming = m })
}

// unusedServers lists the MCP servers that declared tools and that nothing called,
// not even in an entry that a filter leaves out.
func (h *History) unusedServers() []string {
	seen, unused := make(map[string]bool), make(map[string]bool)
	for _, d := range h.prompts {
		for _, tool := range d.tools {
			if seen[tool.name] {
				continue
			}
			seen[tool.name] = true
			if server := h.Names.LikelyServer(tool.name); server != "" && !h.Names.Called(server) {
				unused[server] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(unused))
}

func (h *History) usedModels() (used []*model) {
	for _, m := range h.models.All {
		if m.used {
			used = append(used, m)
		}
	}
	slices.SortFunc(used, func(a, b *model) int { return cmp.Compare(a.key, b.key) })
	return used
}

// descend improves one setting at a time, until none can be. Settings interact, as a
// longer cache is worth less once the context is small, so each is tried again when
// another moves.
func (h *History) descend(c Change, axes []axis) Change {
	const mostRounds = 3
	for settled, i := 0, 0; settled < len(axes) && i < mostRounds*len(axes); i++ {
		next := h.best(axes[i%len(axes)](c)...)
		if next.key() != c.key() {
			c, settled = next, 0
		}
		settled++
	}
	return c
}

// search returns the best plan that may compact sooner, and the best that gives up nothing:
// those that pay, best first.
func (h *History) search() []Change {
	free, compact := []axis{cacheAxis(h.tapes, h.retention), h.warmingAxis()}, compactAxis(h.tapes)
	// An unused server is in every plan or none, as nothing else can make it worth having.
	plan := h.best(Change{}, Change{Without: h.unusedServers()})
	var plans []Change
	var bar float64
	for _, first := range [][]axis{nil, {compact}} {
		next := h.descend(plan, slices.Concat(first, free))
		if h.outcome(next).gain() >= bar+h.worthwhile() {
			plan, plans, bar = next, append(plans, next), h.outcome(next).gain()
		}
	}
	slices.Reverse(plans) // each beat the one before
	return plans
}

// Singles is the best value of each setting when it alone is changed, for those that
// pay. It leaves servers to the caller.
func (h *History) Singles() []Change {
	var changes []Change
	h.try(firstTried(h.tapes)...) // in one pass over the tapes
	for _, a := range []axis{compactAxis(h.tapes), cacheAxis(h.tapes, h.retention), h.warmingAxis()} {
		if c := h.best(a(Change{})...); !c.Empty() {
			changes = append(changes, c)
		}
	}
	return changes
}

// ExpectSearch says, before the first entry, that Result will search or that Singles will be asked for.
func (h *History) ExpectSearch() { h.expected = firstTried }

// firstTried is the changes that a search starts with, unless it finds unused servers.
func firstTried(tapes []*tape) []Change {
	warming := vary(warmingModes, func(c *Change, m record.Warming) { c.Warming = m })
	return slices.Concat(compactAxis(tapes)(Change{}), cacheAxis(tapes, "")(Change{}), warming(Change{}))
}
