package limits

import (
	"cmp"
	"math"
	"slices"
	"time"

	"piscope/analyze"
	"piscope/internal/record"
)

// defaultSpan is how far to look back when nothing names a window.
const defaultSpan = 5 * time.Hour

// Options say which hits to list, and how far to look back.
type Options struct {
	Span time.Duration // 0 leaves it to each message
	Now  time.Time
	// Wanted chooses among attempts. A hit is listed if any of its refusals is wanted. Nil wants all.
	Wanted func(s *record.Session, time int64, model string) bool
	Limit  int // 0 is all
}

func (o *Options) wants(a *attempt) bool {
	return o.Wanted == nil || o.Wanted(a.session, a.ended, a.model)
}

func (o *Options) span(named time.Duration) (int64, SpanSource) {
	switch {
	case o.Span > 0:
		return o.Span.Milliseconds(), SpanGiven
	case named > 0:
		return named.Milliseconds(), SpanNamed
	}
	return defaultSpan.Milliseconds(), SpanDefault
}

// Result lists the hits, which a Breakdown then fills in, and Result.Mask makes fit to show.
func (f *Finder) Result(o Options) Result {
	r := Result{Untold: f.untold}
	f.dropUnneeded(&o)
	for _, name := range slices.Sorted(slices.Values(f.providers.Keys)) {
		p, throttled, listed := f.providers.Index[name], Throttled{Provider: name}, 0
		var all []Hit
		for refusals, answer := range p.episodes {
			h := f.hit(name, refusals, answer, &o)
			all = append(all, h)
			if !slices.ContainsFunc(refusals, func(x refused) bool { return o.wants(&x.attempt) }) {
				continue
			}
			r.Hits = append(r.Hits, h)
			if h.Kind == Rate {
				throttled = Throttled{name, throttled.Count + 1, throttled.Attempts + h.Attempts, h.Time}
			} else {
				listed++
			}
		}
		r.HitCount += listed
		if throttled.Count > 0 {
			r.Throttles = append(r.Throttles, throttled)
		}
		if s, inUse := p.standing(name, all, &o); listed > 0 || inUse && name != record.NoModel {
			r.Providers = append(r.Providers, s)
		}
	}
	slices.Reverse(r.Hits) // so that ties too have the latest first
	slices.SortStableFunc(r.Hits, func(a, b Hit) int { return cmp.Compare(b.Time, a.Time) })
	r.limit(o.Limit)
	return r
}

// dropUnneeded spares sorting a whole history that has no refusal, where only the span up to now counts.
func (f *Finder) dropUnneeded(o *Options) {
	span, _ := o.span(0)
	from := o.Now.UnixMilli() - span
	for _, p := range f.providers.All {
		if len(p.refusals) > 0 {
			return
		}
	}
	for _, p := range f.providers.All {
		p.requests = slices.DeleteFunc(p.requests, func(r request) bool { return r.ended < from })
	}
}

// episodes yields, oldest first, each run of refusals with the answer that ended it, or nil.
func (p *provider) episodes(yield func([]refused, *attempt) bool) {
	if len(p.refusals) == 0 {
		return
	}
	var answers []attempt
	for i := range p.requests {
		if p.requests[i].answered {
			answers = append(answers, p.requests[i].attempt)
		}
	}
	slices.SortFunc(answers, func(a, b attempt) int { return a.compare(&b) })
	slices.SortFunc(p.refusals, func(a, b refused) int { return a.compare(&b.attempt) })
	rest := p.refusals
	for i := range answers {
		n := 0
		for n < len(rest) && rest[n].compare(&answers[i]) < 0 {
			n++
		}
		if n > 0 && !yield(rest[:n], &answers[i]) {
			return
		}
		rest = rest[n:]
	}
	if len(rest) > 0 {
		yield(rest, nil)
	}
}

// weight ranks refusals by how much they tell.
func (r *refused) weight() int {
	switch {
	case r.Kind == Rate:
		return 0
	case r.Vague:
		return 1
	case r.ResetsAt.IsZero() && r.Span == 0:
		return 2
	}
	return 3
}

func (f *Finder) hit(name string, refusals []refused, answer *attempt, o *Options) Hit {
	first, last := &refusals[0], &refusals[len(refusals)-1]
	telling := slices.MaxFunc(refusals, func(a, b refused) int { return cmp.Compare(a.weight(), b.weight()) })
	h := Hit{
		Provider: name, Kind: telling.Kind, Time: first.ended, Model: telling.model, Attempts: len(refusals),
		Position: record.Position{File: telling.session.File, Line: telling.line}, ResetWords: telling.ResetWords,
	}
	sessions := map[*record.Session]bool{}
	for i := range refusals {
		r := &refusals[i]
		sessions[r.session] = true
		// A later message replaces the reset only once the earlier one has proved wrong.
		if r.Kind == telling.Kind && !r.ResetsAt.IsZero() && h.ResetsAt < max(r.ended, 1) {
			h.ResetsAt = r.ResetsAt.UnixMilli()
		}
	}
	h.SessionCount = len(sessions)
	if answer != nil {
		h.AnsweredAt, h.AnsweredBy = answer.ended, answer.model
		if h.Time != 0 {
			h.Kind = telling.KindAfter(time.Duration(answer.began-first.began) * time.Millisecond)
		}
	}
	if h.Kind != Rate {
		h.Message = telling.Sentence
	}
	h.SpanMs, h.SpanFrom = o.span(telling.Span)
	if h.Time == 0 {
		return h
	}
	h.Used, h.ElsewhereUntil = new(f.providers.Index[name].used(h.Start(), h.Time)), h.AnsweredAt
	if h.ResetsAt > last.ended && (answer == nil || h.ResetsAt < h.AnsweredAt) {
		h.ElsewhereUntil = h.ResetsAt
	}
	for other, p := range f.providers.All {
		if use := p.used(h.Time+1, cmp.Or(h.ElsewhereUntil, math.MaxInt64)); other != name && use.Requests > 0 {
			h.Elsewhere = append(h.Elsewhere, ProviderUse{other, use})
		}
	}
	slices.SortStableFunc(h.Elsewhere, func(a, b ProviderUse) int { return analyze.CostlierFirst(a.Spend, b.Spend) })
	return h
}

// standing takes all the provider's hits, oldest first. inUse is whether a wanted request is in the span.
func (p *provider) standing(name string, hits []Hit, o *Options) (s Standing, inUse bool) {
	s.Provider = name
	s.SpanMs, _ = o.span(0)
	spanned := false
	for i := range slices.Backward(hits) {
		h := &hits[i]
		if h.Kind != Rate && h.AnsweredBy == "" {
			s.RefusedAt, s.ResetsAt = h.Time, h.ResetsAt
		}
		if h.Kind != Plan || h.Used == nil {
			continue
		}
		if !spanned {
			s.SpanMs, spanned = h.SpanMs, true
		}
		if h.SpanMs != s.SpanMs || h.Used.Empty() { // use that was never seen is nothing to compare with
			continue
		}
		s.Earlier++
		if s.Least == nil || h.Used.Tokens.Total < s.Least.Tokens.Total {
			s.Least = h.Used
		}
		if s.Most == nil || h.Used.Tokens.Total > s.Most.Tokens.Total {
			s.Most = h.Used
		}
	}
	now := o.Now.UnixMilli()
	from := max(now-s.SpanMs, 1)
	s.Used = p.used(from, now)
	first, end := p.between(from, now)
	return s, slices.ContainsFunc(p.requests[first:end], func(r request) bool { return o.wants(&r.attempt) })
}
