package report

import (
	"fmt"
	"strings"

	"piscope/analyze"
	"piscope/analyze/branch"
	"piscope/analyze/cache"
	"piscope/report/render"
)

// Cache lays out the cache's shares, the loss by cause and the dearest misses.
func Cache(r cache.Result) render.View {
	misses := missTable(&r)
	v := render.View{Title: "Prompt cache", CSV: misses}
	if r.Tokens.Prompt() == 0 && r.MissCount == 0 {
		v.Add(render.Note{Text: "No request was recorded."})
		return v
	}
	v.Add(cacheFacts(&r), lossTable(&r), sharedLossNote(&r), misses, limited(len(r.Misses), int(r.MissCount)), ledger(r.Total))
	return v
}

// UntoldCache lays out what totals alone tell of the cache.
func UntoldCache(r cache.Result) render.View {
	v := render.View{Title: "Prompt cache", CSV: missTable(&r)}
	f := shareFacts(&r)
	f.Add("Misses", render.Unknown(), render.Text("(the export has no usage by request)").Tone(render.Dim))
	v.Add(f, ledger(r.Total))
	return v
}

func shareFacts(r *cache.Result) *render.Facts {
	f := new(render.Facts)
	f.Add("Read", render.Text(tokenShare(r.Shares.Read)+" of prompt tokens"))
	f.Add("Written", render.Text(tokenShare(r.Shares.Write)))
	return f
}

func cacheFacts(r *cache.Result) *render.Facts {
	f := shareFacts(r)
	if r.MissCount == 0 {
		f.Add("Misses", render.Text("none"))
	} else {
		f.Add("Misses", render.Textf("%s · %s tokens paid for again · loss", render.Count(r.MissCount), render.Tokens(r.MissedTokens)),
			lossCost(r.MissedCost, r.MissedTokens, r.CostGaps).Tone(render.Strong))
	}
	if r.UnpricedMissed > 0 {
		f.Add("Unpriced", render.Textf("%s missed tokens are not in the loss", render.Tokens(r.UnpricedMissed)).Tone(render.Warn))
	}
	if r.AtMostMissed > 0 {
		f.Add("At most", render.Textf("%s missed tokens have no read price and count in full", render.Tokens(r.AtMostMissed)).Tone(render.Warn))
	}
	if r.Warming.Empty() {
		f.Add("Warming", render.Text("none"))
	} else {
		f.Add("Warming", render.Text(spendText(r.Warming)))
	}
	return f
}

func lossCost(cost analyze.Dollars, tokens int64, gaps cache.CostGaps) render.Cell {
	switch {
	case gaps.UnpricedMissed == tokens:
		return render.Unknown()
	case gaps.AtMostMissed == 0:
		return dollars(cost)
	case gaps.UnpricedMissed > 0:
		return dollars(cost).Estimate()
	}
	return dollars(cost).AtMost()
}

func lossTable(r *cache.Result) *render.Table {
	t := &render.Table{Heading: "Loss by cause", Columns: []render.Column{{Name: "Cause"}, {Name: "Misses"}, {Name: "Tokens"}, {Name: "Cost"}, {Only: render.ScreenOnly}}}
	spend := func(l cache.CauseLoss) analyze.Spend {
		return analyze.Spend{Tokens: analyze.Tokens{Total: l.Tokens}, Cost: l.Cost}
	}
	share := scaled(r.Causes, spend)
	for _, l := range r.Causes {
		t.Add(render.Text(string(l.Cause)), render.Count(l.Count), render.Tokens(l.Tokens), lossCost(l.Cost, l.Tokens, l.CostGaps), render.Bar(share(spend(l))))
	}
	t.Total = []render.Cell{render.Text("Total"), render.Count(r.MissCount), render.Tokens(r.MissedTokens), lossCost(r.MissedCost, r.MissedTokens, r.CostGaps)}
	return t
}

func sharedLossNote(r *cache.Result) render.Note {
	var listed int64
	for _, l := range r.Causes {
		listed += l.Count
	}
	if listed == r.MissCount {
		return render.Note{}
	}
	return render.Note{Text: "A miss with several causes counts under each; its loss is split evenly.", Tone: render.Dim}
}

func missTable(r *cache.Result) *render.Table {
	const top = 10
	t := &render.Table{Heading: "Costliest misses", Top: top, More: showAll, Columns: []render.Column{
		{Name: "Time", Drop: 1},
		{Key: "model", Only: render.CSVOnly},
		{Name: "Tokens", Key: "missedTokens"},
		{Name: "Cost", Key: "missedCost"},
		{Key: "costBasis", Only: render.CSVOnly},
		{Key: "causes", Only: render.CSVOnly},
		{Key: "idleMs", Only: render.CSVOnly},
		{Name: "After", Key: "detail", Fit: render.Wrap, Least: 26},
		{Name: "At", Only: render.ScreenOnly, Fit: render.CutStart},
		{Key: "file", Only: render.CSVOnly},
		{Key: "line", Only: render.CSVOnly},
	}}
	for _, i := range r.DearestMisses() {
		m := &r.Misses[i]
		cost := render.Maybe(m.Cost, dollars)
		if m.CostBasis == cache.CostAtMost {
			cost = cost.AtMost()
		}
		if m.CostBasis == cache.CostFromEarlierReply {
			cost = cost.Estimate()
		}
		var causes, details []string
		for _, cause := range m.Causes {
			causes, details = append(causes, string(cause)), append(details, missDetail(m, cause))
		}
		t.Add(render.Maybe(m.Time, render.Time), render.Text(m.Model), render.Tokens(m.MissedTokens), cost, render.Text(string(m.CostBasis)), render.Text(strings.Join(causes, " ")),
			render.Maybe(m.IdleMs, millis), render.Text(strings.Join(details, "; ")), render.Place(m.File, m.Line), render.Text(m.File), render.Int(m.Line))
	}
	return t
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
		return string(cause)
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
