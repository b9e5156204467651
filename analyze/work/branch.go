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

	baseline baseline
}

var noPast = Past{Request: Size{Index: record.NoEntry}, Measure: Size{Index: record.NoEntry}}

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
	pasts   record.Pages[Past]  // the first is that of a root
	pastOf  record.Trail[int32] // positions in pasts, for each entry's children
	volumes record.Trail[volume]
	unsent  map[int32]bool // replies that no request holds, so that an edit of one changes nothing
}

// arrive fills in the parts of a step.
func (r *branchReader) arrive(e *Step, parts Parts) {
	e.InForce, e.Cursor, e.Context, e.Past, e.Pruned = nil, &r.cursor, nil, &noPast, 0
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
		r.followPast(e)
	}
}

func (r *branchReader) followPast(e *Step) {
	if r.pasts.Len == 0 {
		r.pasts.Add(noPast)
	}
	at := r.pastOf.At(e.Parent)
	e.Past = r.pasts.At(at)
	// next is the Past of e's children. Most entries leave it as it was.
	next := func() *Past {
		if r.pasts.At(at) == e.Past {
			at = r.pasts.Len
			r.pasts.Add(*e.Past)
		}
		return r.pasts.At(at)
	}
	index, line := int32(e.Index), int32(e.Line)
	before := r.volumes.At(e.Parent)
	e.volume = before.with(e.Entry)
	r.volumes.Set(e.Entry, e.volume)
	if e.Prompt != nil {
		next().baseline.setting = nil
	}
	switch {
	case e.SentContext():
		p := next()
		p.baseline = p.compare(e, before, e.volume.text-before.text)
		p.Request, p.Edited, p.Asked = Size{Tokens: e.Usage.Sent(), Index: index, Line: line}, false, false
	case e.Role == record.User:
		next().Asked = true
	case e.Kind == record.Compaction:
		p := next()
		p.Request.Compaction, p.Measure.Compaction = line, line
	case e.Clears:
		p := next()
		p.Request.Cleared, p.Measure.Cleared = true, true
	case e.Kind == record.ContextEdit && e.Target != record.NoEntry && e.Target < e.Past.Request.Index && !r.unsent[e.Target]:
		next().Edited = true
	}
	if size := e.ContextSize(); size > 0 {
		next().Measure = Size{Tokens: size, Index: index, Line: line}
	}
	r.pastOf.Set(e.Entry, at)
	if !branch.Sent(e.Entry) {
		if r.unsent == nil {
			r.unsent = make(map[int32]bool)
		}
		r.unsent[index] = true
	}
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
	r.pastOf.Reset()
	r.volumes.Reset()
	r.pasts.Len, r.cursor, r.unsent = 0, branch.PromptCursor{}, nil
}
