package work

import (
	"piscope/analyze/branch"
	"piscope/internal/record"
)

// A Past is what came before an entry on its own branch, whatever the file has between.
type Past struct {
	// Request is the latest reply that sent any tokens, and their number. Measure is the
	// latest that Pi takes the size of the context from, which has its output too.
	Request, Measure Size
	// Since Request, something that it sent has been Edited, or the user has Asked again.
	Edited, Asked bool
}

// A Size is the context as one reply measured it, and what has shrunk it since. Its
// Tokens are 0 and its Index is NoEntry if there is no such reply.
type Size struct {
	Tokens      int64
	Index, Line int32
	// Compaction is the line of the latest compaction since, or 0.
	Compaction int32
	Cleared    bool
}

// Current is Tokens, or 0 if the context has shrunk since.
func (s Size) Current() int64 {
	if s.Compaction > 0 || s.Cleared {
		return 0
	}
	return s.Tokens
}

// SentContext reports whether e is a reply whose usage gives the size of what was sent.
func (e *Step) SentContext() bool { return e.Role == record.Assistant && e.Usage.Prompt() > 0 }

// A branchReader follows what depends on an entry's branch, through one session.
type branchReader struct {
	prompts branch.Prompts
	cursor  branch.PromptCursor
	path    branch.Path
	pasts   record.Trail[Past]
	unsent  map[int32]bool // replies that no request holds, so that an edit of one changes nothing
}

// arrive fills in the parts of a step.
func (r *branchReader) arrive(e *Step, parts Parts) {
	e.InForce, e.Cursor, e.Context, e.Past = nil, &r.cursor, nil, Past{}
	if e.Repeat {
		return
	}
	if parts&Prompts != 0 {
		e.InForce = r.prompts.Follow(e.Entry).Recorded()
	}
	if parts&Contexts != 0 && !r.path.Overworked(0) {
		r.path.Arrive(e.Entry)
		e.Context = &r.path
	}
	if parts&Pasts != 0 {
		e.Past = r.pasts.At(e.Parent)
		if e.Parent == record.NoEntry {
			e.Past.Request.Index, e.Past.Measure.Index = record.NoEntry, record.NoEntry
		}
		r.pasts.Set(e.Entry, r.after(e))
	}
}

// after is the Past of e's children.
func (r *branchReader) after(e *Step) Past {
	p := e.Past
	switch {
	case e.SentContext():
		p = Past{Request: Size{Tokens: e.Usage.Prompt(), Index: int32(e.Index), Line: int32(e.Line)}, Measure: p.Measure}
	case e.Role == record.User:
		p.Asked = true
	case e.Kind == record.Compaction:
		p.Request.Compaction, p.Measure.Compaction = int32(e.Line), int32(e.Line)
	case e.Clears:
		p.Request.Cleared, p.Measure.Cleared = true, true
	case e.Kind == record.ContextEdit && e.Target != record.NoEntry:
		p.Edited = p.Edited || e.Target < p.Request.Index && !r.unsent[e.Target]
	}
	if size := e.ContextSize(); size > 0 {
		p.Measure = Size{Tokens: size, Index: int32(e.Index), Line: int32(e.Line)}
	}
	if !branch.Sent(e.Entry) {
		if r.unsent == nil {
			r.unsent = make(map[int32]bool)
		}
		r.unsent[int32(e.Index)] = true
	}
	return p
}

// leave puts the entry in the context, once the consumers have seen what came before it.
func (r *branchReader) leave(e *Step) {
	if e.Context != nil {
		r.path.Enter(e.Entry)
	}
}

func (r *branchReader) end() {
	r.prompts.Reset()
	r.path.Reset()
	r.pasts.Reset()
	r.cursor, r.unsent = branch.PromptCursor{}, nil
}
