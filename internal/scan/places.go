package scan

import (
	"slices"

	"piscope/internal/decode"
	"piscope/internal/record"
)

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
