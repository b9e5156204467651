package analyze

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/zeebo/xxh3"

	"piscope/internal/record"
)

// Errors in choosing an entry of a session.
var (
	ErrNoEntry        = errors.New("no entry has that id")
	ErrAmbiguousEntry = errors.New("several entries have an id that starts so")
)

// A Tree is the first of two passes over one session. It keeps only the links
// between entries, so that the second pass can pick out one Branch.
type Tree struct {
	// At chooses the leaf: an id, a prefix of one, or "line:N" for the last
	// entry that starts on or before that line. Empty is the leaf that the
	// file records, else its last entry.
	At string

	nodes []node
	// refs holds what each compaction and edit points to, by Index.
	refs            map[int32]ref
	exact, prefixed []int32 // the entries that At matches
	atLine          int
	atLeaf          bool // exact is the recorded leaf
}

type node struct {
	id, parent uint64 // hashes; 0 is none
	flags      nodeFlags
}

type nodeFlags uint8

const (
	isRepeat nodeFlags = 1 << iota
	isCompaction
	isEdit
	isDrop // an edit that removes its target
	isSystem
	isEditable
	isUsable // a reply that measured the context
)

type ref struct {
	id    uint64
	index int // plus one; used when there is no id
}

func hashID(id string) uint64 {
	if id == "" {
		return 0
	}
	return xxh3.HashString(id)
}

// Add links one entry.
func (t *Tree) Add(e *record.Entry) {
	n := node{id: hashID(e.ID), parent: hashID(e.ParentID), flags: flagsOf(e)}
	index := int32(len(t.nodes))
	t.nodes = append(t.nodes, n)
	if n.flags&(isCompaction|isEdit) != 0 {
		if t.refs == nil {
			t.refs = make(map[int32]ref)
		}
		t.refs[index] = ref{hashID(e.Ref), e.RefIndex}
	}
	if index == 0 {
		t.atLine = lineNumber(t.At)
	}
	switch {
	case e.Repeat:
	case t.At == "":
		if recorded := e.ID != "" && e.Session != nil && e.ID == e.Session.Leaf; recorded || !t.atLeaf {
			t.exact, t.atLeaf = append(t.exact[:0], index), recorded
		}
	case t.At == e.ID, e.Line <= t.atLine:
		t.exact = append(t.exact[:0], index)
	case strings.HasPrefix(e.ID, t.At) && len(t.prefixed) < 2:
		t.prefixed = append(t.prefixed, index)
	}
}

func lineNumber(at string) int {
	digits, ok := strings.CutPrefix(at, "line:")
	if n, err := strconv.Atoi(digits); ok && err == nil {
		return n
	}
	return 0
}

func flagsOf(e *record.Entry) nodeFlags {
	switch {
	case e.Repeat:
		return isRepeat
	case e.Kind == record.Compaction:
		return isCompaction
	case e.Kind == record.ContextEdit && e.Omit:
		return isEdit | isDrop
	case e.Kind == record.ContextEdit:
		return isEdit
	case e.Role == record.System:
		return isSystem
	case e.ContextSize() > 0:
		return isEditable | isUsable
	case e.Kind == record.CustomMessage, e.Kind == record.Message && e.Role != record.UserBash:
		return isEditable
	}
	return 0
}

// End does nothing: a Tree is for one session.
func (t *Tree) End(*record.Session) {}

// A Branch is the path from the root to a leaf, and the part of it that the
// model sees. Its methods take the entries of a second pass over the file.
type Branch struct {
	depths []int32 // by Index: the position on the path counted from 1, or 0
	hidden []bool  // by Index: on the path, but not in the context
	// replaced maps an edited entry's Index to that of the edit that applies,
	// and replaces does the reverse.
	replaced, replaces map[int32]int32

	// Depths of the leaf, the last compaction, the last compaction or edit, and
	// the last usable reply in the context. Each is 0 if there is none.
	leaf, compaction, changed, measured int
}

