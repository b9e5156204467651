// Package withdrawn finds what a user took back or kept from the model: abandoned branches
// with their sub-agents, `!!` commands and the messages that an edit removed or replaced.
// A file that is shared holds their figures, but neither their text nor a quotation of it.
package withdrawn

import (
	"bytes"

	"piscope/export/rewrite"
	"piscope/internal/record"
)

// A Reason says why an entry's text is left out, in words fit for a report.
type Reason string

// The reasons. An entry that is kept has none.
const (
	Abandoned Reason = "abandoned branch"
	Private   Reason = "!! command"
	Edited    Reason = "edited message"
	Summary   Reason = "summary of withdrawn text"
	Earlier   Reason = "summary of earlier turns" // which a range leaves out
)

// A Set knows the withdrawn entries of the sessions that it was fed as a
// scan.Consumer. A nil *Set withholds nothing.
type Set struct {
	files map[fileKey]*file
	// agents has each sub-agent that was reported, and is true if that was first on an abandoned branch.
	agents map[fileKey]bool
	runs   []run  // of the current session
	links  []link // of the current session, by Index
	leaf   int32
	embeds bool // an event of the current trace carries withdrawn text
}

// A fileKey tells a session from others, and is the same for each copy of its Session.
type fileKey struct{ file, id string }

func keyOf(s *record.Session) fileKey { return fileKey{s.File, s.ID} }

type file struct {
	reasons map[int32]Reason // by Index
	quotes  *Quotes
}

// A run is a sub-agent's file, and the Index of an entry that reports it.
type run struct {
	child fileKey
	at    int32
}

type link struct {
	parent, target int32
	kind           record.Kind
	private        bool
	exempt         bool // it holds no part of the conversation
	retried        bool // a failed reply that said nothing, which Pi itself edits out
}

// Add links one entry.
func (w *Set) Add(e *record.Entry) {
	l := link{
		parent: e.Parent, target: e.Target, kind: e.Kind, private: isPrivate(e),
		exempt: e.Repeat || isSetting(e), retried: e.Failed() && len(e.Blocks) == 0,
	}
	// Damage cuts a conversation off, but that was not the user's choice.
	if e.Orphan || e.Parent == record.NoEntry && !bytes.Contains(e.Raw, []byte(`"parentId"`)) {
		l.parent = w.leaf
	}
	if len(w.links) == 0 {
		l.parent = record.NoEntry
	}
	if !e.Repeat && !e.PastLeaf {
		w.leaf = int32(len(w.links))
	}
	for i := range e.Runs {
		if child := e.Runs[i].Child; child != nil && !e.Repeat {
			w.runs = append(w.runs, run{keyOf(child), int32(len(w.links))})
		}
	}
	w.links = append(w.links, l)
	if !w.embeds {
		eachEmbedded(e, func(text string) { w.embeds = w.embeds || text != "" })
	}
}

func isPrivate(e *record.Entry) bool {
	return e.Role == record.UserBash && e.Omit
}

func isSetting(e *record.Entry) bool {
	switch e.Kind {
	case record.ModelChange, record.ThinkingChange, record.SessionInfo, record.UsageEntry:
		return true
	}
	return e.Role == record.System
}

// End decides what the session withdrew, going by the branch that Pi would resume.
func (w *Set) End(s *record.Session) {
	reasons, abandoned := decide(w.links, w.leaf, s.Trace), w.agents[keyOf(s)]
	for _, r := range w.runs {
		if _, reported := w.agents[r.child]; !reported {
			if w.agents == nil {
				w.agents = map[fileKey]bool{}
			}
			w.agents[r.child] = abandoned || reasons[r.at] == Abandoned
		}
	}
	// An abandoned sub-agent gives no quotes, since its file may start with its parent's live prompts.
	if (len(reasons) > 0 || w.embeds) && !abandoned {
		if w.files == nil {
			w.files = map[fileKey]*file{}
		}
		w.files[keyOf(s)] = &file{reasons: reasons}
	}
	w.links, w.runs, w.leaf, w.embeds = w.links[:0], w.runs[:0], 0, false
}

func decide(links []link, leaf int32, trace bool) map[int32]Reason {
	reasons, active := map[int32]Reason{}, make([]bool, len(links))
	edited := map[int32]bool{}
	first := int32(len(links)) // the earliest entry that an edit later on the branch changed
	for at := leaf; at >= 0 && int(at) < len(links) && !active[at]; at = links[at].parent {
		l := links[at]
		active[at] = true
		switch {
		case l.kind == record.BranchSummary,
			l.kind == record.Compaction && first < at && (l.target == record.NoEntry || first < l.target):
			reasons[at] = Summary
		case l.kind != record.ContextEdit || l.target == record.NoEntry || links[l.target].retried:
		case edited[l.target]: // a later edit replaced this one's replacement
			reasons[at] = Edited
		default:
			reasons[l.target], edited[l.target], first = Edited, true, min(first, l.target)
		}
	}
	for i, l := range links {
		switch at := int32(i); {
		case l.exempt:
			delete(reasons, at)
		case l.private:
			reasons[at] = Private
		case !active[i] && !trace:
			reasons[at] = Abandoned
		case l.kind == record.Label && reasons[l.target] != "":
			reasons[at] = reasons[l.target]
		}
	}
	return reasons
}

// Withhold gives an entry of s a reason, if it has none. It is for after the scan.
func (w *Set) Withhold(s *record.Session, index int, why Reason) {
	if w == nil {
		return
	}
	if w.files == nil {
		w.files = map[fileKey]*file{}
	}
	if !w.Holds(s) {
		w.files[keyOf(s)] = &file{reasons: map[int32]Reason{}}
	}
	if reasons := w.files[keyOf(s)].reasons; reasons[int32(index)] == "" {
		reasons[int32(index)] = why
	}
}

// Holds reports whether s withdrew anything.
func (w *Set) Holds(s *record.Session) bool { return w != nil && w.files[keyOf(s)] != nil }

// Reason says why e's text is left out, and is empty if it is not.
func (w *Set) Reason(e *record.Entry) Reason {
	if w == nil || e.Repeat {
		return ""
	}
	if isPrivate(e) { // even in a file that was not fed to w, or has grown since
		return Private
	}
	if w.agents[keyOf(e.Session)] && !isSetting(e) {
		return Abandoned
	}
	if f := w.files[keyOf(e.Session)]; f != nil {
		return f.reasons[int32(e.Index)]
	}
	return ""
}

// Hide returns e without its text, if there is a reason. A trace repeats a text over
// several events, so there it is left to Quotes.
func Hide(e *record.Entry, why Reason) *record.Entry {
	if why == "" || e.Session.Trace || len(e.Raw) == 0 {
		return e
	}
	return rewrite.Hollow(e, string(why))
}
