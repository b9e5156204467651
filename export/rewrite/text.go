package rewrite

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"piscope/internal/redact"
)

// textRules say what may happen to one string.
type textRules struct {
	limit int  // characters; 0 cuts nothing
	label bool // it is not cut if it is short
	id    bool // it may look like base64
	key   bool // it names a member or a file, so it quotes nothing
	reach reach
}

// mask returns s[start:end] with the given secrets of s masked.
func (w *Rewriter) mask(s string, start, end int, secrets []redact.Secret) string {
	e := splice{s: s[start:end]}
	for _, secret := range secrets {
		e.replace(secret.Start-start, secret.End-start, secret.Replacement)
		w.note(string(secret.Kind))
	}
	return e.result()
}

// clean applies the remaining rules to text that has been searched for secrets.
// Any change can bring another to light, so changed text is searched again.
func (w *Rewriter) clean(s string, masked bool, rules textRules) string {
	if masked {
		s = w.o.Redactor.String(s)
	}
	out := w.withoutEmbedded(w.withoutQuotes(s, rules))
	if !rules.id {
		out = w.withoutBlobs(w.withoutDataURLs(out))
	}
	out = w.stricter(w.withoutHomes(out), rules.reach)
	if out != s {
		out = w.o.Redactor.String(out)
	}
	cut := shorten
	if w.o.KeepEnd {
		cut = withoutMiddle
	}
	if short := cut(out, rules.limit); short != out {
		w.note(goneLong)
		out = w.o.Redactor.String(short)
	}
	return w.review(out, rules.reach)
}

func (w *Rewriter) withoutQuotes(s string, rules textRules) string {
	if w.o.Unquote == nil || !rules.reach.random(s) || rules.key {
		return s
	}
	out := w.o.Unquote(s)
	if out != s {
		w.note(goneQuote)
	}
	return out
}

// shorten keeps the first limit characters of s, or fewer so as not to split a mask.
func shorten(s string, limit int) string {
	if limit <= 0 || len(s) <= limit {
		return s
	}
	end := headEnd(s, limit)
	if end == len(s) {
		return s
	}
	return s[:end] + "… [+" + strconv.Itoa(utf8.RuneCountInString(s[end:])) + " chars]"
}

// withoutMiddle is shorten with a quarter of the characters taken from the end,
// where a command's output says how it went.
func withoutMiddle(s string, limit int) string {
	if limit <= 0 || len(s) <= limit || headEnd(s, limit) == len(s) {
		return s
	}
	end, resume := headEnd(s, limit-limit/4), len(s)
	for range limit / 4 {
		_, size := utf8.DecodeLastRuneInString(s[:resume])
		resume -= size
	}
	if open := strings.LastIndexByte(s[:resume], '['); open >= 0 && strings.HasPrefix(s[open:], redact.Mask) {
		resume = max(resume, open+len(redact.Mask))
	}
	return s[:end] + "\n… [" + strconv.Itoa(utf8.RuneCountInString(s[end:resume])) + " characters left out] …\n" + s[resume:]
}

// headEnd is where the first limit characters of s end, or the mask starts that they would split.
func headEnd(s string, limit int) int {
	end := 0
	for ; limit > 0 && end < len(s); limit-- {
		_, size := utf8.DecodeRuneInString(s[end:])
		end += size
	}
	if end == len(s) || s == redact.Mask {
		return len(s)
	}
	if open := strings.LastIndexByte(s[:end], '['); open >= 0 && end < open+len(redact.Mask) && strings.HasPrefix(s[open:], redact.Mask) {
		return open
	}
	return end
}

// A splice builds a text with parts replaced, and copies nothing if none is.
type splice struct {
	s    string
	done int // the end of the last part replaced
	b    strings.Builder
}

func (e *splice) replace(start, end int, with string) {
	e.b.WriteString(e.s[e.done:start])
	e.b.WriteString(with)
	e.done = end
}

func (e *splice) result() string {
	if e.done == 0 {
		return e.s
	}
	e.b.WriteString(e.s[e.done:])
	return e.b.String()
}

