package limits

import (
	"cmp"
	"slices"

	"piscope/analyze"
	"piscope/analyze/cache"
	"piscope/analyze/carry"
	"piscope/analyze/review"
	"piscope/analyze/work"
	"piscope/internal/record"
	"piscope/internal/redact"
)

// A Breakdown says what the use before some hits went on. Spans may overlap, so it cuts each
// provider's time into slots at their ends, books each request once, and adds up slots for a hit.
type Breakdown struct {
	finder      *Finder
	hits        []*Hit
	timelines   map[string]*timeline
	attribution *carry.Attribution
	cache       *cache.Tracker
	struggles   *review.StruggleFinder

	// Of the current session:
	time    int64 // of the latest entry
	sending *slot // that of the latest reply, or nil
	shares  []review.RequestSpend
}

// A timeline has a slot from each cut up to the next. One that is in no span is nil.
type timeline struct {
	cuts  []int64
	slots []*slot
}

type slot struct {
	content   analyze.Table[analyze.Origin, amount]
	struggles analyze.Table[*review.Struggle, amount]
	lost      amount
}

type amount struct {
	tokens float64
	cost   analyze.Dollars
}

func (a *amount) add(more amount) { a.tokens, a.cost = a.tokens+more.tokens, a.cost+more.cost }

func amountOf(s *analyze.Spend) amount { return amount{float64(s.Tokens.Total), s.Cost} }

// of is the slots of a hit's span.
func (t *timeline) of(h *Hit) []*slot {
	first, _ := slices.BinarySearch(t.cuts, h.Start())
	end, _ := slices.BinarySearch(t.cuts, h.Time+1)
	return t.slots[first:end]
}

// Breakdown prepares to fill in r's latest hits, or all with 0. Throttles are left as they are.
func (f *Finder) Breakdown(r *Result, latest int, mask *redact.Redactor, models analyze.Models) *Breakdown {
	b := &Breakdown{finder: f, timelines: map[string]*timeline{}, cache: cache.NewTracker(models)}
	b.attribution = carry.NewAttribution(mask, b.carried)
	b.attribution.ReadsOnly = true
	b.struggles = review.NewStruggleFinder(mask, review.StruggleOptions{Share: func(s review.RequestSpend) { b.shares = append(b.shares, s) }})
	for i := range r.Hits {
		if r.Hits[i].Kind != Rate {
			b.hits = append(b.hits, &r.Hits[i])
		}
	}
	b.hits = slices.DeleteFunc(analyze.First(b.hits, latest), func(h *Hit) bool { return h.Used == nil || h.Used.Empty() })
	for _, h := range b.hits {
		t := cmp.Or(b.timelines[h.Provider], new(timeline))
		t.cuts, b.timelines[h.Provider] = append(t.cuts, h.Start(), h.Time+1), t
	}
	for _, t := range b.timelines {
		slices.Sort(t.cuts)
		t.cuts = slices.Compact(t.cuts)
		t.slots = make([]*slot, len(t.cuts))
	}
	for _, h := range b.hits {
		slots := b.timelines[h.Provider].of(h)
		for i := range slots {
			if slots[i] == nil {
				slots[i] = new(slot)
			}
		}
	}
	return b
}

