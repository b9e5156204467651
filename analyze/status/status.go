// Package status sums up a live session in the few facts that Pi's footer lacks.
package status

import (
	"slices"

	"piscope/analyze"
	"piscope/analyze/branch"
	"piscope/analyze/cache"
	"piscope/analyze/carry"
	"piscope/analyze/spend"
	"piscope/analyze/work"
	"piscope/internal/record"
	"piscope/internal/redact"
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

// A Watcher fills in what a Result says of one session, and ignores the others of its pass.
type Watcher struct {
	Result Result

	root   *record.Session
	misses *cache.Tracker
	pieces *carry.Attribution
	// As of the latest entry:
	context *branch.Path
	model   string
	prompt  int // the line of the last one
}

// NewWatcher returns the Watcher of root.
func NewWatcher(root *record.Session, models analyze.Models, r *redact.Redactor) *Watcher {
	return &Watcher{Result: Result{File: root.File}, root: root, misses: cache.NewTracker(models), pieces: carry.NewAttribution(r)}
}

// Needs is what its parts need.
func (w *Watcher) Needs() work.Parts { return work.Needs(w.misses, w.pieces) }

// Add follows one entry.
func (w *Watcher) Add(e *work.Step) {
	if e.Session != w.root || e.Repeat {
		return
	}
	w.misses.Add(e)
	w.pieces.Add(e)
	w.context, w.model, w.prompt = e.Context, e.Setting.Model, e.Turn.Line
}

// End keeps the largest piece, and the losses among the misses since the last prompt.
func (w *Watcher) End(s *record.Session) {
	if s != w.root {
		return
	}
	r, misses := &w.Result, w.misses.Result(analyze.Total{}, 0)
	r.Largest = w.pieces.Largest(s, w.context, w.model)
	misses.Misses = slices.DeleteFunc(misses.Misses, func(m cache.Miss) bool { return m.Line < w.prompt || m.LostTokens == 0 })
	if r.MissCount = len(misses.Misses); r.MissCount > 0 {
		r.Miss = &misses.Misses[misses.CostliestMisses()[0]]
	}
}
