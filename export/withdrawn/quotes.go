package withdrawn

import (
	"encoding/binary"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"piscope/export/rewrite"
	"piscope/internal/record"
	"piscope/internal/redact"
	"piscope/internal/scan"
)

// Lengths in bytes. A piece shorter than shortestPhrase recurs by chance, unless it is
// no ordinary word. One shorter than keyBytes is only looked for as a whole string.
const (
	shortestRun    = 32 // of words from the middle of a sentence
	shortestPhrase = 16
	keyBytes       = 8
	shortestWhole  = 4
)

// An origin is who wrote a withdrawn text, which says where it can recur without being quoted.
type origin uint8

const (
	embedded origin = iota // nowhere, since the event that first gave it to the trace is not known
	typed                  // only where the user types it again
	printed                // also as a line of another tool's output
	worked                 // anywhere in the agent's work, which a new branch does again
)

type quote struct {
	index  int // of the first entry that holds it
	origin origin
}

// Quotes is the lines and sentences that only withdrawn entries gave to a session.
// Once learned, it is safe for concurrent use. A nil *Quotes holds none.
type Quotes struct {
	pieces  map[string]quote
	lengths map[uint64][]int // of the pieces that start with these keyBytes, rising
}

// Quotes gives those of s, or nil.
func (w *Set) Quotes(s *record.Session) *Quotes {
	if !w.Holds(s) {
		return nil
	}
	return w.files[keyOf(s)].quotes
}

// AllQuotes gives those of every session, or nil. Of several it leaves out the agent's own
// work, whose paths and commands other sessions have too.
func (w *Set) AllQuotes(several bool) (all *Quotes) {
	if w == nil {
		return nil
	}
	for _, f := range w.files {
		if f.quotes == nil {
			continue
		}
		if all == nil {
			all = newQuotes()
		}
		for piece, q := range f.quotes.pieces {
			if q.origin != worked || !several {
				all.put(piece, q, len(piece) >= shortestPhrase || redact.Distinctive(piece))
			}
		}
	}
	return all
}

func newQuotes() *Quotes { return &Quotes{pieces: map[string]quote{}, lengths: map[uint64][]int{}} }

// LearnQuotes has read make two passes: one gathers the withdrawn text, and the other
// strikes out what the kept conversation has in its own right. r is the masking that
// a text will have had when it is searched.
func (w *Set) LearnQuotes(r *redact.Redactor, read func(scan.Consumer) error) error {
	if err := read(visitor(func(e *record.Entry) { w.gather(e, r) })); err != nil {
		return err
	}
	return read(visitor(func(e *record.Entry) { w.strike(e, r) }))
}

type visitor func(*record.Entry)

func (v visitor) Add(e *record.Entry) { v(e) }
func (visitor) End(*record.Session)   {}

func (w *Set) gather(e *record.Entry, r *redact.Redactor) {
	why, f := w.Reason(e), w.files[keyOf(e.Session)]
	if f == nil {
		return
	}
	if f.quotes == nil {
		f.quotes = newQuotes()
	}
	eachEmbedded(e, func(text string) { f.quotes.add(r.String(text), quote{e.Index, embedded}) })
	if why == "" {
		return
	}
	q := quote{e.Index, worked}
	switch {
	case why == Private, why == Edited && e.Role == record.ToolResult:
		q.origin = printed
	case why == Edited, e.Role == record.User:
		q.origin = typed
	}
	eachText(e, func(text string) { f.quotes.add(r.String(text), q) })
}

func eachText(e *record.Entry, use func(string)) {
	for i := range e.Blocks {
		if b := &e.Blocks[i]; b.Kind == record.CallBlock {
			rewrite.Strings(b.Args.Raw, use)
		} else {
			use(b.Text.String())
		}
	}
}

func (w *Set) strike(e *record.Entry, r *redact.Redactor) {
	qs := w.Quotes(e.Session)
	if qs == nil || e.Repeat {
		return
	}
	// A file shows these names whatever was withdrawn.
	for _, name := range []string{e.Session.Cwd, e.Session.File, e.Model, e.Tool} {
		qs.strike(name, func(quote, int, int) bool { return true })
	}
	if w.Reason(e) != "" {
		return
	}
	byUser := e.Role == record.User || e.Role == record.UserBash || e.Role == record.System || e.Kind == record.ContextEdit
	byAgent := e.Role == record.Assistant || e.Role == record.ToolResult
	visit := func(text string) {
		text = r.String(text)
		qs.strike(text, func(q quote, start, end int) bool {
			if q.origin == embedded {
				return false
			}
			if e.Index < q.index || byUser || byAgent && q.origin == worked {
				return true
			}
			if !byAgent || q.origin != printed {
				return false
			}
			if e.Role == record.Assistant { // it runs the same command
				return end-start == len(text)
			}
			line := strings.TrimLeft(lineAround(text, start, end), margin)
			return line == strings.TrimLeft(text[start:end], margin) || qs.holds(line)
		})
	}
	if e.Role == record.System || e.Role == record.ToolResult { // with the prompt, or the details
		rewrite.Strings(e.Raw, visit)
	} else {
		eachText(e, visit)
	}
}

