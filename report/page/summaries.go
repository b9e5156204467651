package page

import (
	"math"
	"strconv"
	"strings"

	"piscope/analyze"
	"piscope/analyze/why"
	"piscope/report"
)

// The bounds of one session's summary.
const (
	SummaryItems = 5
	summaryTips  = 5
)

// A Summary is what why says of one session of a history. A page has thousands, so
// rows are arrays, a text is its index in History.Words, and a figure has only the
// digits that are shown.
type Summary struct {
	// Sources are rows of title, cost, tokens sent and share.
	Sources [][4]float64 `json:"sources"`
	// Items are rows of title, cost, tokens, requests and line.
	Items [][5]float64 `json:"items"`
	// Tips, the first of TipCount, are rows of evidence, step, the arguments of whatif,
	// saving, saving at list prices, tokens and line. What a tip lacks is 0.
	Tips     [][7]float64 `json:"tips"`
	TipCount int          `json:"tipCount" null:"zero"`
	// AtListPrices is set if no cost is recorded, and Sources and Items hold estimates.
	AtListPrices bool `json:"atListPrices" null:"zero"`
	why.LeftOut
}

// A SessionLink is what a history's page needs to open one of its sessions.
type SessionLink struct {
	// Commands are the indexes in History.Words of the command lines for why, report and
	// show, in which {file}, {id}, {shortId} and {line} stand for the session's own.
	Commands [3]int `json:"commands"`
	// LinesBefore tells apart the sessions of a joined file.
	LinesBefore int `json:"linesBefore" null:"zero"`
	// Summary is nil if the page had no room for it.
	Summary *Summary `json:"summary"`
}

// Words holds each text once. The first is the empty one.
type Words struct {
	List  []string
	index map[string]int
	// Bytes is the length of them all.
	Bytes int
}

// Index adds a text if it is new, and returns its position in List.
func (w *Words) Index(text string) int {
	if w.index == nil {
		w.List, w.index = []string{""}, map[string]int{"": 0}
	}
	at, known := w.index[text]
	if !known {
		at, w.Bytes = len(w.List), w.Bytes+len(text)
		w.List, w.index[text] = append(w.List, text), at
	}
	return at
}

// Summarize shortens a session's result.
func Summarize(r *why.SessionResult, words *Words) *Summary {
	s := &Summary{TipCount: len(r.Advice), AtListPrices: r.RankedBy == "estimate", LeftOut: r.LeftOut}
	word := func(text string) float64 { return float64(words.Index(text)) }
	cost := func(b why.Burden) float64 {
		if s.AtListPrices {
			return shownCost(b.Estimate)
		}
		return shownCost(b.Cost)
	}
	for _, source := range r.Sources {
		title := word(report.SourceTitle(source.Kind, source.Name))
		s.Sources = append(s.Sources, [4]float64{title, cost(source.Burden), float64(source.Tokens), shown(source.Share, 3, 0.0005)})
	}
	for _, item := range r.Items {
		title := word(report.CarriedTitle(item.Item))
		s.Items = append(s.Items, [5]float64{title, cost(item.Burden), float64(item.Item.Tokens), float64(item.Requests), float64(item.Line)})
	}
	for _, tip := range analyze.First(r.Advice, summaryTips) {
		s.Tips = append(s.Tips, [7]float64{
			word(tip.Evidence), word(tip.Step), word(strings.Join(tip.Whatif, " ")),
			shownCost(analyze.OrZero(tip.Saving)), shownCost(analyze.OrZero(tip.UnpricedSaving)), float64(tip.Tokens), float64(analyze.OrZero(tip.Line)),
		})
	}
	return s
}

// Renumber moves the summary's texts from one list to another.
func (s *Summary) Renumber(from, to *Words) {
	move := func(texts []float64) {
		for i, at := range texts {
			texts[i] = float64(to.Index(from.List[int(at)]))
		}
	}
	for i := range s.Sources {
		move(s.Sources[i][:1])
	}
	for i := range s.Items {
		move(s.Items[i][:1])
	}
	for i := range s.Tips {
		move(s.Tips[i][:3])
	}
}

// Bytes is about the size of the summary in a page, without its texts.
func (s *Summary) Bytes() int { return 50 + 24*len(s.Sources) + 26*len(s.Items) + 34*len(s.Tips) }

func shownCost(d analyze.Dollars) float64 {
	if math.Abs(float64(d)) >= 1 {
		return shown(float64(d), 2, 0)
	}
	return shown(d.Rounded(analyze.ShownDecimals), 4, 0.0001)
}

// shown rounds as printing does. What would print as less than the least stays so.
func shown(x float64, decimals int, least float64) float64 {
	if x != 0 && math.Abs(x) < least {
		return math.Copysign(least/2, x)
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'f', decimals, 64), 64) // of a number
	return rounded
}
