package report

import (
	"cmp"
	"path"
	"strings"

	"piscope/analyze"
	"piscope/analyze/status"
	"piscope/internal/record"
	"piscope/render"
)

// Status is one line for a footer, which cuts at the end, so a miss comes before what is carried.
func Status(r status.Result) render.View {
	cost := boundedCost(r.Spend).String()
	if r.KnownCost() == nil {
		cost = render.Tokens(r.Tokens.Total).String() + " unpriced tokens"
	}
	if r.SubAgents > 0 {
		cost += " with " + render.Plural(r.SubAgents, "sub-agent")
	}
	line := render.Command(dotted(cost, statusMiss(r), statusCarried(r.Largest)))
	csv := &render.Table{Columns: render.Keys("cost subAgents missCount line")}
	csv.Add(spendCost(r.Spend), render.Int(r.SubAgents), render.Int(r.MissCount), line)
	return render.View{Blocks: []render.Block{render.Lines{Rows: [][]render.Cell{{line}}}}, CSV: csv}
}

func statusMiss(r status.Result) string {
	m := r.Miss
	if m == nil {
		return ""
	}
	lost := render.Tokens(m.LostTokens).String() + " tokens"
	if m.LostCost != nil {
		lost = missCost(m.LostCost, m.CostBasis).String()
	}
	var causes []string
	for _, cause := range m.Causes {
		causes = append(causes, missDetail(m, cause))
	}
	text := "cache miss "
	if r.MissCount > 1 {
		text = render.Int(r.MissCount).String() + " cache misses, worst "
	}
	return text + lost + " (" + strings.Join(causes, "; ") + ")"
}

func statusCarried(item *analyze.Item) string {
	if item == nil {
		return ""
	}
	name := itemTitle(item.Kind, item.Name)
	if file := analyze.OnlyPath(item.Subject); file != "" {
		name = cmp.Or(item.Name, name) + " " + path.Base(record.SlashPath(file))
	}
	return "largest: " + name + " " + render.Tokens(item.Tokens).Estimate().String()
}
