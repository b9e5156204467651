package whatif

import (
	"piscope/analyze"
	"piscope/internal/record"
)

// A part is a kind of spend. A reply's is split among the first three.
type part uint8

const (
	cacheReads part = iota
	freshInput
	output
	summaries
	refreshes
	partCount
	replies = partCount
)

var partNames = [partCount]string{"cacheReads", "freshInput", "output", "summaries", "refreshes"}

// An entry says where an amount is booked.
type entry struct {
	lane lane
	week int16
	to   part
}

// An outcome is spend and counts: as recorded, or the change that a replay makes to them.
type outcome struct {
	dollars [laneCount][partCount]float64
	weeks   [][laneCount]float64
	tokens  [laneCount]analyze.Tokens

	compactions, refreshes, cuts int64
	// detours is the cost of one more request after each drop of context, and
	// perReread that of each token which such a request brings back.
	detours, perReread float64
	// best is the session whose spend fell most, by bestSaving.
	best       *record.Session
	bestSaving float64
}

func (o *outcome) book(e entry, u *record.Usage, c record.Cost, factor float64) {
	o.add(e, u, &c, factor, 1)
}

func (o *outcome) unbook(e entry, u *record.Usage, c record.Cost, factor float64) {
	o.add(e, u, &c, -factor, -1)
}

func (o *outcome) add(e entry, u *record.Usage, c *record.Cost, factor float64, sign int64) {
	parts := &o.dollars[e.lane]
	if e.to == replies {
		parts[cacheReads] += c.CacheRead * factor
		parts[freshInput] += (c.Input + c.CacheWrite) * factor
		parts[output] += c.Output * factor
	} else {
		parts[e.to] += c.Total * factor
	}
	for len(o.weeks) <= int(e.week) {
		o.weeks = append(o.weeks, [laneCount]float64{})
	}
	o.weeks[e.week][e.lane] += c.Total * factor
	t := &o.tokens[e.lane]
	t.Input, t.Output, t.Total = t.Input+sign*u.Input, t.Output+sign*u.Output, t.Total+sign*u.Tokens()
	t.CacheRead, t.CacheWrite = t.CacheRead+sign*u.CacheRead, t.CacheWrite+sign*u.CacheWrite
}

func (o *outcome) merge(other *outcome) {
	for len(o.weeks) < len(other.weeks) {
		o.weeks = append(o.weeks, [laneCount]float64{})
	}
	for l := range laneCount {
		for p, dollars := range other.dollars[l] {
			o.dollars[l][p] += dollars
		}
		for w := range other.weeks {
			o.weeks[w][l] += other.weeks[w][l]
		}
		t, more := &o.tokens[l], &other.tokens[l]
		t.Input, t.Output, t.Total = t.Input+more.Input, t.Output+more.Output, t.Total+more.Total
		t.CacheRead, t.CacheWrite = t.CacheRead+more.CacheRead, t.CacheWrite+more.CacheWrite
	}
	o.compactions, o.refreshes, o.cuts = o.compactions+other.compactions, o.refreshes+other.refreshes, o.cuts+other.cuts
	o.detours, o.perReread = o.detours+other.detours, o.perReread+other.perReread
	if other.bestSaving > o.bestSaving {
		o.best, o.bestSaving = other.best, other.bestSaving
	}
}

func (o *outcome) sum(l lane) (dollars float64) {
	for _, d := range o.dollars[l] {
		dollars += d
	}
	return dollars
}

// gain ranks changes. It adds the lanes, and so is never shown.
func (o *outcome) gain() float64 { return -o.sum(recordedLane) - o.sum(estimateLane) }

func (o *outcome) part(p int) [laneCount]float64 {
	return [laneCount]float64{o.dollars[recordedLane][p], o.dollars[estimateLane][p]}
}

func (o *outcome) week(w int) (dollars [laneCount]float64) {
	if w < len(o.weeks) {
		dollars = o.weeks[w]
	}
	return dollars
}
