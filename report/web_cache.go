package report

import (
	"cmp"
	"slices"
	"strconv"

	"piscope/analyze/cache"
	"piscope/analyze/carry"
	"piscope/analyze/why"
	"piscope/render"
)

// Cache lays out the shares, the loss by cause and the misses. It leaves to the tips any step
// that they give. A miss leads to its request, if that is among the points.
func (w Web) Cache(r cache.Result, tips []why.Advice, points []carry.ContextPoint) *Section {
	if r.Tokens.Prompt() == 0 && r.MissCount == 0 {
		return nil
	}
	s, v := &Section{ID: "cache", Title: "Cache"}, new(render.View)
	v.Add(cacheFacts(&r))
	addUnusedCaches(v, r.Unused, func(step string) bool {
		return slices.ContainsFunc(tips, func(a why.Advice) bool { return a.Step == step })
	})
	causes := lossTable(&r)
	causes.Columns[0].Fit = render.Wrap
	for i, l := range r.Losses {
		causes.Rows[i][0] = render.Text(causeTitle(l.Cause))
	}
	linkColumn(causes, "Cause", func(i int) render.Link { return render.Part("cause", string(r.Losses[i].Cause)) })
	v.Add(causes)
	addLossNotes(v, &r)
	v.Add(requestMisses(r, "Costliest misses", 5, points), partial(len(r.Misses), r.MissCount, "misses"))
	s.Blocks = w.blocks(v.Blocks...)
	detail := func(key, title string, count int64, worst render.Block) {
		own := r
		own.Misses = only(r.Misses, func(m cache.Miss) bool { return slices.Contains(missKeys(&m), key) })
		if len(own.Misses) > 0 {
			worst = nil
		}
		s.Details = append(s.Details, Detail{"cause", key, title + ": " + render.Plural(count, "miss"),
			w.blocks(requestMisses(own, "", 10, points), worst, partial(len(own.Misses), count, "such misses"))})
	}
	for _, l := range r.Losses {
		worst := new(render.Facts)
		worst.Add("The costliest", render.Place(l.Worst.File, l.Worst.Line))
		detail(string(l.Cause), causeTitle(l.Cause), l.Count, worst)
	}
	for _, n := range r.NotLost {
		detail(string(n.Reason), noLossWords[n.Reason].brief, n.Count, nil)
	}
	return s
}

// causeTitle is longer than a terminal has room for.
func causeTitle(cause cache.Cause) string {
	return cmp.Or(map[cache.Cause]string{
		cache.CauseIdle: "idle past the cache's life", cache.CauseModel: "model changed", cache.CauseThinking: "thinking level changed",
		cache.CausePrompt: "prompt changed", cache.CauseTools: "tools changed", cache.CauseEdit: "context edited", cache.CauseBranch: "branch jump",
	}[cause], causeName(cause))
}

// requestMisses is the table of misses, with the request of each that is among the points.
func requestMisses(r cache.Result, heading string, top int, points []carry.ContextPoint) *render.Table {
	t := headed(missTable(&r), heading, top)
	t.Columns = append(t.Columns, render.Column{Name: "Request"})
	for row, i := range r.CostliestMisses() {
		if at := slices.IndexFunc(points, func(p carry.ContextPoint) bool { return p.Line == r.Misses[i].Line }); at >= 0 {
			t.Rows[row] = append(t.Rows[row], render.Int(points[at].Request).To(render.Part("request", strconv.Itoa(points[at].Request))))
		}
	}
	return t
}

// missKeys names the details that list a miss: its causes, or why it lost nothing.
func missKeys(m *cache.Miss) (keys []string) {
	if m.NoLoss != "" {
		return []string{string(m.NoLoss)}
	}
	for _, cause := range m.Causes {
		keys = append(keys, string(cmp.Or(m.Pattern, cause)))
	}
	return keys
}

// MissWords is a miss in words, for a chart to show.
type MissWords struct {
	Keys  []string `json:"keys"`
	After string   `json:"after"`
	Loss  string   `json:"loss"`
}

// WordMisses words each miss.
func WordMisses(misses []cache.Miss) (words []MissWords) {
	for i := range misses {
		m := &misses[i]
		words = append(words, MissWords{missKeys(m), missAfter(m), missCost(m.LostCost, m.CostBasis).String()})
	}
	return words
}
