package redact

import "strings"

// A shellWord is a word of a command, and its place in the text. Quotes around
// the whole of it are left out.
type shellWord struct {
	text   string
	start  int
	quoted bool
}

// from returns the word from its byte n on, as in --name="value".
func (w shellWord) from(n int) shellWord {
	w.text, w.start = w.text[n:], w.start+n
	if last := len(w.text) - 1; last > 0 && isQuote(w.text[0]) && w.text[last] == w.text[0] {
		return shellWord{w.text[1:last], w.start + 1, true}
	}
	return w
}

// A stage is one command of a pipeline. It is read from any text, so it may lie
// inside a string or a sentence, whose closing quote ends it.
type stage struct {
	words  []shellWord
	input  []shellWord // here-strings
	marker string      // the word that ends its here-document
	output string      // the file that it is redirected to
	end    int
}

// mostWords bounds a stage, which keeps the scan linear.
const mostWords = 40

func readStage(s string, i int) (st stage) {
	for range mostWords {
		if i = skip(s, i, isBlank); at(s, i) == '\\' && isNewline(at(s, i+1)) {
			i, _ = lineText(s, nextLine(s, i+1))
			i = skipBack(s, i, 2, func(c byte) bool { return c == '-' }) // not a diff's mark
		}
		sign := s[i:skip(s, i, func(c byte) bool { return c == '<' || c == '>' })]
		if end := skip(s, i+1, isSlug); sign == "<" && end > i+1 && at(s, end) == '>' { // <placeholder>
			st.words, i = append(st.words, shellWord{text: s[i : end+1], start: i}), end+1
			continue
		}
		w, end := readWord(s, skip(s, past(s, i, sign), isBlank))
		if end == w.start {
			break
		}
		switch i = end; sign {
		case "":
			st.words = append(st.words, w)
		case "<<<":
			st.input = append(st.input, w)
		case "<<":
			st.marker = strings.Trim(w.text, `-'"`)
		case ">", ">>":
			if st.output == "" {
				st.output = w.text
			}
		}
		if isQuote(at(s, i-1)) && at(s, i) == ',' { // a list of arguments in code
			i++
		}
	}
	st.end = i
	return st
}

// readWord returns the word at i and its end, which is its start if there is none.
func readWord(s string, i int) (shellWord, int) {
	if at(s, i) == '$' && at(s, i+1) == '\'' {
		i++
	}
	if end := closingQuote(s, i); end > 0 {
		return shellWord{s[i+1 : end], i + 1, true}, end + 1
	}
	end, depth := i, 0
	for ; end < len(s) && at(s, i) != '#'; end++ {
		c, next := s[end], at(s, end+1)
		joined := end > i && (oneOf(s[end-1], "=:") || s[i] == '-' && end-i <= 3) // --name="value", -p'value'
		if closing := closingQuote(s, end); joined && closing > 0 {
			end = closing
			continue
		}
		apostrophe := c == '\'' && end > i && isAlnum(next)
		operator := oneOf(c, "|;<>") || c == '&' && (end == i || !isAlnum(next)) || c == ')' && depth == 0
		if c <= ' ' || isQuote(c) && !apostrophe || operator || c == '\\' && (isSpace(next) || isEscape(s, end)) {
			break
		}
		switch c {
		case '(':
			depth++
		case ')':
			depth--
		}
	}
	return shellWord{text: s[i:end], start: i}, end
}

// closingQuote returns the index of the quote that closes the one at i, on any line, or -1.
func closingQuote(s string, i int) int {
	if q := at(s, i); q == '"' || q == '\'' {
		for j := i + 1; j < min(len(s), i+lookahead); j++ {
			if s[j] == q {
				return j
			}
			if s[j] == '\\' {
				j++
			}
		}
	}
	return -1
}

// pipe returns where the stage starts that reads this one's output, or -1.
// grouped says that it is in brackets with others: (echo a; echo b) | next.
func (st stage) pipe(s string, grouped bool) int {
	i := skip(s, st.end, isBlank)
	if rest := clip(s, i, window); grouped && at(s, i) != '|' {
		if n := strings.IndexAny(rest[i:lineEnd(rest, i)], ")}"); n >= 0 {
			i = skip(s, i+n+1, isBlank)
		}
	}
	if at(s, i) != '|' || at(s, i+1) == '|' {
		return -1
	}
	return skipGap(s, i+1)
}

// hereDocument returns the lines after the stage's own, up to its marker.
func (st stage) hereDocument(s string) (lines []shellWord) {
	s = clip(s, st.end, lookahead)
	end := lineEnd(s, st.end)
	if st.marker == "" || strings.IndexByte(s[st.end:end], esc) >= 0 { // coloured lines are read once decoded
		return nil
	}
	for end < len(s) {
		text, _ := lineText(s, nextLine(s, end))
		end = lineEnd(s, text)
		if rest, last := strings.CutPrefix(s[text:end], st.marker); last && !isWord(at(rest, 0)) {
			break
		}
		lines = append(lines, shellWord{s[text:end], text, true})
	}
	return lines
}

// lines splits the word at line breaks, be they real or escaped as for printf.
func (w shellWord) lines() (lines []shellWord) {
	start := w.start
	for line := range strings.SplitSeq(w.text, "\n") {
		next := start + len(line) + 1
		for part := range strings.SplitSeq(line, `\n`) {
			lines = append(lines, shellWord{strings.TrimRight(part, "\r\\"), start, w.quoted})
			start += len(part) + len(`\n`)
		}
		start = next
	}
	return lines
}