// margin is what a listing or a diff puts before a line.
const margin = "0123456789+-:| \t"

// strike forgets the pieces in text that own says it has in its own right.
func (qs *Quotes) strike(text string, own func(q quote, start, end int) bool) {
	var struck []string
	qs.find(text, true, func(start, end int) {
		if piece := text[start:end]; own(qs.pieces[piece], start, end) {
			struck = append(struck, piece)
		}
	})
	for _, piece := range struck {
		delete(qs.pieces, piece)
	}
}

func (qs *Quotes) holds(piece string) bool {
	_, ok := qs.pieces[piece]
	return ok
}

// lineAround is the line that holds s[start:end], trimmed, as far as it is near.
func lineAround(s string, start, end int) string {
	const reach = 1024
	from, to := max(start-reach, 0), min(end+reach, len(s))
	from += strings.LastIndexByte(s[from:start], '\n') + 1
	if n := strings.IndexByte(s[end:to], '\n'); n >= 0 {
		to = end + n
	}
	return strings.TrimSpace(s[from:to])
}

// add takes each line of a text and each sentence, and any run of words that the user typed.
func (qs *Quotes) add(text string, q quote) {
	if whole := strings.TrimSpace(text); len(whole) >= shortestWhole && len(whole) < shortestPhrase {
		qs.put(whole, q, redact.Distinctive(whole))
	}
	for line := range strings.Lines(text) {
		qs.addPhrase(line, q)
		if q.origin == typed {
			qs.addRuns(strings.TrimSpace(line), q)
		}
		for sentence := range strings.SplitSeq(line, ". ") {
			qs.addPhrase(strings.TrimRight(sentence, ".!? \r\n"), q)
		}
	}
}

// addRuns takes the shortest run from each word on. They overlap, so they cover a longer one.
func (qs *Quotes) addRuns(line string, q quote) {
	for ; len(line) > shortestRun; _, line, _ = strings.Cut(line, " ") {
		end := shortestRun
		for splitsWord(line, end) || end < len(line) && !utf8.RuneStart(line[end]) {
			end++
		}
		qs.addPhrase(line[:end], q)
	}
}

func (qs *Quotes) addPhrase(s string, q quote) {
	s = strings.TrimSpace(s)
	if (len(s) >= shortestPhrase || redact.Distinctive(s)) && strings.ContainsFunc(strings.ReplaceAll(s, redact.Mask, ""), unicode.IsLetter) {
		qs.put(s, q, true)
	}
}

// put keeps a piece. within says that it is also looked for inside longer strings.
func (qs *Quotes) put(piece string, q quote, within bool) {
	if old, ok := qs.pieces[piece]; ok {
		q = quote{old.index, min(old.origin, q.origin)}
	}
	qs.pieces[strings.Clone(piece)] = q
	if within && len(piece) >= keyBytes {
		key := keyAt(piece, 0)
		if i, known := slices.BinarySearch(qs.lengths[key], len(piece)); !known {
			qs.lengths[key] = slices.Insert(qs.lengths[key], i, len(piece))
		}
	}
}

func keyAt(s string, i int) uint64 { return binary.LittleEndian.Uint64([]byte(s[i : i+keyBytes])) }

// splitsWord reports whether i is inside a word. The letter of an escape is no part of one.
func splitsWord(s string, i int) bool {
	alnum := func(b byte) bool { return (b|0x20)-'a' < 26 || b-'0' < 10 }
	return i > 0 && i < len(s) && alnum(s[i-1]) && alnum(s[i]) && (i < 2 || s[i-2] != '\\')
}

// find tells found of each piece in s, by rising start. whole also takes a short piece that is all of s.
func (qs *Quotes) find(s string, whole bool, found func(start, end int)) {
	if trimmed := strings.TrimSpace(s); whole && len(trimmed) < shortestPhrase && qs.holds(trimmed) {
		start := strings.Index(s, trimmed)
		found(start, start+len(trimmed))
	}
	for i := 0; i+keyBytes <= len(s); i++ {
		if s[i] == ' ' || splitsWord(s, i) {
			continue
		}
		for _, n := range qs.lengths[keyAt(s, i)] {
			if i+n <= len(s) && !splitsWord(s, i+n) && qs.holds(s[i:i+n]) {
				found(i, i+n)
			}
		}
	}
}

// Remove puts a notice in place of each quotation in a text of the session.
func (qs *Quotes) Remove(s string) string { return qs.remove(s, true) }

// RemovePhrases is Remove for a string that may be a word of a format rather than a text.
func (qs *Quotes) RemovePhrases(s string) string { return qs.remove(s, false) }

func (qs *Quotes) remove(s string, whole bool) string {
	if qs == nil {
		return s
	}
	var b strings.Builder
	done := 0
	qs.find(s, whole, func(start, end int) {
		if start >= done && (done == 0 || strings.Trim(s[done:start], ". \t\r\n") != "") {
			b.WriteString(s[done:start])
			b.WriteString(rewrite.Notice("withdrawn text"))
		}
		done = max(done, end)
	})
	if done == 0 {
		return s
	}
	return b.String() + s[done:]
}
