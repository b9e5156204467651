package page

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"piscope/analyze"
	"piscope/analyze/spend"
	"piscope/analyze/why"
	"piscope/internal/record"
	"piscope/render"
	"piscope/report"
)

// The bounds of one session's summary.
const (
	SummaryItems = 5
	summaryTips  = 5
)

// A Summary is what why says of one session of a history. A page has thousands, so
// rows are arrays, a text is a Word, and a figure has only the
// digits that are shown.
type Summary struct {
	Sources  []SourceRow `json:"sources"`
	Items    []ItemRow   `json:"items"`
	Tips     []TipRow    `json:"tips"` // the first of TipCount
	TipCount int         `json:"tipCount" null:"zero"`
	// AtListPrices is set if the estimate ranks, and Sources and Items hold estimates.
	AtListPrices bool `json:"atListPrices" null:"zero"`
	why.LeftOut
}

// A Word is the index of a text in History.Words.
type Word int

// A SourceRow is a short why.SourceCost.
type SourceRow struct {
	render.Tuple
	Title Word
	Cost  float64
	Sent  int64
	Share float64
}

// An ItemRow is a short why.CostlyItem.
type ItemRow struct {
	render.Tuple
	Title          Word
	Cost           float64
	Tokens         int64
	Requests, Line int
}

// A TipRow is a short why.Advice. What a tip lacks is 0.
type TipRow struct {
	render.Tuple
	Evidence, Step, Whatif Word
	Saving, UnpricedSaving float64
	Tokens                 int64
	Line                   int
	// Cautious is the lower end of Saving, or without one of UnpricedSaving.
	Cautious float64
}

// A SessionLink is what a history's page needs to open one of its sessions.
type SessionLink struct {
	// Commands are the command lines for why, report and
	// show, in which {file}, {id}, {shortId} and {line} stand for the session's own.
	Commands [3]Word `json:"commands"`
	// LinesBefore tells apart the sessions of a joined file.
	LinesBefore int `json:"linesBefore" null:"zero"`
	// Summary is nil if the page had no room for it.
	Summary *Summary `json:"summary"`
}

// Words holds each text once. The first is the empty one.
type Words struct {
	List  []string
	index map[string]Word
	// Bytes is the length of them all.
	Bytes int
}

// Index adds a text if it is new, and returns its position in List.
func (w *Words) Index(text string) Word {
	if w.index == nil {
		w.List, w.index = []string{""}, map[string]Word{"": 0}
	}
	at, known := w.index[text]
	if !known {
		at, w.Bytes = Word(len(w.List)), w.Bytes+len(text)
		w.List, w.index[text] = append(w.List, text), at
	}
	return at
}

// Summarize shortens a session's result.
func Summarize(r *why.SessionResult, words *Words) *Summary {
	s := &Summary{TipCount: len(r.Advice), AtListPrices: r.RankedBy == analyze.ByEstimate, LeftOut: r.LeftOut}
	word := words.Index
	cost := func(b why.Expense) float64 {
		if s.AtListPrices {
			return shownCost(b.Estimate)
		}
		return shownCost(b.Cost)
	}
	for _, source := range r.Sources {
		title := word(report.SourceTitle(source.Kind, source.Name))
		s.Sources = append(s.Sources, SourceRow{Title: title, Cost: cost(source.Expense), Sent: source.Tokens, Share: shown(source.Share, 3, 0.0005)})
	}
	for _, item := range r.Items {
		title := word(report.CarriedTitle(item.Item))
		s.Items = append(s.Items, ItemRow{Title: title, Cost: cost(item.Expense), Tokens: item.Item.Tokens, Requests: item.Requests, Line: item.Line})
	}
	for _, tip := range analyze.First(r.Advice, summaryTips) {
		if tip.Weighted != nil { // a row has one count, so it takes the cautious one
			tip.Tokens = tip.Weighted.CautiousSaving
		}
		s.Tips = append(s.Tips, TipRow{
			Evidence: word(tip.Evidence), Step: word(tip.Step), Whatif: word(strings.Join(tip.Whatif, " ")),
			Saving: shownCost(analyze.OrZero(tip.Saving)), UnpricedSaving: shownCost(analyze.OrZero(tip.UnpricedSaving)), Tokens: tip.Tokens, Line: analyze.OrZero(tip.Line),
			Cautious: shownCost(analyze.OrZero(cmp.Or(tip.CautiousSaving, tip.CautiousUnpricedSaving))),
		})
	}
	return s
}

