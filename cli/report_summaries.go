package cli

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"piscope/analyze"
	"piscope/analyze/spend"
	"piscope/analyze/why"
	"piscope/internal/record"
	"piscope/report/page"
)

// summaryBytes bounds the summaries of a history's page, with their texts.
const summaryBytes = 1600 << 10

// summaries keeps a short form of what why says of each session of a history.
type summaries struct {
	words page.Words
	of    map[summaryKey]sessionSummary
}

// A summaryKey has the tokens too, since a joined file can hold a session and its copy.
type summaryKey struct {
	file, id string
	tokens   int64
}

type sessionSummary struct {
	session *record.Session
	summary *page.Summary
}

func (s *summaries) add(r why.SessionResult) {
	if s.of == nil {
		s.of = make(map[summaryKey]sessionSummary)
	}
	s.of[summaryKey{r.Session.File, r.Session.ID, r.Tokens.Total}] = sessionSummary{r.Session, page.Summarize(&r, &s.words)}
}

// links makes a link for each row. Where the summaries do not all fit, those of cited
// files come first and then the dearest.
func (s *summaries) links(in *input, rows []spend.SessionRow, cited map[string]bool) ([]*page.SessionLink, []string) {
	spent := func(i int) analyze.Spend { return analyze.OrZero(rows[i].SessionWork).Spend }
	order := make([]int, len(rows))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(i, j int) int {
		return cmp.Or(trueFirst(cited[rows[i].File], cited[rows[j].File]), analyze.DearerFirst(spent(i), spent(j)))
	})
	var words page.Words
	links, bytes := make([]*page.SessionLink, len(rows)), 0
	for _, i := range order {
		own, found := s.of[summaryKey{rows[i].File, analyze.OrZero(rows[i].ID), spent(i).Tokens.Total}]
		if !found {
			continue
		}
		links[i] = &page.SessionLink{LinesBefore: own.session.LinesBefore}
		for k, command := range in.commandPatterns(own.session) {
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

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

var workspaceFolder = regexp.MustCompile(`^(?:(.*?)[\\/])?--[^\\/]*--[\\/]`)

// commandPatterns spells a SessionLink's commands, which most sessions then share.
func (in *input) commandPatterns(s *record.Session) [3]string {
	const anyLine = math.MaxInt32
	own := []string{"--detail", "--output", "session.html"}
	byID := in.targetWords(s)[0] == s.ShortID
	// Pi names a folder after its workspace, home directory and all, so the page cannot hold that path.
	if folder := workspaceFolder.FindStringSubmatch(s.File); folder != nil && !byID && !s.Joined && shellWord(s.ID) == s.ID && !in.hasTwin(s) {
		spell := func(name, target string, flags ...string) string {
			line := in.spell([]string{name, "ID"}, s, append(flags, "--sessions-dir", cmp.Or(folder[1], ".")))
			return strings.Replace(line, "ID", target, 1)
		}
		return [3]string{spell("why", "{id}"), spell("report", "{id}", own...), spell("show", "{id}:{line}")}
	}
	commands := [3]string{
		in.commandLine("why", s), in.commandLine("report", s, own...),
		strings.Replace(in.showCommand(s, anyLine), strconv.Itoa(anyLine), "{line}", 1),
	}
	name, mark := s.File, "{file}"
	if byID {
		name, mark = " "+s.ShortID, " {shortId}"
	}
	for i, command := range commands {
		commands[i] = strings.Replace(command, name, mark, 1)
	}
	return commands
}

// citedFiles is the sessions that a history's findings point at.
func citedFiles(data *page.Data) map[string]bool {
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