// withoutEmbedded empties thinking and signatures in JSON that s holds, however
// often it is escaped, as when a tool prints a session file.
func (w *Rewriter) withoutEmbedded(s string) string {
	e := splice{s: s}
	for i := 0; i < len(s); {
		n := strings.Index(s[i:], `":`)
		if n < 0 {
			break
		}
		head := strings.TrimRight(s[:i+n], `\`)
		quote := s[len(head) : i+n+1]
		i += n + len(`":`)
		kind := privateKind(head[strings.LastIndexByte(head, '"')+1:], '"', structure)
		value, quoted := strings.CutPrefix(strings.TrimLeft(s[i:], " "), quote)
		if kind == "" || !quoted || isLevel(value) {
			continue
		}
		end := closingQuote(value, 0, len(quote)-1)
		if end < len(value) {
			end -= len(quote) - 1
		}
		line, _, _ := strings.Cut(value[:end], "\n") // the JSON may be cut off
		start := len(s) - len(value)
		i = start + len(line)
		if line != "" {
			e.replace(start, i, "")
			w.note(kind)
		}
	}
	return e.result()
}

const (
	minBlob     = 256 // bytes of base64 that make a blob
	minBlobLine = 60  // encoders wrap at 60, 64 or 76
	minDataURL  = 16  // bytes of data; less is a stand-in or code
)

func isAlnum(b byte) bool  { return (b|0x20)-'a' < 26 || b-'0' < 10 }
func inBase64(b byte) bool { return isAlnum(b) || b == '+' || b == '/' || b == '-' || b == '_' }

// base64End returns the end of the base64 at i, which may be wrapped into lines.
func base64End(s string, i int) int {
	for width := 0; ; {
		line := i
		for i < len(s) && inBase64(s[i]) {
			i++
		}
		next := i + lineBreak(s[i:])
		fullLine := i-line >= max(width, minBlobLine) && i-line < minBlob
		continues := next > i && next < len(s) && inBase64(s[next])
		if !fullLine || !continues {
			break
		}
		width, i = i-line, next
	}
	for n := 0; n < 2 && i < len(s) && s[i] == '='; n++ {
		i++
	}
	return i
}

// lineBreak is the length of the line break, plain or escaped, that s starts with.
func lineBreak(s string) int {
	for _, b := range [...]string{"\n", "\r\n", `\n`, `\r\n`} {
		if strings.HasPrefix(s, b) {
			return len(b)
		}
	}
	return 0
}

func (w *Rewriter) withoutDataURLs(s string) string {
	const mark, maxType = ";base64,", 128
	e := splice{s: s}
	for i := 0; ; {
		n := strings.Index(s[i:], mark)
		if n < 0 {
			return e.result()
		}
		from, data := max(i, i+n-maxType), i+n+len(mark)
		scheme := strings.LastIndex(s[from:data], "data:")
		i = base64End(s, data)
		if scheme >= 0 && i-data >= minDataURL && !strings.ContainsAny(s[from+scheme:data], "\"\n") {
			e.replace(from+scheme, i, "[data URL removed]")
			w.note(goneBase64)
		}
	}
}

func (w *Rewriter) withoutBlobs(s string) string {
	e := splice{s: s}
	// Look back from the far end of each window, so that most text is never read.
	for start := 0; start+minBlob <= len(s); {
		i := start + minBlobLine
		for i > start && inBase64(s[i-1]) {
			i--
		}
		if i > start {
			start = i
			continue
		}
		end := base64End(s, start)
		if start > 0 && s[start-1] == '\\' { // the letter of an escape
			start++
		}
		if end-start >= minBlob && encoded(s[start:end]) {
			e.replace(start, end, "[base64 removed: "+strconv.Itoa(end-start)+" chars]")
			w.note(goneBase64)
		}
		start = end
	}
	return e.result()
}

// encoded tells base64 from paths, names and rules drawn with the same characters.
func encoded(s string) bool {
	capitals, dashes := 0, 0
	for i := range len(s) {
		switch b := s[i]; {
		case b-'A' < 26:
			capitals++
		case b == '-', b == '_':
			dashes++
		}
	}
	return capitals*5 >= len(s) && dashes*12 <= len(s)
}
