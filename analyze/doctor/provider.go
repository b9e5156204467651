package doctor

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"piscope/analyze"
	"piscope/analyze/limits"
	"piscope/analyze/work"
	"piscope/internal/record"
)

// ProviderErrors counts the replies that ended in an error.
type ProviderErrors struct {
	Replies, Errors int64
	// Retried errors were followed by another request with no prompt between.
	Retried int64
	// Unrecovered errors have no successful reply from the same provider after them in their session.
	Unrecovered           int64
	Last, LastUnrecovered providerError
	// Textless errors have no message to tell a limit by.
	Textless int64
	// RanOut has the refusals for an allowance or for credit.
	RanOut analyze.Table[exhaustion, refusals]
	// Other and OtherUnrecovered are the errors that RanOut does not have.
	Other, OtherUnrecovered errorCount
}

type errorCount struct {
	count int64
	last  providerError
}

type providerError struct {
	at record.Position
	// message is unmasked. It chooses the advice and is never shown.
	message string
	limit   limits.Kind
}

type exhaustion struct {
	provider string
	kind     limits.Kind
}

type refusals struct {
	count int64
	last  record.Position
}

// providerWatch follows the errors of one session.
type providerWatch struct {
	failing []failure // not yet followed by an answer from their provider
	// mayRetry is set from an error until the next prompt or reply.
	mayRetry bool
}

type failure struct {
	providerError
	provider string
	time     int64
	refusal  limits.Refusal
}

func (w *providerWatch) follow(e *work.Step, p *ProviderErrors) {
	if e.StartsTurn() {
		w.mayRetry = false
	}
	if e.Role != record.Assistant {
		return
	}
	if w.mayRetry {
		p.Retried++
	}
	w.mayRetry = false
	provider := record.ProviderOf(e.Model)
	if !e.Failed() {
		w.answered(provider, e.Time, p)
	}
	if !e.Counted() {
		return
	}
	p.Replies++
	if e.Stop != record.StopError {
		return
	}
	f := failure{providerError: providerError{at: e.Position(), message: e.Error.String()}, provider: provider, time: e.Time}
	f.refusal, _ = limits.ReadRefusal(provider, f.message, time.UnixMilli(e.Time))
	f.limit = f.refusal.Kind
	if f.message == "" {
		p.Textless++
	}
	p.Errors++
	p.Last, w.failing, w.mayRetry = f.providerError, append(w.failing, f), true
}

// answered settles a provider's failures. The wait counts from the first, since the last of a long outage may be just before its end.
func (w *providerWatch) answered(provider string, at int64, p *ProviderErrors) {
	var since int64
	w.failing = slices.DeleteFunc(w.failing, func(f failure) bool {
		if f.provider != provider {
			return false
		}
		if since = cmp.Or(since, f.time); since != 0 && at != 0 {
			f.limit = f.refusal.KindAfter(time.Duration(at-since) * time.Millisecond)
		}
		p.settle(f)
		return true
	})
}

func (w *providerWatch) end(p *ProviderErrors) {
	for _, f := range w.failing {
		p.Unrecovered++
		p.LastUnrecovered = f.providerError
		if !f.ranOut() {
			p.OtherUnrecovered = errorCount{p.OtherUnrecovered.count + 1, f.providerError}
		}
		p.settle(f)
	}
}

func (p *ProviderErrors) settle(f failure) {
	if f.at == p.Last.at {
		p.Last = f.providerError
	}
	if f.ranOut() {
		r := p.RanOut.At(exhaustion{f.provider, f.limit})
		r.count, r.last = r.count+1, f.at
	} else {
		p.Other = errorCount{p.Other.count + 1, f.providerError}
	}
}

func (e providerError) ranOut() bool { return e.limit == limits.Plan || e.limit == limits.Credit }

func (d diagnosis) provider() []Finding {
	p := d.Provider
	if p.Replies == 0 {
		return nil
	}
	if p.Errors == 0 {
		return []Finding{finding("provider", analyze.OK, "No errors in %s.", d.say.Plural(p.Replies, "reply"))}
	}
	summary := fmt.Sprintf("%s ended in an error, with %s", d.share(analyze.RateOf(p.Errors, p.Replies), "reply"), d.say.Plural(p.Retried, "retry"))
	return d.providerFinding(summary, p.Last, errorCount{p.Unrecovered, p.LastUnrecovered})
}

// providerBesideLimits is provider without the errors that limit reports.
func (d diagnosis) providerBesideLimits() []Finding {
	p := d.Provider
	if p.Other.count == 0 {
		return nil
	}
	return d.providerFinding(d.share(analyze.RateOf(p.Other.count, p.Replies), "reply")+" ended in another error", p.Other.last, p.OtherUnrecovered)
}

func (d diagnosis) providerFinding(summary string, last providerError, unrecovered errorCount) []Finding {
	if unrecovered.count == 0 {
		return []Finding{finding("provider", analyze.Info, "%s. The same provider answered later each time.", summary).
			advise(last.advice()).at(last.at)}
	}
	advice := "Read errorMessage on this line, fix the cause and resume the session."
	if unrecovered.last.limit != "" {
		advice = unrecovered.last.advice()
	}
	return []Finding{finding("provider", analyze.Warn, "%s. After %s, that provider did not answer again in the session.", summary, d.say.Plural(unrecovered.count, "error")).
		advise(advice).at(unrecovered.last.at)}
}

// limit has a finding for each provider and what it ran out of, at the last refusal.
func (d diagnosis) limit() []Finding {
	var found []Finding
	for e, r := range d.Provider.RanOut.All {
		what := "An allowance"
		if e.kind == limits.Credit {
			what = "Credit"
		}
		found = append(found, finding("limit", analyze.Warn, "%s ran out: %s refused %s.", what, cmp.Or(e.provider, "a provider"), d.say.Plural(r.count, "request")).
			advise(limitAdvice[e.kind]).see(d.say.Command("limits", nil)).at(r.last))
	}
	switch p := d.Provider; {
	case len(found) > 0:
		return found
	case p.Textless > 0:
		return []Finding{finding("limit", analyze.Unknown, "%s had no message, so a limit cannot be told.", d.say.Plural(p.Textless, "error")).
			advise("If this is an export, check the session file.")}
	case p.Replies == 0:
		return []Finding{finding("limit", analyze.Unknown, "There are no replies to tell a limit by.").advise("Choose a session file with replies.")}
	}
	return []Finding{finding("limit", analyze.OK, "No provider said that an allowance or credit ran out.")}
}
