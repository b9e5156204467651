package shell

import (
	"cmp"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"sync"

	"github.com/zeebo/xxh3"
)

// A form is one pattern of a sign. Patterns are slow, so one is tried only on
// a line that has all of the literal text that it requires.
type form struct {
	*sign
	requires [][]string // one text of each list
	pattern  func() *regexp.Regexp
}

// A cue is the longest text that a form requires, or one of several that would do.
type cue struct {
	text string
	form int
}

// A signReader finds the cues of all forms in one pass over a line.
type signReader struct {
	forms  []form
	starts [1 << 16]uint16 // by the hash of a cue's first three bytes, its place in cues
	cues   [][]cue
}

func hashStart(a, b, c byte) uint32 {
	return (uint32(a)<<16 | uint32(b)<<8 | uint32(c)) * 0x9e3779b1 >> 16
}

var loadSigns = sync.OnceValue(func() *signReader {
	r := &signReader{cues: [][]cue{nil}}
	expand := strings.NewReplacer("{some}", `[1-9]\d*`, "{place}", `\S+?[:(]\d+(?:[:,] ?\d+)*\)?`)
	for i := range signs {
		for _, pattern := range signs[i].forms {
			r.add(&signs[i], "^"+expand.Replace(pattern))
		}
	}
	return r
})

func (r *signReader) add(s *sign, pattern string) {
	tree, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		panic(err) // the patterns are constants
	}
	f := form{s, required(tree), lazy(pattern)}
	for _, text := range longest(f.requires) {
		for third := range 256 { // any byte may follow a cue of two
			if len(text) > 2 && text[2] != byte(third) {
				continue
			}
			start := &r.starts[hashStart(text[0], text[1], byte(third))]
			if *start == 0 {
				*start, r.cues = uint16(len(r.cues)), append(r.cues, nil)
			}
			r.cues[*start] = append(r.cues[*start], cue{text, len(r.forms)})
		}
	}
	r.forms = append(r.forms, f)
}

// required lists the literal texts that any match holds: one of each list.
func required(tree *syntax.Regexp) (lists [][]string) {
	switch op := tree.Op; {
	case op == syntax.OpLiteral && tree.Flags&syntax.FoldCase == 0:
		return [][]string{{string(tree.Rune)}}
	case op == syntax.OpConcat:
		for _, part := range tree.Sub {
			lists = append(lists, required(part)...)
		}
	case op == syntax.OpAlternate:
		var either []string
		for _, part := range tree.Sub {
			texts := longest(required(part))
			if texts == nil {
				return nil
			}
			either = append(either, texts...)
		}
		return [][]string{either}
	}
	return lists
}

// longest is the list whose shortest text is longest, or nil.
func longest(lists [][]string) []string {
	if len(lists) == 0 {
		return nil
	}
	shortest := func(texts []string) int {
		return len(slices.MinFunc(texts, func(a, b string) int { return cmp.Compare(len(a), len(b)) }))
	}
	return slices.MaxFunc(lists, func(a, b []string) int { return cmp.Compare(shortest(a), shortest(b)) })
}

func lazy(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// label is what a runner of several tasks, a container build or `grep -n` puts before each line.
var label = lazy(`^(?:\[[\w:@/.-]+\] |[\w@/.-]+[: ][\w:-]+: |#\d+ [\d.]+ |[\w-]+ +\| |\d+[:-]) *`)

// signOf is nil for a line that says nothing of success or failure.
func (r *signReader) signOf(line string) *sign {
	cued := r.cued(line, make([]int, 0, 32))
	if len(cued) == 0 {
		return nil
	}
	if s := r.match(line, cued); s != nil {
		return s
	}
	if n := len(label().FindString(line[:min(len(line), longestLabel)])); n > 0 {
		if s := r.match(line[n:], cued); s != nil && s.sense != loose { // a logger's label is as likely
			return s
		}
	}
	return nil
}

const longestLabel = 64 // bytes

// cued appends the forms that a line may fit, in order of precedence.
func (r *signReader) cued(line string, forms []int) []int {
	for i := 0; i+1 < len(line); i++ {
		third := line[min(i+2, len(line)-1)]
		if at := r.starts[hashStart(line[i], line[i+1], third)]; at != 0 {
			for _, c := range r.cues[at] {
				if strings.HasPrefix(line[i:], c.text) && !slices.Contains(forms, c.form) && r.forms[c.form].mayFit(line) {
					forms = append(forms, c.form)
				}
			}
		}
	}
	slices.Sort(forms)
	return forms
}

func (f *form) mayFit(line string) bool {
	for _, texts := range f.requires {
		if !slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(line, text) }) {
			return false
		}
	}
	return true
}

func (r *signReader) match(line string, cued []int) *sign {
	for _, i := range cued {
		if f := &r.forms[i]; f.pattern().MatchString(line) {
			return f.sign
		}
	}
	return nil
}

// A mark is a line of output that has a sign.
type mark struct {
	*sign
	line  string
	flush bool // it was not indented
	// after counts the lines that follow, without those that are indented or part of a stack trace.
	after int
}

// longestLine is in bytes. A longer one is data.
const longestLine = 2000

// A lineMemo holds the signs of recent lines, by their hash. A check that is run again repeats most of its lines.
type lineMemo [1 << 12]struct {
	hash uint64
	sign *sign
}

func (m *lineMemo) signOf(line string) *sign {
	hash := xxh3.HashString(line)
	slot := &m[hash%uint64(len(m))]
	if slot.hash != hash {
		slot.hash, slot.sign = hash, loadSigns().signOf(line)
	}
	return slot.sign
}

// marksIn reads each line of a text.
func (m *lineMemo) marksIn(text string) (marks []mark) {
	count := 0
	for raw := range strings.Lines(text) {
		line := strings.TrimSpace(raw)
		if line = line[strings.LastIndexByte(line, '\r')+1:]; line == "" || len(line) > longestLine {
			continue
		}
		flush := raw[0] != ' ' && raw[0] != '\t'
		if flush && len(line) > 1 && !hasAnyPrefix(line, "Node.js v", "hint: ", "note: ", "[Showing ") {
			count++
		}
		if s := m.signOf(line); s != nil && s.sense != silent {
			marks = append(marks, mark{s, line, flush, count})
		}
	}
	for i := range marks {
		marks[i].after = count - marks[i].after
	}
	return marks
}
