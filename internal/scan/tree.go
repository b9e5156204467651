package scan

import (
	"slices"

	"github.com/zeebo/xxh3"

	"piscope/internal/decode"
	"piscope/internal/record"
)

// tree finds each entry's parent and target in one file, and marks where the file
// branches. No other code looks an entry up by its id.
type tree struct {
	indexes hashTable[int32] // the latest entry with an id, by the id's hash
	// jumps holds the parent of each entry that does not follow its parent.
	jumps map[int32]int32
	// leaves holds the ends of the branches that the file has moved away from.
	leaves map[int32]bool
	// previous is the last entry that was not a repeat, and previousID its id.
	previous   int32
	previousID string
	stored     int32 // of a trace: the last event that stands for an entry
	orphans    []orphan
	// damaged holds the lines that could not be read whole, in order, from that of previous on.
	damaged  []int
	pastLeaf bool
	batch    []uint64
}

// An orphan is an entry whose parent had not been seen yet. Only through one of
// these can a parent be missing or a chain loop.
type orphan struct {
	index  int32
	parent uint64
	line   int
}

func (t *tree) reset() {
	t.indexes.reset()
	t.jumps, t.leaves, t.orphans = make(map[int32]int32), make(map[int32]bool), t.orphans[:0]
	t.previous, t.previousID, t.pastLeaf = record.NoEntry, "", false
	t.stored, t.damaged = record.NoEntry, nil
}

func (t *tree) prefetch(entries []decode.Entry) {
	t.batch = t.batch[:0]
	for i := range entries {
		t.batch = append(t.batch, xxh3.HashString(entries[i].ID))
	}
	t.indexes.prefetch(t.batch)
}

func (t *tree) find(id string) int32 {
	if index, known := t.indexes.get(xxh3.HashString(id)); known {
		return index
	}
	return record.NoEntry
}

func (t *tree) add(e *decode.Entry, found *problems) {
	index := int32(e.Index)
	e.Parent, e.PastLeaf = t.previous, t.pastLeaf
	if e.Event != nil && e.Kind != record.TraceEvent {
		t.addEvent(e)
	} else if e.Ref != "" {
		e.Target = t.find(e.Ref)
	}
	if e.ID != "" { // version 1 and traces are one chain in file order
		t.link(e, found)
		slot, repeated := t.indexes.slot(xxh3.HashString(e.ID))
		if repeated {
			found.add(record.RepeatedID, e.Line, "the entry has the id of an earlier, different entry; counted both")
		}
		*slot, t.pastLeaf = index, t.pastLeaf || e.ID == e.Session.Leaf
	}
	t.previous = index
	for len(t.damaged) > 0 && t.damaged[0] < e.Line {
		t.damaged = t.damaged[1:]
	}
	if !e.Aside {
		t.previousID = e.ID
	}
}

// addEvent learns the few ids that a stream tells: those of an appended entry and
// of the one before it.
func (t *tree) addEvent(e *decode.Entry) {
	name := func(id string, index int32) {
		if id != "" && t.find(id) == record.NoEntry {
			slot, _ := t.indexes.slot(xxh3.HashString(id))
			*slot = index
		}
	}
	name(e.ParentID, t.stored)
	if e.Ref != "" {
		e.Target = t.find(e.Ref)
	}
	t.stored = int32(e.Index)
	name(e.EventID, t.stored)
}

func (t *tree) link(e *decode.Entry, found *problems) {
	if e.ParentID == t.previousID {
		return
	}
	e.Parent = t.find(e.ParentID)
	if e.Parent == record.NoEntry && e.ParentID != "" && t.previous != record.NoEntry && len(t.damaged) > 0 && t.damaged[0] <= e.Line {
		// Only a Pi that still held the lost entry could name it, so its requests went on with the whole context.
		e.Parent, e.Rejoined = t.previous, true
		found.add(record.MissingParent, e.Line, "the entry's parent is on a damaged line; read on across the gap, but Pi would resume without what came before it")
		return
	}
	e.Jump, e.Orphan = e.Parent != t.previous, e.Parent == record.NoEntry && e.ParentID != ""
	t.jumps[int32(e.Index)] = e.Parent
	if e.Orphan {
		t.orphans = append(t.orphans, orphan{int32(e.Index), xxh3.HashString(e.ParentID), e.Line})
		return
	}
	e.NewBranch = !t.leaves[e.Parent]
	delete(t.leaves, e.Parent)
	t.leaves[t.previous] = true
}

