package query

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"

	"piscope/analyze/agents"
	"piscope/internal/decode"
	"piscope/internal/record"
)

// Retros lists what sub-agents said of their runs.
func Retros(ctx context.Context, in *Input, filter agents.RetroFilter) (agents.RetrosResult, error) {
	// Copies are told by ref within the scope, so relatives elsewhere play no part.
	in.Sessions = slices.DeleteFunc(in.Sessions, func(s *record.Session) bool { return s.OutOfScope })
	retros := &agents.Retros{Filter: filter}
	err := in.scan(ctx, retros)
	in.Warn(retros.Problems()...)
	return retros.Result(in.Warnings()), err
}

// LearnSecretsOf makes the Redactor mask each secret of the sessions that hold some retrospectives.
func (in *Input) LearnSecretsOf(ctx context.Context, records []agents.RetroRecord) error {
	files := map[string]bool{}
	for i := range records {
		files[records[i].SessionFile] = true
	}
	return in.learnSecrets(ctx, slices.DeleteFunc(slices.Clone(in.Sessions), func(s *record.Session) bool { return !files[s.File] }))
}

// SavedRetros is Retros for what ReadEvidence found in the file target.
func SavedRetros(r *Reader, target string, data []byte, filter agents.RetroFilter) (agents.RetrosResult, error) {
	records, coverage, err := agents.ParseEvidence(data)
	if err != nil {
		return agents.RetrosResult{}, fmt.Errorf("%s: the evidence file is damaged: %w", target, err)
	}
	if coverage.UniqueReports > len(records) { // the collector saves one page
		coverage.Complete = false
		r.Warn(record.Problem{Code: record.PartialEvidence, File: target, Message: fmt.Sprintf(
			"holds only %d of the %d reports that were found", len(records), coverage.UniqueReports)})
	}
	return filter.Select(records, coverage), nil
}

// ReadEvidence gives nil for any other file. It leaves all but regular files to the store: a pipe can be read only once.
func ReadEvidence(path string) ([]byte, error) {
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		return decode.Evidence(file)
	}
	return nil, nil
}

// Events lists what SuPi's extensions logged.
func Events(ctx context.Context, in *Input, q agents.EventQuery) (agents.EventsResult, error) {
	q.Redactor, q.Covers = in.Redactor, in.Filter.Covers
	events := &agents.Events{Query: q}
	err := in.scan(ctx, events)
	return events.Result(in.Redactor), cmp.Or(err, unreadEvents(in.Warnings()))
}

// unreadEvents fails if any input went unread, since a short list would then
// pass for proof that an event never happened.
func unreadEvents(warnings []record.Problem) error {
	unread := slices.DeleteFunc(warnings, func(p record.Problem) bool { return p.Code != record.Unreadable })
	if len(unread) == 0 {
		return nil
	}
	var others string
	if len(unread) > 1 {
		others = fmt.Sprintf(" (and %d more unreadable)", len(unread)-1)
	}
	return fmt.Errorf("%s: %s%s; events may be missing, so none are listed", unread[0].File, unread[0].Message, others)
}
