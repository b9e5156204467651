package whatif

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"piscope/analyze/calls"
	"piscope/internal/record"
)

// A setting must save this much to be worth changing: in dollars or millions of weighted
// tokens, and as a share of the recent spend that can be replayed.
const (
	leastSaving = 0.01
	leastShare  = 0.002
)

func (h *History) worthwhile() float64 {
	p := h.recent()
	return max(leastSaving, leastShare*p.spend.worth(p.measure))
}

// beats reports whether a change saves a worthwhile amount more than another.
func (h *History) beats(c, other Change) bool {
	return h.merit(c, nil) >= h.merit(other, nil)+h.worthwhile()
}

// best is the change that saves most. A later one must beat an earlier one by a
// worthwhile amount, so list those that give up less first.
func (h *History) best(changes ...Change) Change {
	h.tryRecent(changes...)
	best := changes[0]
	for _, c := range changes[1:] {
		if h.beats(c, best) {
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

// cacheAxis offers a lifetime only if some recent request had the other, and the long one only
// if it pays where it is known to work. It leaves out the one that the user has now.
func (h *History) cacheAxis() axis {
	var values []Retention
	tapes, now := h.recent().tapes, h.retention
	if h.options.LongCache {
		now = LongCache
	}
	if now != LongCache && slices.ContainsFunc(tapes, func(t *tape) bool { return t.reach.short }) &&
		h.merit(Change{Cache: LongCache}, (*model).keepsLongCache) >= h.worthwhile() {
		values = append(values, LongCache)
	}
	if now != ShortCache && slices.ContainsFunc(tapes, func(t *tape) bool { return t.reach.long }) {
		values = append(values, ShortCache)
	}
	return vary(values, func(c *Change, r Retention) { c.Cache = r })
}

// keepsLongCache reports whether the provider is known to honour the long lifetime: it
// charges for it, or is OpenAI. A gateway in front of OpenAI may drop the request for it.
func (m *model) keepsLongCache() bool {
	return m.Caching.LongWrites || m.Caching.LongLife > m.Caching.Life && strings.HasPrefix(m.key, "openai/")
}

// warmingAxis offers the modes that beat today's. Sessions from before it was set
// would otherwise show a saving that the user already has.
func (h *History) warmingAxis() axis {
	var modes []record.Warming
	if slices.ContainsFunc(h.recent().models, func(u *modelUse) bool { return u.Caching.Warms }) {
		today := Change{Warming: h.options.Policy("", "").Warming}
		for _, mode := range warmingModes {
			if h.beats(Change{Warming: mode}, today) {
				modes = append(modes, mode)
			}
		}
	}
	return vary(modes, func(c *Change, m record.Warming) { c.Warming = m })
}

// unusedServers lists the MCP servers that declared tools and that nothing may have called.
func (h *History) unusedServers() []string {
	seen, unused := make(map[string]bool), make(map[string]bool)
	for _, d := range h.prompts {
		for _, tool := range d.tools {
			if seen[tool.name] {
				continue
			}
			seen[tool.name] = true
			if server := h.Names.LikelyServer(tool.name); h.ServerUnused(server) {
				unused[server] = true
			}
		}
	}
	var servers []string
	for _, server := range slices.Sorted(maps.Keys(unused)) {
		if !h.ServerOff(server) {
			servers = append(servers, h.ServerName(server))
		}
	}
	return servers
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

// stillDeclared keeps the servers whose tools a recent request carried.
func (h *History) stillDeclared(servers []string) []string {
	if len(servers) == 0 {
		return nil
	}
	p, tools, keys := h.recent(), make(map[string]bool), make(map[string]bool)
	var last *declared
	for _, t := range p.tapes {
		for i := range t.requests {
			if q := &t.requests[i]; q.declared != nil && q.declared != last && q.started >= p.since {
				last = q.declared
				for _, tool := range last.tools {
					tools[tool.name] = true
				}
			}
		}
	}
	for tool := range tools {
		maps.Copy(keys, serverKeys(h.Names.ServersOf(tool)))
	}
	return slices.DeleteFunc(servers, func(server string) bool { return !keys[calls.ServerKey(server)] })
}

// search returns the plans that pay, the one to take first: one that compacts sooner, and one
// that gives up nothing. None cuts results, since an agent that fetches the rest can spend more.
func (h *History) search(chosen map[string]int64) (plans []Change) {
	axes := []axis{h.cacheAxis(), h.warmingAxis()}
	// An unused server is in every plan or none, as nothing else can make it worth having.
	free := h.descend(h.best(Change{}, Change{Without: h.stillDeclared(h.unusedServers())}), axes)
	if len(chosen) > 0 {
		sooner := free
		sooner.CompactModelAt = chosen
		if sooner = h.descend(sooner, axes); h.beats(sooner, free) {
			plans = append(plans, sooner)
		}
	}
	if h.beats(free, Change{}) {
		plans = append(plans, free)
	}
	return plans
}

// Singles is the value to take of each setting when it alone is changed, for those that
// pay. It leaves servers to the caller.
func (h *History) Singles() []Change {
	chosen, _ := h.chooseThresholds()
	changes := []Change{h.best(Change{}, Change{CompactModelAt: chosen}), h.best(h.cacheAxis()(Change{})...), h.best(h.warmingAxis()(Change{})...)}
	return slices.DeleteFunc(changes, Change.Empty)
}
