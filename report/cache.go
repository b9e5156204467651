package report

import (
	"fmt"
	"slices"

	"piscope/analyze"
	"piscope/analyze/cache"
	"piscope/render"
)

// Cache lays out the cache's shares, the loss by cause and the costliest misses.
func Cache(r cache.Result) render.View {
	misses := missTable(&r)
	v := render.View{Title: "Prompt cache", CSV: misses}
	if r.Tokens.Prompt() == 0 && r.MissCount == 0 {
		v.Say(render.Plain, "No request was recorded.")
		return v
	}
	v.Add(cacheFacts(&r))
	addUnusedCaches(&v, r.Unused, func(string) bool { return false })
	v.Add(lossTable(&r))
	addLossNotes(&v, &r)
	v.Add(misses, limited(len(r.Misses), int(r.MissCount)))
	closing := new(render.Facts)
	if r.LostCount > 0 && r.LostGaps.UnpricedMissed > 0 { // the loss has said what has no price
		addAdjustments(closing, r.Total)
	} else {
		addLedger(closing, r.Total)
	}
	v.Add(closing)
	return v
}

// addUnusedCaches gives each step once, and not at all if it is told elsewhere.
func addUnusedCaches(v *render.View, unused []cache.Unused, told func(step string) bool) {
	for i, u := range unused {
		text := fmt.Sprintf("%s has a price for cache reads, yet %s paid in full for %s tokens that had just been sent. A cache would have saved about %s.",
			u.Model, render.Plural(u.Requests, "request"), render.Tokens(u.Tokens), dollars(u.Saving))
		if !told(u.Step) && !slices.ContainsFunc(unused[:i], func(other cache.Unused) bool { return other.Step == u.Step }) {
			text += " " + u.Step
		}
		v.Say(render.Warn, text)
	}
}

// CacheTotals lays out what totals alone tell of the cache.
func CacheTotals(r cache.Result) render.View {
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
		f.Add("Misses", render.Textf("%s by Pi's rule · %s tokens ·", render.Count(r.MissCount), render.Tokens(r.MissedTokens)),
			lossCost(r.MissedCost, r.MissedTokens, r.CostGaps))
		addLossFacts(f, r)
	}
	if r.Warming.Empty() {
		f.Add("Warming", render.Text("none"))
	} else {
		f.Add("Warming", render.Text(spendText(r.Warming)))
	}
	return f
}

// noLossWords says why a miss is no loss, in a table and in a sentence.
var noLossWords = map[cache.NoLoss]struct{ brief, full string }{
	cache.NoCache:      {"no cache to lose", "the model reports no cache, so it had none to lose"},
	cache.OtherBranch:  {"nothing lost on its own branch", "Pi's rule compared requests on different branches"},
	cache.BadUsage:     {"usage cannot be right", "the recorded usage cannot be one request's"},
	cache.CountedTwice: {"cached tokens counted twice", "the provider counts the cached tokens in the input too"},
	cache.TooSmall:     {"too small to cache", "the request before was too small to be cached"},
}

// addLossFacts leads from Pi's figures to what was really lost.
func addLossFacts(f *render.Facts, r *cache.Result) {
	repriced := r.LostCost - r.MissedCost
	for _, n := range r.NotLost {
		repriced += n.Cost
		f.Add("Left out", render.Textf("%s tokens ·", render.Tokens(n.Tokens)), lossCost(n.Cost, n.Tokens, n.CostGaps),
			render.Textf("in %s: %s", render.Plural(n.Count, "miss"), noLossWords[n.Reason].full))
	}
	if r.LostCount == 0 {
		f.Add("Lost", dollars(0).Tone(render.Strong))
		return
	}
	f.Add("Lost", lossCost(r.LostCost, r.LostTokens, r.LostGaps).Tone(render.Strong), render.Textf("· %s tokens paid for again", render.Tokens(r.LostTokens)))
	if max(repriced, -repriced) > r.LostCost/1000 {
		f.Add("Rates", render.Text("the loss is at the rates that each request paid; Pi's rule takes listed ones"))
	}
	if n := r.LostGaps.UnpricedMissed; n > 0 {
		f.Add(unpricedLabel, render.Textf("%s missed tokens are not in the loss", render.Tokens(n)).Tone(render.Warn))
	}
	if r.LostEstimate > 0 {
		f.Add("Estimate", dollars(r.LostEstimate).Estimate(), render.Text("for the unpriced tokens that have a list price"))
	}
	if n := r.LostGaps.AtMostMissed; n > 0 {
		f.Add("At most", render.Textf("%s missed tokens have no read price and count in full", render.Tokens(n)).Tone(render.Warn))
	}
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

// lossOrEstimate is the estimate where none of the tokens has a recorded price.
func lossOrEstimate(cost, estimate analyze.Dollars, tokens int64, gaps cache.CostGaps) render.Cell {
	if gaps.UnpricedMissed == tokens && estimate > 0 {
		return estimated(estimate)
	}
	return lossCost(cost, tokens, gaps)
}

func lossTable(r *cache.Result) *render.Table {
	t := &render.Table{Heading: "Loss by cause", Columns: []render.Column{{Name: "Cause"}, {Name: "Misses"}, {Name: "Tokens"}, {Name: "Cost"}, {Only: render.ScreenOnly}}}
	share := scaled(r.Losses, func(l cache.Loss) float64 {
		if r.LostCost == 0 {
			return float64(l.Tokens)
		}
		return float64(l.Cost + l.Estimate)
	})
	for _, l := range r.Losses {
		t.Add(render.Text(causeName(l.Cause)), render.Count(l.Count), render.Tokens(l.Tokens), lossOrEstimate(l.Cost, l.Estimate, l.Tokens, l.Gaps), render.Bar(share(l)))
	}
	t.Total = []render.Cell{render.Text("Total"), render.Count(r.LostCount), render.Tokens(r.LostTokens), lossOrEstimate(r.LostCost, r.LostEstimate, r.LostTokens, r.LostGaps)}
	return t
}

func causeName(cause cache.Cause) string {
	if cause == cache.CauseNewPrompt {
		return "new prompt"
	}
	return string(cause)
}

func addLossNotes(v *render.View, r *cache.Result) {
	var listed int64
	var pattern string
	for _, l := range r.Losses {
		listed += l.Count
		if l.Cause == cache.CauseNewPrompt {
			pattern = fmt.Sprintf("At %s, the first request read next to nothing from the cache, with no long pause or recorded change before it. %s",
				render.Plural(l.Count, "new prompt"), l.Likely)
		}
	}
	if listed != r.LostCount {
		v.Say(render.Dim, "A miss with several causes counts under each; its loss is split evenly.")
	}
	v.Say(render.Plain, pattern)
}
