package redact

import (
	"maps"
	"slices"
	"strings"
	"sync"
)

const (
	// maxDepth bounds the layers of escapes and nested JSON that are decoded.
	maxDepth = 8
	// window is how many bytes of a candidate are read to judge it. Only an
	// accepted one is read to its end, which keeps the scan linear.
	window = 256
	// gramBits sizes the table of hashed three-byte prefixes.
	gramBits = 13
)

// scanner holds the state of one pass over one text.
type scanner struct {
	r     *Redactor
	s     string
	depth int
	spans []span

	// Each family of rules ignores candidates that start in its last match.
	valueEnd, tokenEnd, headerEnd, keyEnd, nameEnd, dataEnd, fedEnd int
	// The rows of the last table, in which no name heads a column.
	tableStart, tableEnd int
	// textStart is the end of the last JSON, escape the first escape since (or -1).
	textStart, escape int
}

// prefilter tells the scan where to stop.
type prefilter struct {
	bytes    [256]uint16           // 1 for a separator or the start of an escape
	grams    [1 << gramBits]uint16 // 1 + the index of the first prefix with this hash
	next     []uint16              // likewise, the next prefix with the same hash
	prefixes []prefix
}

func gramHash(gram uint32) uint32 { return (gram << 8) * 0x9E3779B1 >> (32 - gramBits) }

var loadPrefilter = sync.OnceValue(func() *prefilter {
	f := new(prefilter)
	for _, c := range []byte(":=>-@{[\\%\x1b") {
		f.bytes[c] = 1
	}
	f.prefixes = slices.Clone(prefixes[:])
	for _, name := range slices.Sorted(maps.Keys(feedsByName())) {
		if len(name) < 3 {
			name += " "
		}
		f.prefixes = append(f.prefixes, prefix{text: name, shape: program})
	}
	f.next = make([]uint16, len(f.prefixes))
	for i := len(f.prefixes) - 1; i >= 0; i-- {
		p := f.prefixes[i].text
		h := gramHash(uint32(p[0])<<16 | uint32(p[1])<<8 | uint32(p[2]))
		f.next[i], f.grams[h] = f.grams[h], uint16(i+1)
	}
	return f
})

// seek returns the first index from i on that may matter, and the last bytes read.
func (f *prefilter) seek(s string, i int, gram uint32) (int, uint32) {
	for ; i < len(s); i++ {
		c := s[i]
		gram = gram<<8 | uint32(c)
		if f.bytes[c]|f.grams[gramHash(gram)] != 0 {
			break
		}
	}
	return i, gram
}

func (sc *scanner) scan() {
	s, f := sc.s, loadPrefilter()
	sc.escape = -1
	i, gram := 0, uint32(0)
	if at(s, 0) == '"' && sc.depth < maxDepth && stringEnd(s, 0) == len(s)-1 {
		i = sc.embeddedJSON(0)
	}
	for ; ; i++ {
		i, gram = f.seek(s, i, gram)
		if i >= len(s) {
			break
		}
		for k := f.grams[gramHash(gram)]; k != 0 && i >= 2; k = f.next[k-1] {
			if p := &f.prefixes[k-1]; strings.HasPrefix(s[i-2:], strings.TrimSuffix(p.text, "*")) {
				sc.prefixed(p, i-2)
			}
		}
		switch s[i] {
		case ':', '=':
			sc.separator(i)
		case '>':
			sc.element(i)
		case '@':
			sc.dsn(i)
		case '-':
			sc.option(i)
		case '{', '[':
			if sc.depth < maxDepth && opensJSON(s, i) {
				i, gram = sc.embeddedJSON(i)-1, 0
			}
		case '\\', '%', esc:
			if sc.escape < 0 {
				sc.escape = i
			}
		}
	}
	sc.escapedLines(len(s))
}

// embeddedJSON walks the JSON at i and returns where plain text resumes.
func (sc *scanner) embeddedJSON(i int) int {
	w := walker{scanner: sc}
	end := w.walk(i)
	if w.sawString {
		sc.escapedLines(i)
		sc.textStart = end
	}
	return max(end, i+1)
}

// escapedLines searches the decoded form of each line with an escape in the
// plain text before end.
func (sc *scanner) escapedLines(end int) {
	if sc.escape < 0 || sc.depth >= maxDepth {
		return
	}
	s := sc.s[:end]
	for i := sc.escape; i < end; i++ {
		if !startsEscape(s[i]) {
			continue
		}
		start := sc.textStart + strings.LastIndexByte(s[sc.textStart:i], '\n') + 1
		i = skip(s, i, func(c byte) bool { return c != '\n' })
		if strings.IndexByte(s[start:i], esc) >= 0 { // coloured lines are read together, as a form may span several
			i = end
		}
		if text := anyEscapes.decode(s[start:i]); len(text) < i-start {
			sc.addDecoded(sc.r.find(text, sc.depth+1), anyEscapes, start, i)
		}
	}
	sc.escape = -1
}

func (sc *scanner) add(start, end int, kind Kind) {
	if start < end && sc.s[start:end] != Mask {
		sc.spans = append(sc.spans, span{Match: Match{start, end, kind}})
	}
}

// addValue adds a secret that is known by its context.
func (sc *scanner) addValue(start, end int, kind Kind) {
	sc.add(start, end, kind)
	sc.valueEnd = max(sc.valueEnd, end)
}
