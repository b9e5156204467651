package carry

import (
	"cmp"
	"math"

	"piscope/analyze"
	"piscope/analyze/branch"
	"piscope/internal/record"
)

// What is here tells a consumer that follows the Attribution what it has measured.
// They hold for the entry just added, or for the session until it ends.

// Measures holds those that need no working out.
type Measures struct {
	// Untraced is set once following the session's context has become too much work.
	Untraced bool
	// Of the latest request: the tokens of its prompt and tools, the growth since the request
	// before that no entry accounts for, and the MCP servers that its prompt names.
	Prompt, Unexplained float64
	Offered             []string
	// FileRead is the path of the file that the entry is the text of, or empty.
	FileRead string
	// Cuts is what has been pruned so far, on any branch.
	Cuts []Cut
}

// PromptParts yields the tokens of each part of the latest request's prompt.
func (a *Attribution) PromptParts(yield func(analyze.Origin, float64) bool) {
	s := &a.context.prompt
	for i, slot := range s.slots[:s.sized] {
		if !yield(a.sources[slot.piece.source].Origin, (slot.end-s.start(i))*a.context.scale) {
			return
		}
	}
}

// Size is the tokens of the entry with that Index: as measured by the first request
// to carry it, and otherwise estimated from the session's other growth.
func (a *Attribution) Size(index int32) (tokens float64) {
	if index == record.NoEntry || index >= a.path.spans.Len {
		return 0
	}
	s := a.path.spans.At(index)
	for i := range s.count {
		switch p := a.path.pieces.At(s.first + i); {
		case p.sized:
			tokens += float64(p.measured)
		case p.output > 0:
			tokens += float64(p.output)
		default:
			tokens += float64(p.estimate) * a.context.usual()
		}
	}
	return tokens
}

// Largest is the largest piece of a message in a context, as a request to model would
// send it, or nil. One that no request has carried yet has its estimate.
func (a *Attribution) Largest(s *record.Session, context *branch.Path, model string) *analyze.Item {
	if a.Untraced || context == nil {
		return nil
	}
	var largest *piece
	var most float64
	for _, entry := range context.Entries() {
		content := context.Content(entry)
		if content == record.NoEntry {
			continue
		}
		span := a.path.spans.At(content)
		for i := range span.count {
			p := a.path.pieces.At(span.first + i)
			tokens := cmp.Or(math.Round(float64(p.measured)), math.Ceil(float64(p.estimate)))
			if tokens > most && p.estimate > 0 && !p.pruned && a.sources[p.source].audience.Includes(model) {
				largest, most = p, tokens
			}
		}
	}
	if largest == nil {
		return nil
	}
	return new(a.item(s, largest, int64(most)))
}

func (a *Attribution) item(s *record.Session, p *piece, tokens int64) analyze.Item {
	from := &a.sources[p.source]
	return analyze.Item{
		Kind: from.Kind, Name: from.Name, Subject: analyze.SubjectLabel(a.redactor, s.Cwd, a.subjects[p.subject]), Tokens: tokens,
		Position: record.Position{File: s.File, Line: int(p.line)},
	}
}
