package whatif

import (
	"math"

	"piscope/analyze"
	"piscope/analyze/carry"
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
	lane carry.Lane
	week int16
	to   part
}

// An outcome is spend and counts: as recorded, or the change that a replay makes to them.
type outcome struct {
	dollars [partCount]amounts
	weeks   []amounts
	tokens  [len(amounts{})]analyze.Tokens

	compactions, refreshes, cuts int64
	// drops is the cuts and the added compactions, and fetched the tokens that the
	// cautious agent got back after them.
	drops   int64
	fetched float64
	shares  []share
	// onTarget is the dollars that the weighted lane would cost on another model.
	onTarget float64
	// best is the session whose spend fell most, by bestSaving.
	best       *record.Session
	bestSaving float64
}

// book adds a request, or with a negative factor takes it away.
func (o *outcome) book(e entry, u *record.Usage, c record.Cost, factor float64) {
	if e.to == replies {
		o.dollars[cacheReads][e.lane] += c.CacheRead * factor
		o.dollars[freshInput][e.lane] += (c.Input + c.CacheWrite) * factor
		o.dollars[output][e.lane] += c.Output * factor
	} else {
		o.dollars[e.to][e.lane] += c.Total * factor
	}
	o.week(int(e.week))[e.lane] += c.Total * factor
	addTokens(&o.tokens[e.lane], analyze.Tokens{Input: u.Input, Output: u.Output, CacheRead: u.CacheRead, CacheWrite: u.CacheWrite}, int64(math.Copysign(1, factor)))
}

func addTokens(t *analyze.Tokens, more analyze.Tokens, sign int64) {
	t.Input, t.Output, t.Total = t.Input+sign*more.Input, t.Output+sign*more.Output, t.Total+sign*(more.Prompt()+more.Output)
	t.CacheRead, t.CacheWrite = t.CacheRead+sign*more.CacheRead, t.CacheWrite+sign*more.CacheWrite
}

func (o *outcome) merge(other *outcome) {
	for p, dollars := range other.dollars {
		o.dollars[p].add(dollars, 1)
	}
	for w, dollars := range other.weeks {
		o.week(w).add(dollars, 1)
	}
	for l, tokens := range other.tokens {
		addTokens(&o.tokens[l], tokens, 1)
	}
	o.compactions, o.refreshes, o.cuts = o.compactions+other.compactions, o.refreshes+other.refreshes, o.cuts+other.cuts
	o.drops, o.fetched, o.onTarget = o.drops+other.drops, o.fetched+other.fetched, o.onTarget+other.onTarget
	for _, s := range other.shares {
		o.addShare(s)
	}
	if other.bestSaving > o.bestSaving {
		o.best, o.bestSaving = other.best, other.bestSaving
	}
}

func (o *outcome) sum(l carry.Lane) (dollars float64) {
	for _, d := range o.dollars {
		dollars += d[l]
	}
	return dollars
}

// saved is what a change saves in each lane.
func (o *outcome) saved() (saved amounts) {
	for p := range o.dollars {
		saved.add(o.dollars[p], -1)
	}
	return saved
}

func (o *outcome) week(w int) *amounts {
	for len(o.weeks) <= w {
		o.weeks = append(o.weeks, amounts{})
	}
	return &o.weeks[w]
}