// Branch follows the parents of the chosen leaf, as far as they go without looping.
func (t *Tree) Branch() (*Branch, error) {
	b := &Branch{depths: make([]int32, len(t.nodes)), hidden: make([]bool, len(t.nodes))}
	matches := t.exact
	if len(matches) == 0 {
		matches = t.prefixed
	}
	switch {
	case len(matches) > 1:
		return nil, ErrAmbiguousEntry
	case len(matches) == 0 && t.At != "":
		return nil, ErrNoEntry
	case len(matches) == 0:
		return b, nil
	}
	find := t.finder()
	var path []int32
	for at := matches[0]; at >= 0 && b.depths[at] == 0; at = t.parentOf(at, find) {
		b.depths[at] = 1
		path = append(path, at)
	}
	slices.Reverse(path)
	for i, at := range path {
		b.depths[at] = int32(i + 1)
		if t.nodes[at].flags&isCompaction != 0 {
			b.compaction = i + 1
		}
		if t.nodes[at].flags&(isCompaction|isEdit) != 0 {
			b.changed = i + 1
		}
	}
	b.leaf = len(path)
	t.applyEdits(b, t.applyCompaction(b, path), find)
	return b, nil
}

// finder returns a lookup of the last entry with an id, or -1. It sorts on
// first use, which a session with no branch or edit never needs.
func (t *Tree) finder() func(id uint64) int32 {
	var byID []int32
	return func(id uint64) int32 {
		if byID == nil {
			for i, n := range slices.Backward(t.nodes) {
				if n.flags&isRepeat == 0 {
					byID = append(byID, int32(i))
				}
			}
			slices.SortFunc(byID, func(a, b int32) int { return cmp.Or(cmp.Compare(t.nodes[a].id, t.nodes[b].id), cmp.Compare(b, a)) })
		}
		at, found := slices.BinarySearchFunc(byID, id, func(i int32, id uint64) int { return cmp.Compare(t.nodes[i].id, id) })
		if !found || id == 0 {
			return -1
		}
		return byID[at]
	}
}

func (t *Tree) parentOf(at int32, find func(uint64) int32) int32 {
	n, before := t.nodes[at], at-1
	for before >= 0 && t.nodes[before].flags&isRepeat != 0 {
		before--
	}
	switch {
	case n.id == 0: // version 1 is one chain in file order
		return before
	case n.parent == 0:
		return -1
	case before >= 0 && t.nodes[before].id == n.parent:
		return before
	}
	return find(n.parent)
}

// applyCompaction hides what the last compaction replaced, and returns the path
// from its first kept entry on.
func (t *Tree) applyCompaction(b *Branch, path []int32) []int32 {
	if b.compaction == 0 {
		return path
	}
	before, kept := path[:b.compaction-1], t.refs[path[b.compaction-1]]
	first := slices.IndexFunc(before, func(at int32) bool {
		return kept.id != 0 && t.nodes[at].id == kept.id || kept.id == 0 && int(at)+1 == kept.index
	})
	if first < 0 {
		first = len(before)
	}
	for i, at := range before {
		b.hidden[at] = i < first || t.nodes[at].flags&(isSystem|isCompaction) != 0
	}
	return path[first:]
}

func (t *Tree) applyEdits(b *Branch, context []int32, find func(uint64) int32) {
	b.replaced, b.replaces = make(map[int32]int32), make(map[int32]int32)
	for _, at := range context {
		if t.nodes[at].flags&isEdit == 0 {
			continue
		}
		if target := find(t.refs[at].id); target >= 0 && b.depths[target] > 0 && !b.hidden[target] {
			b.replaced[target] = at
		}
	}
	for target, edit := range b.replaced {
		b.hidden[target] = t.nodes[edit].flags&isDrop != 0
		if b.hidden[target] || t.nodes[target].flags&isEditable == 0 {
			delete(b.replaced, target)
		} else {
			b.replaces[edit] = target
		}
	}
	for _, at := range context {
		if t.nodes[at].flags&isUsable != 0 && !b.hidden[at] {
			b.measured = int(b.depths[at])
		}
	}
}

// Depth is e's position on the path, counted from 1, or 0 if it is not on it.
// Entries arrive in this order in any file that Pi wrote.
func (b *Branch) Depth(e *record.Entry) int {
	if e.Index >= len(b.depths) { // the file changed between the passes
		return 0
	}
	return int(b.depths[e.Index])
}

// InContext reports whether e is on the path, and neither compacted nor edited out.
func (b *Branch) InContext(e *record.Entry) bool { return b.Depth(e) > 0 && !b.hidden[e.Index] }

// IsLeaf reports whether the path ends at e.
func (b *Branch) IsLeaf(e *record.Entry) bool { return b.leaf > 0 && b.Depth(e) == b.leaf }
