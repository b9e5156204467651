package page

import (
	"cmp"
	"slices"

	"piscope/analyze"
	"piscope/analyze/spend"
	"piscope/analyze/why"
	"piscope/internal/record"
)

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
	for _, item := range slices.Concat(data.Why.Items, data.Why.UnpricedItems) {
		cited[item.File] = true
	}
	for _, tip := range data.Why.Advice {
		cited[analyze.OrZero(tip.File)] = true
	}
	for _, miss := range data.Cache.Misses {
		cited[miss.File] = true
	}
	for _, failure := range data.Tools.Failures {
		cited[failure.File] = true
	}
	for _, retro := range data.History.Retros.Records {
		cited[retro.SessionFile] = true
	}
	for _, plan := range data.History.Plans.List {
		if plan.TopSession != nil {
			cited[plan.TopSession.File] = true
		}
	}
	return cited
}
