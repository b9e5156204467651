package scan

import "piscope/internal/record"

// places resolves the first kept entry of a version 1 compaction. Pi gives it as
// a position among the lines that it can parse, the header being 0. Those differ
// from our entries: they include repeats and JSON that is no entry, and leave out
// entries recovered from a broken line.
type places struct {
	// kept has, for each position from 1, the Index plus one of the first entry
	// that is kept from there.
	kept []int32
	// waiting counts the latest positions, which resolve to the next entry.
	waiting  int
	previous uint64           // key of the entry at the last position
	odd      []record.Problem // lines that no entry has passed yet
}

// note takes a problem, before the entries of its block.
func (p *places) note(problem record.Problem) {
	if problem.Code == record.NotAnEntry || problem.Code == record.BrokenLine {
		p.odd = append(p.odd, problem)
	}
}

// add takes a marked entry, and makes a compaction's RefIndex refer to an Index.
func (p *places) add(e *record.Entry, key uint64) {
	for ; len(p.odd) > 0 && p.odd[0].Line < e.Line; p.odd = p.odd[1:] {
		if p.odd[0].Code == record.NotAnEntry {
			p.waiting++
		}
	}
	recovered := len(p.odd) > 0 && p.odd[0].Line == e.Line && p.odd[0].Code == record.BrokenLine
	switch {
	case recovered, e.Line < e.Session.HeaderLine:
	case !e.Repeat:
		for p.waiting++; p.waiting > 0; p.waiting-- {
			p.kept = append(p.kept, int32(e.Index+1))
		}
		p.previous = key
	case key == p.previous && p.waiting == 0: // a line written twice: either stands for it
		p.kept = append(p.kept, p.kept[len(p.kept)-1])
	default:
		p.waiting++
	}
	if e.Kind != record.Compaction {
		return
	}
	position := e.RefIndex
	if e.RefIndex = 0; position > 0 && position <= len(p.kept) {
		e.RefIndex = int(p.kept[position-1])
	}
}
