package carry

import (
	"math"
	"testing"

	"piscope/analyze/work"
	"piscope/internal/record"
	"piscope/internal/redact"
)

// rearrange follows turns of a $1 reply and an edit, which the next turn jumps
// back over. The edit is of that reply or, with far, of the first. It returns the
// work done and the cost by name.
func rearrange(turns int, far bool, startWork int64) (done int64, costs map[string]float64) {
	costs = make(map[string]float64)
	a := NewAttribution(redact.New(), func(c *Carried) { costs[c.Name] += float64(c.Cost) })
	a.path.work = startWork
	reader := work.NewReader(a)
	session, leaf := new(record.Session), int32(record.NoEntry)
	text := []record.Block{{Kind: record.TextBlock, Text: record.Text{Units: 40}}}
	for i := range turns {
		id := int32(2 * i)
		usage := record.Usage{Input: int64(10 * (i + 1)), Cost: record.Cost{Input: 1, Total: 1}}
		e := &record.Entry{Session: session, Kind: record.Message, Role: record.Assistant, Blocks: text, Usage: usage}
		e.Index, e.Parent = 2*i, leaf
		e.Jump, e.Charges = i > 0, []record.Charge{{Source: record.FromReplies, Usage: usage}}
		reader.Add(e)
		target := id
		leaf = id
		if far {
			target = 0
		}
		reader.Add(&record.Entry{Session: session, Kind: record.ContextEdit, Omit: true, Marks: record.Marks{Index: 2*i + 1, Parent: id, Target: target}})
	}
	done = a.path.work
	reader.End(session)
	return done, costs
}

func TestJumpOverAnEditDoesNotRebuildTheContext(t *testing.T) {
	const turns = 2000
	if work, _ := rearrange(turns, false, 0); work > 4*turns {
		t.Errorf("%d turns took %d steps", turns, work)
	}
}

func TestTooMuchRearrangingIsUntracedButCounted(t *testing.T) {
	const turns, nearlySpent = 2000, 20_000_000
	work, costs := rearrange(turns, true, nearlySpent)
	var total float64
	for _, cost := range costs {
		total += cost
	}
	if work-nearlySpent > 100*turns || costs[untracedContext] == 0 || math.Abs(total-turns) > 1e-3 {
		t.Errorf("%d steps, $%v in all: %v", work-nearlySpent, total, costs)
	}
}