// Renumber moves the summary's texts from one list to another.
func (s *Summary) Renumber(from, to *Words) {
	move := func(w Word) Word { return to.Index(from.List[w]) }
	for i, row := range s.Sources {
		s.Sources[i].Title = move(row.Title)
	}
	for i, row := range s.Items {
		s.Items[i].Title = move(row.Title)
	}
	for i, row := range s.Tips {
		s.Tips[i].Evidence, s.Tips[i].Step, s.Tips[i].Whatif = move(row.Evidence), move(row.Step), move(row.Whatif)
	}
}

// Bytes is about the size of the summary in a page, without its texts.
func (s *Summary) Bytes() int { return 50 + 24*len(s.Sources) + 26*len(s.Items) + 40*len(s.Tips) }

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

// summaryBytes bounds the summaries of a history's page, with their texts.
const summaryBytes = 1600 << 10

// summaries keeps a short form of what why says of each session of a history.
type summaries struct {
	words Words
	of    map[summaryKey]sessionSummary
}

// A summaryKey has the tokens too, since a joined file can hold a session and its copy.
type summaryKey struct {
	file, id string
	tokens   int64
}

type sessionSummary struct {
	session *record.Session
	summary *Summary
}

func (s *summaries) add(r why.SessionResult) {
	if s.of == nil {
		s.of = make(map[summaryKey]sessionSummary)
	}
	s.of[summaryKey{r.Session.File, r.Session.ID, r.Tokens.Total}] = sessionSummary{r.Session, Summarize(&r, &s.words)}
}

// links makes a link for each row. Where the summaries do not all fit, those of cited
// files come first and then the costliest.
func (s *summaries) links(patterns func(*record.Session) [3]string, rows []spend.SessionRow, cited map[string]bool) ([]*SessionLink, []string) {
	spent := func(i int) analyze.Spend { return analyze.OrZero(rows[i].SessionWork).Spend }
	order := make([]int, len(rows))
	for i := range order {
		order[i] = i
	}
	rank := map[bool]int{true: 0, false: 1}
	slices.SortStableFunc(order, func(i, j int) int {
		return cmp.Or(rank[cited[rows[i].File]]-rank[cited[rows[j].File]], analyze.CostlierFirst(spent(i), spent(j)))
	})
	var words Words
	links, bytes := make([]*SessionLink, len(rows)), 0
	for _, i := range order {
		own, found := s.of[summaryKey{rows[i].File, analyze.OrZero(rows[i].ID), spent(i).Tokens.Total}]
		if !found {
			continue
		}
		links[i] = &SessionLink{LinesBefore: own.session.LinesBefore}
		for k, command := range patterns(own.session) {
			links[i].Commands[k] = words.Index(command)
		}
		if bytes+words.Bytes < summaryBytes {
			own.summary.Renumber(&s.words, &words)
			links[i].Summary, bytes = own.summary, bytes+own.summary.Bytes()
			delete(s.of, summaryKey{rows[i].File, own.session.ID, spent(i).Tokens.Total}) // its texts have their new numbers
		}
	}
	return links, words.List
}

// citedFiles is the sessions that a history's findings point at.
func citedFiles(data *Data) map[string]bool {
	cited := make(map[string]bool)
	for _, section := range data.Sections {
		section.Places(func(file string) { cited[file] = true })
	}
	for _, retro := range data.History.Retros.Records {
		cited[retro.SessionFile] = true
	}
	return cited
}
