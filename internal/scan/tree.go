package scan

import (
	"github.com/zeebo/xxh3"

	"piscope/internal/record"
)

// tree checks one file's parent links and marks where it branches. Ids are kept
// as hashes, and 0 stands for no id.
type tree struct {
	parents hashTable[uint64]
	// leaves holds the ends of the branches that the file has moved away from.
	leaves   map[uint64]bool
	previous uint64
	// ahead holds entries whose parent had not been seen yet. Only through one
	// of these can a parent be missing or a chain loop.
	ahead []link
	batch []uint64
}

type link struct {
	id, parent uint64
	line       int
}

func (t *tree) reset() {
	t.parents.reset()
	t.leaves, t.previous, t.ahead = make(map[uint64]bool), 0, t.ahead[:0]
}

func idHash(id string) uint64 {
	if id == "" {
		return 0
	}
	return xxh3.HashString(id)
}

func (t *tree) prefetch(entries []record.Entry) {
	if !t.parents.large() {
		return
	}
	t.batch = t.batch[:0]
	for i := range entries {
		t.batch = append(t.batch, idHash(entries[i].ID))
	}
	t.parents.prefetch(t.batch)
}

func (t *tree) add(e *record.Entry, found *problems) {
	if e.ID == "" { // version 1 is one chain in file order
		return
	}
	id, parent := idHash(e.ID), idHash(e.ParentID)
	if parent != t.previous {
		_, known := t.parents.get(parent)
		if known || parent == 0 {
			e.Jump, e.NewBranch = true, !t.leaves[parent]
			delete(t.leaves, parent)
			t.leaves[t.previous] = true
		} else {
			t.ahead = append(t.ahead, link{id, parent, e.Line})
		}
	}
	slot, repeated := t.parents.slot(id)
	if *slot = parent; repeated {
		found.add(record.RepeatedID, e.Line, "the entry has the id of an earlier, different entry; counted both")
	}
	t.previous = id
}

// check reports missing parents and cycles, once the file has ended.
func (t *tree) check(found *problems) {
	walked := make(map[uint64]int, len(t.ahead)) // entry → the walk that first reached it, from 1
	for i, l := range t.ahead {
		if _, known := t.parents.get(l.parent); !known {
			found.add(record.MissingParent, l.line, "the entry's parent is not in the file, so the conversation before it is cut off")
			continue
		}
		at := l.id
		for ; at != 0 && walked[at] == 0; at, _ = t.parents.get(at) {
			walked[at] = i + 1
		}
		if walked[at] == i+1 {
			found.add(record.Cycle, l.line, "the entry's chain of parents loops")
		}
	}
}
