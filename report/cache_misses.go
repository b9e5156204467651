package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"piscope/analyze"
	"piscope/analyze/branch"
	"piscope/analyze/cache"
	"piscope/render"
)

func missTable(r *cache.Result) *render.Table {
	const top = 10
	t := &render.Table{Heading: "Costliest misses", Top: top, More: showAll, Columns: []render.Column{
		{Name: "Time", Drop: 1},
		{Key: "model", Only: render.CSVOnly},
		{Name: "Tokens", Key: "missedTokens"},
		{Name: "By Pi", Key: "missedCost", Only: render.OnScreenIf(len(r.NotLost) > 0)}, // or it would repeat the loss
		{Name: "Lost", Only: render.ScreenOnly},
		{Key: "costBasis", Only: render.CSVOnly},
		{Key: "causes", Only: render.CSVOnly},
		{Key: "idleMs", Only: render.CSVOnly},
		{Name: "After", Key: "detail", Fit: render.Wrap, Least: 26},
		{Name: "At", Only: render.ScreenOnly, Fit: render.CutStart},
		{Key: "file", Only: render.CSVOnly},
		{Key: "line", Only: render.CSVOnly},
		{Key: "lostTokens", Only: render.CSVOnly},
		{Key: "lostCost", Only: render.CSVOnly},
		{Key: "lostEstimate", Only: render.CSVOnly},
		{Key: "noLoss", Only: render.CSVOnly},
		{Key: "pattern", Only: render.CSVOnly},
	}}
	for _, i := range r.CostliestMisses() {
		m := &r.Misses[i]
		var causes []string
		for _, cause := range m.Causes {
			causes = append(causes, string(cause))
		}
		lost := missCost(m.LostCost, m.CostBasis)
		if m.LostCost == nil && m.Estimate != nil {
			lost = estimated(*m.Estimate)
		}
		if m.NoLoss != "" {
			lost = dollars(0)
		}
		t.Add(render.Maybe(m.Time, render.Time), render.Text(m.Model), render.Tokens(m.MissedTokens), missCost(m.Cost, m.CostBasis), lost,
			render.Text(string(m.CostBasis)), render.Text(strings.Join(causes, " ")), render.Maybe(m.IdleMs, millis),
			render.Text(missAfter(m)), render.Place(m.File, m.Line), render.Text(m.File), render.Int(m.Line),
			render.Tokens(m.LostTokens), render.Maybe(m.LostCost, dollars), render.Maybe(m.Estimate, dollars), render.Text(string(m.NoLoss)), render.Text(string(m.Pattern)))
	}
	return t
}

// missAfter is what came before a miss, and why it lost nothing if so.
func missAfter(m *cache.Miss) string {
	var details []string
	for _, cause := range m.Causes {
		details = append(details, missDetail(m, cause))
	}
	if m.NoLoss != "" {
		details = append(slices.DeleteFunc(details, func(d string) bool { return d == string(cache.CauseUnknown) }), noLossWords[m.NoLoss].brief)
	}
	return strings.Join(details, "; ")
}

func missCost(d *analyze.Dollars, basis cache.CostBasis) render.Cell {
	cost := render.Maybe(d, dollars)
	if basis == cache.CostAtMost {
		return cost.AtMost()
	}
	if basis == cache.CostFromEarlierReply {
		return cost.Estimate()
	}
	return cost
}

func missDetail(m *cache.Miss, cause cache.Cause) string {
	switch cause {
	case cache.CauseIdle:
		return "idle " + millis(*m.IdleMs).String()
	case cache.CauseModel:
		from, to := modelName(m.Models.From).String(), modelName(m.Models.To).String()
		if from == to {
			from, to = m.Models.From, m.Models.To
		}
		return "model " + from + " → " + to
	case cache.CauseThinking:
		return "thinking " + m.Thinking.From + " → " + m.Thinking.To
	case cache.CausePrompt:
		return "prompt: " + signedNames(m.Sections)
	case cache.CauseTools:
		return "tools: " + signedNames(m.Tools)
	case cache.CauseEdit:
		return "context edit"
	case cache.CauseBranch:
		return "branch jump"
	default:
		return causeName(cmp.Or(m.Pattern, cause))
	}
}

// signedNames lists a few names: "+added changed −removed".
func signedNames(c *branch.NameChanges) string {
	const most = 3
	var names []string
	for i, group := range [][]string{c.Added, c.Changed, c.Removed} {
		for _, name := range group {
			names = append(names, [...]string{"+", "", "−"}[i]+name)
		}
	}
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}