// Sessions keeps those with a request in some span. Only they need to be read.
func (b *Breakdown) Sessions(all []*record.Session) []*record.Session {
	reached := map[*record.Session]bool{}
	for name, t := range b.timelines {
		requests := b.finder.providers.Index[name].requests
		for i := range requests {
			if t.at(requests[i].ended) != nil {
				reached[requests[i].session] = true
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(all), func(s *record.Session) bool { return !reached[s] })
}

func (t *timeline) at(time int64) *slot {
	if t == nil {
		return nil
	}
	if i, _ := slices.BinarySearch(t.cuts, time+1); i > 0 {
		return t.slots[i-1]
	}
	return nil
}

func (b *Breakdown) slotOf(model string, time int64) *slot {
	return b.timelines[providerOf(model)].at(time)
}

// Needs is what the analyses that it asks need.
func (b *Breakdown) Needs() work.Parts { return work.Needs(b.attribution, b.cache, b.struggles) }

// Add follows one entry.
func (b *Breakdown) Add(e *work.Step) {
	runs := b.finder.copies[e.Session]
	if i, _ := slices.BinarySearchFunc(runs, e.Index, func(r run, index int) int { return cmp.Compare(r.last, index) }); i < len(runs) && runs[i].first <= e.Index {
		e.Copy, e.Charges = true, nil
	}
	b.time = e.Time
	if e.Role == record.Assistant && len(e.Charges) > 0 {
		if s := b.slotOf(e.Charges[0].Model, e.Time); s != b.sending {
			b.attribution.Flush(e.Session)
			b.sending = s
		}
	}
	b.attribution.Add(e)
	b.cache.Add(e)
	b.struggles.Add(e)
	if m := b.cache.MissOf(e); m != nil && b.sending != nil {
		b.sending.lost.add(amount{float64(m.LostTokens), analyze.OrZero(m.LostCost)})
	}
}

func (b *Breakdown) carried(c *carry.Carried) {
	s, origin := b.sending, analyze.Origin{Kind: c.Kind}
	if c.Direct {
		s = b.slotOf(c.Model, b.time)
	}
	if c.Kind == analyze.ToolOutput || c.Kind == analyze.CallArguments {
		origin.Name = c.Name
	}
	if s != nil {
		s.content.At(origin).add(amount{c.Sent, c.Cost})
	}
}

// End closes a session.
func (b *Breakdown) End(session *record.Session) {
	b.attribution.End(session)
	b.cache.End(session)
	b.struggles.End(session)
	found, byLine := b.struggles.Latest(), map[int]*review.Struggle{}
	for i := range found {
		if found[i].Kind != review.ProviderStruggle { // waiting out errors is not what used the allowance
			byLine[found[i].Line] = &found[i]
		}
	}
	for i := range b.shares {
		share := &b.shares[i]
		if s, struggle := b.slotOf(share.Model, share.Time), byLine[share.Struggle]; s != nil && struggle != nil {
			s.struggles.At(struggle).add(amountOf(&share.Spend))
		}
	}
	b.sending, b.shares = nil, b.shares[:0]
}

// Finish gives the hits their UsedOn.
func (b *Breakdown) Finish() {
	for _, h := range b.hits {
		h.UsedOn = b.usedOn(h)
	}
}

func (b *Breakdown) usedOn(h *Hit) *UsedOn {
	var sum slot
	var struggling amount
	for _, s := range b.timelines[h.Provider].of(h) {
		sum.lost.add(s.lost)
		for origin, a := range s.content.All {
			sum.content.At(origin).add(*a)
		}
		for struggle, a := range s.struggles.All {
			sum.struggles.At(struggle).add(*a)
			struggling.add(*a)
		}
	}
	var sessions analyze.Table[*record.Session, amount]
	p := b.finder.providers.Index[h.Provider]
	for i, end := p.between(h.Start(), h.Time); i < end; i++ {
		sessions.At(p.requests[i].session).add(amountOf(&p.requests[i].Spend))
	}
	on := &UsedOn{RankedBy: analyze.ByTokens, CacheLoss: h.Used.part(sum.lost.tokens, sum.lost.cost)}
	if h.Used.ByCost() {
		on.RankedBy = analyze.ByCost
	}
	on.Sessions = ranked(h.Used, &sessions, func(s *record.Session, p Part) SessionPart { return SessionPart{s.ID, s.Name, s.Cwd, s.File, p, s} })
	on.Content = ranked(h.Used, &sum.content, func(o analyze.Origin, p Part) ContentPart { return ContentPart{o.Kind, o.Name, p} })
	on.Struggles = ranked(h.Used, &sum.struggles, func(s *review.Struggle, p Part) StrugglePart {
		return StrugglePart{s.Position, s.Kind, s.Obstacle, p, s.Source}
	})
	on.SessionCount, on.StruggleCount, on.Struggling = len(on.Sessions), len(on.Struggles), h.Used.part(struggling.tokens, struggling.cost)
	on.Sessions = slices.Clone(analyze.First(on.Sessions, analyze.LargestItems))
	on.Struggles = slices.Clone(analyze.First(on.Struggles, analyze.LargestItems))
	return on
}

// ranked makes a row of each amount, the largest share first.
func ranked[K comparable, Row any](whole *Use, amounts *analyze.Table[K, amount], row func(K, Part) Row) []Row {
	part := func(key K) Part { return whole.part(amounts.Index[key].tokens, amounts.Index[key].cost) }
	keys := slices.SortedStableFunc(slices.Values(amounts.Keys), func(a, b K) int { return cmp.Compare(part(b).Share, part(a).Share) })
	rows := make([]Row, len(keys))
	for i, key := range keys {
		rows[i] = row(key, part(key))
	}
	return rows
}
