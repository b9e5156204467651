package report

import (
	"fmt"
	"strings"

	"piscope/analyze"
)

// Cache lays out the cache's shares, the loss by cause and the dearest misses.
func Cache(r analyze.CacheResult) View {
	misses := missTable(&r)
	v := View{Title: "Prompt cache", CSV: misses}
	if r.Tokens.Prompt() == 0 && r.MissCount == 0 {
		v.Add(Note{Text: "No request was recorded."})
		return v
	}
	v.Add(cacheFacts(&r), lossTable(&r), sharedLossNote(&r), misses, limited(len(r.Misses), int(r.MissCount)), ledger(r.Total))
	return v
}

func cacheFacts(r *analyze.CacheResult) *Facts {
	f := new(Facts)
	f.Add("Read", Text(tokenShare(r.Shares.Read)+" of prompt tokens"))
	f.Add("Written", Text(tokenShare(r.Shares.Write)))
	if r.MissCount == 0 {
		f.Add("Misses", Text("none"))
	} else {
		f.Add("Misses", Textf("%s · %s tokens paid for again · loss", Count(r.MissCount), Tokens(r.MissedTokens)),
			lossCost(r.MissedCost, r.MissedTokens, r.CostGaps).Tone(Strong))
	}
	if r.UnpricedMissed > 0 {
		f.Add("Unpriced", Textf("%s missed tokens are not in the loss", Tokens(r.UnpricedMissed)).Tone(Warn))
	}
	if r.AtMostMissed > 0 {
		f.Add("At most", Textf("%s missed tokens have no read price and count in full", Tokens(r.AtMostMissed)).Tone(Warn))
	}
	if r.Warming.Empty() {
		f.Add("Warming", Text("none"))
	} else {
		f.Add("Warming", Text(spendText(r.Warming)))
	}
	return f
}

func lossCost(cost analyze.Dollars, tokens int64, gaps analyze.CostGaps) Cell {
	switch {
	case gaps.UnpricedMissed == tokens:
		return Unknown()
	case gaps.AtMostMissed == 0:
		return dollars(cost)
	case gaps.UnpricedMissed > 0:
		return dollars(cost).Estimate()
	}
	return dollars(cost).AtMost()
}

func lossTable(r *analyze.CacheResult) *Table {
	t := &Table{Heading: "Loss by cause", Columns: []Column{{Name: "Cause"}, {Name: "Misses"}, {Name: "Tokens"}, {Name: "Cost"}, {Only: ScreenOnly}}}
	spend := func(l analyze.CauseLoss) analyze.Spend {
		return analyze.Spend{Tokens: analyze.Tokens{Total: l.Tokens}, Cost: l.Cost}
	}
	share := scaled(r.Causes, spend)
	for _, l := range r.Causes {
		t.Add(Text(string(l.Cause)), Count(l.Count), Tokens(l.Tokens), lossCost(l.Cost, l.Tokens, l.CostGaps), Bar(share(spend(l))))
	}
	t.Total = []Cell{Text("Total"), Count(r.MissCount), Tokens(r.MissedTokens), lossCost(r.MissedCost, r.MissedTokens, r.CostGaps)}
	return t
}

func sharedLossNote(r *analyze.CacheResult) Note {
	var listed int64
	for _, l := range r.Causes {
		listed += l.Count
	}
	if listed == r.MissCount {
		return Note{}
	}
	return Note{Text: "A miss with several causes counts under each; its loss is split evenly.", Tone: Dim}
}

func missTable(r *analyze.CacheResult) *Table {
	const top = 10
	t := &Table{Heading: "Costliest misses", Top: top, More: showAll, Columns: []Column{
		{Name: "Time", Drop: 1},
		{Key: "model", Only: CSVOnly},
		{Name: "Tokens", Key: "missedTokens"},
		{Name: "Cost", Key: "missedCost"},
		{Key: "costBasis", Only: CSVOnly},
		{Key: "causes", Only: CSVOnly},
		{Key: "idleMs", Only: CSVOnly},
		{Name: "After", Key: "detail", Fit: Wrap, Least: 26},
		{Name: "At", Only: ScreenOnly, Fit: CutStart},
		{Key: "file", Only: CSVOnly},
		{Key: "line", Only: CSVOnly},
	}}
	for _, i := range r.DearestMisses() {
		m := &r.Misses[i]
		cost := Maybe(m.Cost, dollars)
		if m.CostBasis == analyze.CostAtMost {
			cost = cost.AtMost()
		}
		if m.CostBasis == analyze.CostFromEarlierReply {
			cost = cost.Estimate()
		}
		var causes, details []string
		for _, cause := range m.Causes {
			causes, details = append(causes, string(cause)), append(details, missDetail(m, cause))
		}
		t.Add(Maybe(m.Time, Time), Text(m.Model), Tokens(m.MissedTokens), cost, Text(string(m.CostBasis)), Text(strings.Join(causes, " ")),
			Maybe(m.IdleMs, millis), Text(strings.Join(details, "; ")), Place(m.File, m.Line), Text(m.File), Int(m.Line))
	}
	return t
}

func missDetail(m *analyze.Miss, cause analyze.Cause) string {
	switch cause {
	case analyze.CauseIdle:
		return "idle " + millis(*m.IdleMs).String()
	case analyze.CauseModel:
		from, to := modelName(m.Models.From).String(), modelName(m.Models.To).String()
		if from == to {
			from, to = m.Models.From, m.Models.To
		}
		return "model " + from + " → " + to
	case analyze.CauseThinking:
		return "thinking " + m.Thinking.From + " → " + m.Thinking.To
	case analyze.CausePrompt:
		return "prompt: " + signedNames(m.Sections)
	case analyze.CauseTools:
		return "tools: " + signedNames(m.Tools)
	case analyze.CauseEdit:
		return "context edit"
	case analyze.CauseBranch:
		return "branch jump"
	default:
		return string(cause)
	}
}

// signedNames lists a few names: "+added changed −removed".
func signedNames(c *analyze.NameChanges) string {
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
