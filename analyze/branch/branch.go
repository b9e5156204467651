package branch

import (
	"errors"
	"strconv"
	"strings"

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
	// Pruned is set by the feeder if any request lacks what no entry took away.
	Pruned bool

	path     Path
	prompts  Prompts
	settings record.Trail[*record.Setting]
	start    record.Setting
	// Of a stream: Pi's estimate of each entry, and whether Branch.Unplaced holds.
	estimates record.Trail[int64]
	unplaced  bool

	exact, prefixed []int32 // the entries that At matches
	atLine          int
}

// Add links one entry.
func (t *Tree) Add(e *record.Entry) {
	if e.Index == 0 {
		t.atLine = lineNumber(t.At)
	}
	if e.Repeat {
		return
	}
	t.path.link(e)
	prompt := t.prompts.Follow(e)
	if e.Event != nil {
		t.place(e, prompt)
	}
	t.settings.Set(e, e.Setting)
	switch index := int32(e.Index); {
	case t.At == "":
		if !e.PastLeaf {
			t.exact = append(t.exact[:0], index)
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

// End gives a session with no entries the setting of its header.
func (t *Tree) End(s *record.Session) { t.start = record.Setting{Model: s.Model, Thinking: s.Thinking} }

// A Branch is the path from the root to a leaf, and the part of it that the
// model sees. Its methods take the entries of a second pass over the file.
type Branch struct {
	// Setting and Prompt are those in force at the leaf.
	Setting *record.Setting
	Prompt  *PromptVersion
	// Depths of the leaf, the last compaction, the last compaction or edit, and
	// the last usable reply in the context. Each is 0 if there is none.
	Leaf, Compaction, Changed, Measured int
	// Unplaced is set if a stream does not tell which messages a compaction kept or
	// an edit changed.
	Unplaced bool
	// Pruned is that of the Tree.
	Pruned bool

	path   *Path
	depths []int32 // by Index: the position on the path counted from 1, or 0
}

// Branch follows the parents of the chosen leaf.
func (t *Tree) Branch() (*Branch, error) {
	p := &t.path
	b := &Branch{Setting: &t.start, Unplaced: t.unplaced, Pruned: t.Pruned, path: p, depths: make([]int32, p.steps.Len)}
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
	leaf := matches[0]
	p.rebuild(leaf)
	b.Setting, b.Prompt = t.settings.At(leaf), t.prompts.byEntry.At(leaf)
	for at := leaf; at != record.NoEntry; at = p.steps.At(at).parent {
		b.Leaf++
	}
	for at, depth := leaf, b.Leaf; depth > 0; at, depth = p.steps.At(at).parent, depth-1 {
		b.depths[at] = int32(depth)
		if p.is(at, isCompaction) {
			b.Compaction = max(b.Compaction, depth)
		}
		if p.is(at, isCompaction|isEdit) {
			b.Changed = max(b.Changed, depth)
		}
		if p.is(at, isUsable) && b.sees(at) {
			b.Measured = max(b.Measured, depth)
		}
	}
	return b, nil
}

func (b *Branch) sees(at int32) bool { return b.path.Seen(at) != record.NoEntry }

// Depth is e's position on the path, counted from 1, or 0 if it is not on it.
// Entries arrive in this order.
func (b *Branch) Depth(e *record.Entry) int {
	if e.Index >= len(b.depths) { // the file changed between the passes
		return 0
	}
	return int(b.depths[e.Index])
}

// InContext reports whether e is on the path, and neither compacted nor edited out.
func (b *Branch) InContext(e *record.Entry) bool { return b.Depth(e) > 0 && b.sees(int32(e.Index)) }

// Edited reports whether an edit has swapped the content of e, which is in the context.
func (b *Branch) Edited(e *record.Entry) bool {
	return b.path.Content(int32(e.Index)) != int32(e.Index)
}

// Replaces reports whether e is the edit whose content the model sees in place of its target's.
func (b *Branch) Replaces(e *record.Entry) bool {
	return b.Depth(e) > 0 && b.path.Seen(e.Target) == int32(e.Index)
}

// IsLeaf reports whether the path ends at e.
func (b *Branch) IsLeaf(e *record.Entry) bool { return b.Leaf > 0 && b.Depth(e) == b.Leaf }
