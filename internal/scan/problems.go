package scan

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"

	"piscope/internal/record"
)

// maxListed is how many problems of one kind a file gets before the rest are
// only counted, so that a file of garbage cannot fill memory with warnings.
const maxListed = 20

// problems collects what is wrong with the input, in file and line order.
type problems struct {
	done    []record.Problem
	current []record.Problem
	counts  map[string]int
}

func (p *problems) add(code string, line int, message string) {
	if p.counts == nil {
		p.counts = make(map[string]int)
	}
	p.counts[code]++
	switch {
	case p.counts[code] <= maxListed:
		p.current = append(p.current, record.Problem{Code: code, Message: message, Line: line})
	case p.counts[code] == maxListed+1:
		p.current = append(p.current, record.Problem{Code: code, Line: line}) // worded at the end
	}
}

func (p *problems) endFile(s *record.Session) {
	slices.SortStableFunc(p.current, func(a, b record.Problem) int { return cmp.Compare(a.Line, b.Line) })
	for _, problem := range p.current {
		problem.File = s.File
		if problem.Message == "" {
			problem.Message = fmt.Sprintf("%d more of this kind (%s) from here on", p.counts[problem.Code]-maxListed, problem.Code)
		}
		if !s.OutOfScope {
			p.done = append(p.done, problem)
		}
	}
	p.current = p.current[:0]
	clear(p.counts)
}

// Cause words a read error for a message that already names the file.
func Cause(err error) string {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err.Error()
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return "the compressed data is cut off"
	}
	return err.Error()
}
