package carry

import (
	"piscope/analyze/branch"
	"piscope/analyze/work"
	"piscope/internal/record"
)

// A span is the pieces of one entry. Those of an edit replace its target's.
type span struct{ first, count int32 }

// A placer keeps a sizedContext's messages in step with the context of a Path.
type placer struct {
	spans  record.Pages[span] // by Index
	pieces record.Pages[piece]
	// heights is, for each position that has been placed, the messages' length before it.
	heights []int32
	// stable is how many of those positions are still as they were placed.
	stable int
	// model is the one that the messages were placed for.
	model string
	// firstThinking is the first position at which thinking has been placed or left out.
	firstThinking int
	// work counts the entries placed, and the equivalent for prompts.
	work int64
}

const noThinking = 1<<31 - 1

func (p *placer) reset() {
	p.spans.Len, p.pieces.Len, p.stable, p.work = 0, 0, 0, 0
	p.heights, p.model, p.firstThinking = p.heights[:0], "", noThinking
}

// own gives e the pieces from first on.
func (p *placer) own(e *work.Step, first int32) {
	for p.spans.Len < int32(e.Index) {
		p.spans.Add(span{})
	}
	p.spans.Add(span{first, p.pieces.Len - first})
}

// place brings the context's messages up to date for a request to a model.
func (a *Attribution) place(path *branch.Path, model string) {
	p, c := &a.path, &a.context
	from := p.stable
	if model != p.model {
		from, p.model = min(from, p.firstThinking), model
	}
	if from <= p.firstThinking {
		p.firstThinking = noThinking
	}
	if from < len(p.heights) {
		c.messages.truncate(int(p.heights[from]), c.scale)
		p.heights = p.heights[:from]
	}
	context := path.Entries()
	p.stable, p.work = len(context), p.work+int64(len(context)-from)
	for position := from; position < len(context); position++ {
		p.heights = append(p.heights, int32(len(c.messages.slots)))
		if content := path.Content(context[position]); content != record.NoEntry {
			a.placeSpan(*p.spans.At(content), position)
		}
	}
}

func (a *Attribution) placeSpan(s span, position int) {
	p := &a.path
	for i := range s.count {
		next := p.pieces.At(s.first + i)
		audience := a.sources[next.source].audience
		if audience != branch.Everyone {
			p.firstThinking = min(p.firstThinking, position)
		}
		if audience.Includes(p.model) {
			a.context.messages.push(next)
		}
	}
}
