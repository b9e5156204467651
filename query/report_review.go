package query

import (
	"context"
	"slices"

	"piscope/analyze/review"
	"piscope/analyze/work"
	"piscope/internal/record"
)

// mostReviewed is the size in bytes of the largest history whose report has a review, limits and a replay of each session.
// Those take about as long again as all the rest.
const mostReviewed = 128 << 20

// reviewedRows is how many struggles and recurring obstacles a history's report lists.
const reviewedRows = 10

func small(sessions []*record.Session) bool {
	var size int64
	for _, s := range sessions {
		size += s.Size
	}
	return size <= mostReviewed
}

// A reviewPass is what a report's pass gathers for the review and the limits.
type reviewPass struct {
	reviewer *review.Reviewer // nil for a large history
	finder   *review.StruggleFinder
	errors   requestErrors
}

func (r *Report) newReviewPass() (*reviewPass, []work.Consumer) {
	p := &reviewPass{errors: requestErrors{}}
	form := review.HistoryFailures
	if r.Single {
		form = review.OneSession
	} else if !small(r.in.Sessions) {
		return p, []work.Consumer{p.errors}
	}
	p.reviewer, p.finder = review.New(r.in.Redactor, form), review.NewStruggleFinder(r.in.Redactor, review.StruggleOptions{})
	return p, []work.Consumer{p.errors, p.reviewer, p.finder}
}

// requestErrors has the requests that failed, so that only an input with some is read again for its limits.
// One is false if it has no text, as when that was withdrawn.
type requestErrors map[record.Position]bool

func (q requestErrors) Add(e *work.Step) {
	if e.Role == record.Assistant && e.Stop == record.StopError && e.Counted() {
		q[e.Position()] = e.Error.String() != ""
	}
}

func (requestErrors) End(*record.Session) {}

func (r *Report) addReview(p *reviewPass, f *Findings) {
	if p.reviewer == nil {
		return
	}
	f.Review = new(p.reviewer.Result(f.Stats.Total, p.finder))
	if f.Review.Limit(ReportRows); !r.Single {
		f.Review.Limit(reviewedRows)
	}
	if !r.Detail {
		f.Review.DropText()
	}
}

// addLimits reads the input again, and with it the other workspaces and the withdrawn entries.
// So it keeps only the text that the report's own pass saw.
func (r *Report) addLimits(ctx context.Context, failed requestErrors, f *Findings) error {
	in := r.in
	if len(failed) == 0 {
		return nil
	}
	if !small(in.Known) || !r.Single && !small(in.Sessions) {
		f.LimitsUnread = true
		return nil
	}
	defer in.dropWarnings(len(in.problems))
	result, err := Limits(ctx, in, LimitsOptions{Limit: ReportRows, Explained: ExplainedHits})
	outside := len(in.Known) > len(in.Sessions) || slices.ContainsFunc(in.Sessions, func(s *record.Session) bool { return s.OutOfScope })
	for i := range result.Hits {
		h := &result.Hits[i]
		if !r.Detail || !failed[h.Position] {
			h.Message, h.ResetWords = "", ""
		}
		if outside || h.UsedOn == nil {
			h.UsedOn = nil
			continue
		}
		for k := range h.UsedOn.Struggles {
			h.UsedOn.Struggles[k].Obstacle = ""
		}
	}
	f.Limits = result
	return err
}

// ExplainedHits is how many of the latest hits a report breaks down.
const ExplainedHits = 2
