package query

import (
	"context"
	"slices"

	"piscope/analyze"
	"piscope/analyze/review"
	"piscope/analyze/spend"
	"piscope/analyze/work"
	"piscope/internal/record"
	"piscope/internal/redact"
)

// ReviewOptions say which form a review takes, and how much it lists.
type ReviewOptions struct {
	// History asks for that form even if there is only one session.
	History bool
	Limit   int // of each list
	// Screen leaves out of a history's result the files and commits, which its view does not show.
	// HistoryLimit, if not 0, replaces Limit for a history.
	Screen       bool
	HistoryLimit int
	// Reread, if not 0, is about how many bytes of a history may be read again to learn
	// secrets. A text that would need more is left out: see review.Result.Unquoted.
	Reread int64
}

// Review says where a session went wrong and what it changed, or what a history's sessions struggled with.
func Review(ctx context.Context, in *Input, o ReviewOptions) (review.Result, error) {
	inScope := slices.DeleteFunc(slices.Clone(in.Sessions), func(s *record.Session) bool { return s.OutOfScope })
	if o.History || len(inScope) != 1 {
		return in.reviewHistory(ctx, o)
	}
	if err := in.learnSecrets(ctx, inScope); err != nil {
		return review.Result{}, err
	}
	sessions := in.newSessions()
	r, err := in.review(ctx, review.OneSession, sessions)
	r.Limit(o.Limit)
	if rows := sessions.Result(r.Total, spend.ByActivity, 1).Rows; len(rows) > 0 && in.Filter.Until == 0 { // a status is that of the whole file
		row := rows[0]
		r.Session.Status, r.Session.StatusReason = analyze.OrZero(row.Status), analyze.OrZero(row.Reason)
	}
	return r, err
}

func (in *Input) reviewHistory(ctx context.Context, o ReviewOptions) (review.Result, error) {
	form := review.History
	if o.Screen {
		form = review.HistoryFailures
	}
	r, err := in.review(ctx, form)
	if err != nil {
		return r, err
	}
	r.Limit(o.Limit)
	r.Limit(o.HistoryLimit)
	files, sizes := quoted{}, make(map[string]int64)
	for _, s := range in.Sessions {
		sizes[s.File] += s.Size
	}
	in.addFolders(files, workspaceOf) // a path cannot be left out as a text can
	room := o.Reread
	need := func(file, text string) {
		if !files[file] && redact.Suspect(text) {
			files[file], room = true, room-sizes[file]
		}
	}
	r.QuoteIf(need, func(file, text string) bool {
		if o.Reread == 0 || sizes[file] <= room {
			need(file, text)
		}
		return files[file] || !redact.Suspect(text)
	})
	return r, in.learnQuoted(ctx, files)
}

func (in *Input) review(ctx context.Context, form review.Form, others ...work.Consumer) (review.Result, error) {
	reviewer, finder := review.New(in.Redactor, form), review.NewStruggleFinder(in.Redactor, review.StruggleOptions{})
	total, err := in.total(ctx, append(others, reviewer, finder)...)
	return reviewer.Result(total, finder), err
}