// check reports why each orphan is one, once the file has ended.
func (t *tree) check(found *problems) {
	for _, o := range t.orphans {
		if parent, known := t.indexes.get(o.parent); known {
			t.jumps[o.index] = parent
		}
	}
	walked := make(map[int32]int, len(t.orphans)) // entry → the walk that first reached it, from 1
	for i, o := range t.orphans {
		if t.jumps[o.index] == record.NoEntry {
			found.add(record.MissingParent, o.line, "the entry's parent is not in the file, so the conversation before it is cut off")
			continue
		}
		at := o.index
		for ; at != record.NoEntry && walked[at] == 0; at = t.above(at) {
			walked[at] = i + 1
		}
		if walked[at] == i+1 {
			found.add(record.Cycle, o.line, "the entry's chain of parents loops")
		} else {
			found.add(record.MissingParent, o.line, "the entry comes before its parent, which Pi never writes, so the conversation before it is cut off")
		}
	}
}

// above is the next step up from an entry. It may land on a repeated line, from
// which the step after leads on.
func (t *tree) above(at int32) int32 {
	if parent, jumped := t.jumps[at]; jumped {
		return parent
	}
	return at - 1
}

// places resolves the first kept entry of a version 1 compaction. Pi gives it as
// a position among the lines that it can parse, the header being 0. Those differ
// from our entries: they include repeats and JSON that is no entry, and leave out
// entries recovered from a broken line.
type places struct {
	// kept has, for each position from 1, the Index of the first entry
	// that is kept from there.
	kept []int32
	// waiting counts the latest positions, which resolve to the next entry.
	waiting  int
	previous uint64 // key of the entry at the last position
	foreign  []int  // lines of JSON that is no entry, which no entry has passed yet
	broken   []int  // lines of the current block that are not JSON
}

// note takes a block, before its entries.
func (p *places) note(b *decode.Block, headerLine int) {
	p.foreign = append(p.foreign, b.Headers...)
	p.broken = p.broken[:0]
	for _, problem := range b.Problems {
		switch problem.Code {
		case record.NotAnEntry:
			p.foreign = append(p.foreign, problem.Line)
		case record.BrokenLine:
			p.broken = append(p.broken, problem.Line)
		}
	}
	p.foreign = slices.DeleteFunc(p.foreign, func(line int) bool { return line <= headerLine || p.isBroken(line) })
	slices.Sort(p.foreign)
}

func (p *places) isBroken(line int) bool {
	_, found := slices.BinarySearch(p.broken, line)
	return found
}

// add takes a marked entry, and finds a compaction's Target.
func (p *places) add(e *decode.Entry, key uint64) {
	for ; len(p.foreign) > 0 && p.foreign[0] < e.Line; p.foreign = p.foreign[1:] {
		p.waiting++
	}
	switch {
	case p.isBroken(e.Line), e.Line < e.Session.HeaderLine:
	case !e.Repeat:
		p.waiting++
		for ; p.waiting > 0; p.waiting-- {
			p.kept = append(p.kept, int32(e.Index))
		}
		p.previous = key
	case key == p.previous && p.waiting == 0: // a line written twice: either stands for it
		p.kept = append(p.kept, p.kept[len(p.kept)-1])
	default:
		p.waiting++
	}
	if e.Kind == record.Compaction && e.RefIndex > 0 && e.RefIndex <= len(p.kept) {
		e.Target = p.kept[e.RefIndex-1]
	}
}
