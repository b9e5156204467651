// Package status sums up a live session in the few facts that Pi's footer lacks.
package status

import (
	"math"
	"slices"

	"piscope/analyze"
	"piscope/analyze/cache"
	"piscope/analyze/carry"
	"piscope/analyze/spend"
	"piscope/analyze/work"
	"piscope/internal/record"
)

// Result is where a session stands. Its spend is the session's and its sub-agents'.
type Result struct {
	File string `json:"file"`
	analyze.Total
	// SubAgents counts them at any depth, with or without a file of their own.
	SubAgents int `json:"subAgents"`
	// Largest is the largest piece of a message in the context, at the size that `why` gives it.
	Largest *analyze.Item `json:"largest"`
	// Miss is the costliest cache miss since the last prompt that lost anything, and MissCount how many did.
	Miss      *cache.Miss `json:"miss"`
	MissCount int         `json:"missCount"`
}

// SubAgents returns the files of root and of the sub-agents below it, in the order read, and counts those agents.
func SubAgents(all []*spend.Agent, root *record.Session) (files []*record.Session, count int) {
	isRoot := func(g *spend.Agent) bool { return g.File != nil && g.File.Session == root }
	for _, g := range all {
		top := g
		for !isRoot(top) && top.Relation == spend.RelationSubagent && top.Parent != nil {
			top = top.Parent
		}
		if !isRoot(top) {
			continue
		}
		if g != top {
			count++
		}
		if g.File != nil {
			files = append(files, g.File.Session)
		}
	}
	return files, count
}

// LastPrompt finds the line of a session's last prompt.
type LastPrompt struct{ Line int }

// Add follows one entry.
func (p *LastPrompt) Add(e *work.Step) { p.Line = e.Turn.Line }

// End does nothing.
func (*LastPrompt) End(*record.Session) {}

// NoteMisses keeps the losses among a session's misses that follow a line.
func (r *Result) NoteMisses(misses cache.Result, after int) {
	misses.Misses = slices.DeleteFunc(slices.Clone(misses.Misses), func(m cache.Miss) bool { return m.Line < after || m.LostTokens == 0 })
	if r.MissCount = len(misses.Misses); r.MissCount > 0 {
		r.Miss = &misses.Misses[misses.DearestMisses()[0]]
	}
}

// Sizes holds the measured size of each piece that a request carried.
type Sizes map[piece]int64

type piece struct {
	analyze.Origin
	line int
}

// Add notes one piece.
func (s Sizes) Add(c *carry.Carried) {
	if key := (piece{analyze.Origin{Kind: c.Kind, Name: c.Name}, c.Line}); !c.Direct {
		s[key] = max(s[key], int64(math.Round(c.Tokens)))
	}
}

// Largest picks among items that are in the context. One that no request has carried yet keeps its estimate.
func (s Sizes) Largest(items []analyze.Item) (largest *analyze.Item) {
	for _, item := range items {
		if measured := s[piece{analyze.Origin{Kind: item.Kind, Name: item.Name}, item.Line}]; measured > 0 {
			item.Tokens = measured
		}
		if largest == nil || item.Tokens > largest.Tokens {
			largest = &item
		}
	}
	return largest
}
