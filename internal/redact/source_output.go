package redact

import (
	"slices"
	"strings"
)

// A printout is the output of a Source, read line by line for its values.
type printout struct {
	Source
	s     string
	spans []span

	now     layout   // of the line being read
	closed  bool     // whether a value on it is secret unless it is plainly a setting
	key     string   // the last name, which the items of a list or the lines of a block go by
	heading []string // of the table being read
	resume  int      // where a value of several lines ends
}

func (p *printout) read() {
	own := p.layout &^ byFile
	var section layout // of the file that the last heading named
	for start, end := 0, 0; start < len(p.s); start = max(end+1, p.resume) {
		end = skip(p.s, start, func(c byte) bool { return !isNewline(c) && c != 0 })
		p.now, p.closed = own, !p.mixed
		if p.layout&byFile != 0 {
			if path, ok := headingFile(p.s[start:end]); ok {
				section = layoutOfPath(path)
				continue
			}
			if found, text := prefixedFile(p.s[start:end]); found != 0 {
				p.now, p.closed, start = found, true, start+text
			} else if section != 0 && own == 0 {
				p.now, p.closed = section, oneOf(at(p.s, start), "+- ")
			}
		}
		if p.now != 0 || p.echoed != "" {
			p.line(p.trim(start, end))
		}
	}
}

// headingFile returns the file that a heading of diff or head names.
func headingFile(line string) (string, bool) {
	if !startsWithAny(line, "diff --git ", "+++ ", "--- a/", "==> ", "commit ") {
		return "", false
	}
	line, _, _ = strings.Cut(strings.TrimSuffix(line, " <=="), "\t")
	return line[strings.LastIndexByte(line, ' ')+1:], true
}

// prefixedFile reads grep's path:, path:12: or path-12-, and returns the file's
// layout and where its text starts.
func prefixedFile(line string) (found layout, text int) {
	line = clip(line, 0, window)
	for i := 1; i < len(line) && !isBlank(line[i]) && line[i] != '='; i++ {
		if line[i] != ':' && line[i] != '-' {
			continue
		}
		number := skip(line, i+1, isDigit)
		numbered := number > i+1 && at(line, number) == line[i]
		if !numbered && line[i] == '-' {
			continue
		}
		found = layoutOfPath(line[:i])
		switch {
		case numbered && (found != 0 || line[i] == ':'):
			return found, number + 1
		case found != 0 && strings.ContainsAny(line[:i], "./") && !isBlank(at(line, i+1)):
			return found, i + 1
		}
	}
	return 0, 0
}

func (p *printout) trim(start, end int) (int, int) {
	start = skip(p.s[:end], start, isSpace)
	return start, skipBack(p.s, end, end-start, isSpace)
}

// pastNumber skips a line number, which in a diff has a sign and in some editors a hash.
func (p *printout) pastNumber(start, end int) int {
	s := p.s[:end]
	first := skip(s, past(s, start, "+", "-"), isBlank)
	i := skip(s, first, isDigit)
	if i == first || i-first > 5 {
		return start
	}
	if at(s, i) == '#' && oneOf(at(s, i+3), ":|") || isLower(at(s, i)) && at(s, i+2) == '|' {
		return i + strings.IndexAny(s[i:], ":|") + 1
	}
	if text := past(s, i, " ", "│", "→", "\t", "|", ":"); text > i {
		return skip(s, text, isBlank)
	}
	return start
}

func (p *printout) line(start, end int) {
	if start == end || p.spelledOut(start, end) {
		return
	}
	if p.now&queryRows != 0 {
		p.cells(start, end)
	}
	start = p.pastNumber(start, end)
	line := p.s[start:end]
	if strings.Contains(line, "= Secret Path =") { // Vault's title for the next line
		p.resume = lineEnd(p.s, nextLine(p.s, lineEnd(p.s, end)))
		return
	}
	if strings.HasPrefix(line, "-----BEGIN ") { // a key is found by its armour, and a certificate is public
		if n := strings.Index(p.s[start:], "-----END "); n >= 0 {
			p.resume = lineEnd(p.s, start+n)
			return
		}
		p.resume = len(p.s)
	}
	if !some(line, isAlnum) && all(line, func(c byte) bool { return c < 0x80 }) || notice(line) {
		return
	}
	if p.now&(colonRows|pgpassRows|wordRows|netrcWords) != 0 && p.positional(start, end) {
		return
	}
	if p.now&dotenv != 0 && p.variables(start, end) {
		return
	}
	if p.now&(onlyValues|someValues|loneValues) == 0 {
		return
	}
	p.closed = p.closed && p.now&onlyValues != 0 && (p.now&someValues == 0 || !some(line, isBlank))
	switch {
	case p.now&(onlyValues|someValues) == 0:
		p.unnamed(start, end)
	case oneOf(line[0], `{["`) && (holdsAny(line, `":`, `':`, `["`) || p.key != "" && line[0] == '"'):
		p.quotedValues(start, end, line[max(0, strings.IndexAny(line, `"'`)):][:1])
	case line[0] == '<' && holdsAny(line, "</", `="`):
		p.markup(start, end)
	case p.pair(start, end):
	case p.row(start, end):
	default:
		p.unnamed(start, end)
	}
}

// notice reports whether a line is a tool's own message, as an error is.
func notice(line string) bool {
	if !strings.Contains(line, " ") {
		return false
	}
	line = strings.ToLower(clip(line, 0, window))
	if startsWithAny(line, "error:", "error ", "[error]", "warning:", "warn ", "fatal:", "usage:", "@@ ", "(no output)", "[showing ", "command exited ", "successfully ", "enoent", "eacces", "eisdir") {
		return true
	}
	return !strings.ContainsAny(line, `="`) && holdsAny(line, "no such file", "permission denied", "not found", "is a directory", "more lines", "no matches", "no value found")
}

// spelledOut reports whether the command itself gave the line, and masks what fills its holes.
func (p *printout) spelledOut(start, end int) bool {
	for pattern := range strings.Lines(p.echoed) {
		if holes, ok := fill(strings.TrimSuffix(pattern, "\n"), p.s[:end], start); ok && (len(holes) > 0 || some(pattern, isAlnum)) {
			for _, h := range holes {
				v := p.s[h.Start:h.End]
				anyLineFits := p.mixed && !some(pattern, isAlnum)
				if strings.Contains(clip(v, 0, maxName), "://") && !some(v, isBlank) {
					p.url(h.Start, h.End)
				} else if !absent(v) && (len(v) > 2 || !all(v, isDigit)) && (!anyLineFits || keyShaped(v)) {
					p.add(h.Start, h.End)
				}
			}
			return true
		}
	}
	return false
}

// fill matches s from i on against an echoed line, and returns what is in its holes.
func fill(pattern, s string, i int) (holes []Match, ok bool) {
	if strings.Trim(pattern, unknownText+" ") == "" {
		return nil, false
	}
	for gap := ""; ; {
		n := strings.IndexAny(pattern, hole+unknownText)
		text := pattern
		if n >= 0 {
			text = pattern[:n]
		}
		at := strings.Index(s[i:], text)
		if n < 0 {
			at = len(s) - i - len(text)
		}
		if at < 0 || gap == "" && at > 0 || !strings.HasPrefix(s[i+at:], text) {
			return nil, false
		}
		if gap == hole {
			holes = append(holes, Match{Start: i, End: i + at})
		}
		if n < 0 {
			return holes, true
		}
		i += at + len(text)
		run := pattern[n:skip(pattern, n, func(c byte) bool { return oneOf(c, hole+unknownText) })]
		gap, pattern = unknownText, pattern[n+len(run):]
		if strings.Contains(run, hole) {
			gap = hole
		}
	}
}

func (p *printout) add(start, end int) {
	if start < end {
		p.spans = append(p.spans, span{Match: Match{start, end, Stored}})
	}
}

// positional masks the field that holds the secret in a file without names.
func (p *printout) positional(start, end int) bool {
	line, before := p.s[start:end], len(p.spans)
	words := p.split(start, end, func(i int) int { return skip(p.s[:end], i, isBlank) })
	mask := func(from, to int) {
		if from, to = p.unquote(from, to); !absent(p.s[from:to]) && (p.closed || Distinctive(p.s[from:to])) {
			p.add(from, to)
		}
	}
	switch fields := strings.SplitN(line, ":", 5); {
	case line[0] == '#':
	case p.now&pgpassRows != 0 && len(fields) == 5:
		mask(end-len(fields[4]), end)
	case p.now&colonRows != 0 && len(fields) > 1 && len(words) == 1:
		if from := start + len(fields[0]) + 1; len(fields) > 3 { // shadow, where ! and * lock an account
			mask(from+skip(fields[1], 0, func(c byte) bool { return c == '!' }), from+len(fields[1]))
		} else {
			mask(from, end)
		}
	case p.now&netrcWords != 0:
		for i := 1; i < len(words); i++ {
			if among(p.text(words[i-1]), "password account") {
				mask(words[i].Start, words[i].End)
			}
		}
	case p.now&wordRows != 0 && len(words) > 1:
		secret := words[min(2, len(words)-1)]
		if isQuote(line[0]) && len(words) < 4 {
			secret = Match{Start: words[1].Start, End: end}
		}
		mask(secret.Start, secret.End)
	}
	return len(p.spans) > before
}

func (p *printout) text(m Match) string { return p.s[m.Start:m.End] }

// split cuts a line at its gaps, short of those in quotes. gapEnd returns the
// end of the gap that starts at an index, or that index.
func (p *printout) split(start, end int, gapEnd func(int) int) (cells []Match) {
	for i := start; i < end; {
		from := i
		if p.s[i] == '"' {
			i = min(stringEnd(p.s[:end], i), end)
		}
		for i < end && gapEnd(i) == i {
			i++
		}
		if a, b := p.trim(from, i); a < b {
			cells = append(cells, Match{Start: a, End: b})
		}
		i = gapEnd(i)
	}
	return cells
}

func (p *printout) unquote(start, end int) (int, int) {
	if end-start >= 2 && isQuote(p.s[start]) && p.s[end-1] == p.s[start] {
		return start + 1, end - 1
	}
	return start, end
}

// variables reads a line of NAME=value, and reports whether it is one.
func (p *printout) variables(start, end int) bool {
	s := p.s[:end]
	name := skip(s, start, func(c byte) bool { return isBlank(c) || oneOf(c, "#+-<>") })
	name = past(s, name, "export ", "declare -x ", "set ")
	nameEnd := skip(s, name, isDotted)
	sign := skip(s, nameEnd, isBlank)
	if nameEnd == name || at(s, sign) != '=' || all(s[sign:], func(c byte) bool { return c == '=' }) && !wordLike(s[name:nameEnd]) {
		return false
	}
	if !p.closed && (sign > nameEnd || some(s[name:nameEnd], isLower)) {
		p.value(s[name:nameEnd], skip(s, sign+1, isBlank), end)
		return true
	}
	p.closed = true
	p.assigned(s[name:nameEnd], sign+1, end)
	return true
}

// assigned reads the value at i, and those of any variables after it on the line.
func (p *printout) assigned(name string, i, end int) {
	for s := p.s[:end]; i < end; {
		i = skip(s, i, isBlank)
		stop := i
		if isQuote(at(s, i)) {
			stop = valueQuote(p.s, i)
			if stop < 0 || stop > end && !endsLine(p.s, stop+1) {
				stop = end
			}
			p.value(name, i+1, stop)
			p.resume = stop
			i = stop + 1
		}
		next, sign := nextVariable(s, min(i, end))
		if stop < i {
			i = next
		}
		if comment := strings.Index(s[i:next], " #"); comment >= 0 {
			p.value(name, i, i+comment)
		} else if at(s, i) != '#' || !isBlank(at(s, i-1)) {
			p.value(name, i, next)
		}
		name, i = strings.TrimSpace(s[next:sign]), sign+1
	}
}

// valueQuote returns the index of the quote that closes the one at i, or -1.
func valueQuote(s string, i int) int {
	const longest = 8 << 10 // a key of several lines
	s = clip(s, i, longest)
	for j := i + 1; j < len(s); j++ {
		if s[j] == s[i] {
			return j
		} else if s[j] == '\\' && s[i] == '"' {
			j++
		}
	}
	return -1
}

// nextVariable returns the blank before the next NAME= and its sign, or the end of s.
func nextVariable(s string, i int) (blank, sign int) {
	for ; i < len(s); i++ {
		if s[i] != ' ' {
			continue
		}
		if end := skip(s, i+1, isWord); end > i+1 && at(s, end) == '=' && !some(s[i:end], isLower) {
			return i, end
		}
	}
	return len(s), len(s)
}

// pair reads a line of YAML, INI or TOML, and reports whether it is one.
func (p *printout) pair(start, end int) bool {
	s := p.s[:end]
	name := skip(s, start, func(c byte) bool { return isBlank(c) || oneOf(c, "#+-") })
	name = past(s, name, "export ", "declare -x ")
	sign := name + strings.IndexAny(s[name:], "=")
	if colon := strings.Index(s[name:]+" ", ": "); colon >= 0 && (sign < name || name+colon < sign) {
		sign = name + colon
	}
	if sign <= name {
		return false
	}
	key := strings.Trim(s[name:sign], ` "'`)
	from := skip(s, sign+1, isBlank)
	if strings.Count(key, " ") > 2 || holdsAny(key, "  ", "\t", "://", "│", "|") {
		return false
	}
	// A lone word with a sign in it may be a password, or end in base64's padding.
	if p.now&onlyValues != 0 && !some(s[start:], isBlank) {
		alone := strings.TrimSpace(p.s) == s[start:]
		named := all(key, isDotted) && (wordLike(key) && !alone || VariableLike(key) || SecretKey(key))
		if !named || at(s, from) == '=' || from == end && s[sign] == '=' && !VariableLike(key) {
			return false
		}
	}
	p.key = key
	switch value := s[from:]; {
	case among(value, "| |- |+ > >- { ["):
	case startsWithAny(value, `{"`, `["`):
		p.quotedValues(from, end, `"`)
	default:
		p.assigned(key, sign+1, end)
	}
	return true
}

// quotedValues reads a line of JSON, whose quote is escaped when it lies in a string.
func (p *printout) quotedValues(start, end int, quote string) {
	s := p.s[:end]
	for i := start; i < end; {
		n := strings.Index(s[i:], quote)
		if n < 0 {
			return
		}
		from := i + n + len(quote)
		to := end
		if quote == `"` {
			to = min(stringEnd(s, from-1), end)
		} else if n := strings.Index(s[from:], quote); n >= 0 {
			to = from + n
		}
		i = min(to+len(quote), end)
		switch name, _, assigns := strings.Cut(s[from:to], "="); {
		case at(s, skip(s, i, isBlank)) == ':':
			p.key = s[from:to]
			p.number(skip(s, skip(s, i, isBlank)+1, isBlank))
		case quote == `"` && startsWithAny(s[from:to], `{\"`, `{\n`):
			p.quotedValues(from, to, `\"`)
		case assigns && !p.closed && all(name, isWord) && VariableLike(name):
			p.value(name, from+len(name)+1, to)
		default:
			p.value(p.key, from, to)
		}
	}
}

// markup reads a line of XML. A name or key, be it an attribute or an element, names the next value.
func (p *printout) markup(start, end int) {
	s, tag := p.s[:end], ""
	for i := start; i < end; i++ {
		switch {
		case s[i] == '<':
			tag = s[i+1 : skip(s, i+1, isDotted)]
		case s[i] == '=' && at(s, i+1) == '"':
			name, from := s[skipBack(s, i, maxName, isDotted):i], i+len(`="`)
			i = skip(s, from, func(c byte) bool { return c != '"' })
			switch {
			case among(name, "name key"):
				p.key = s[from:i]
			case name == "value":
				p.value(p.key, from, i)
			case SecretKey(name):
				p.value(name, from, i)
			}
		case s[i] == '>' && tag != "":
			to := skip(s, i+1, func(c byte) bool { return c != '<' })
			switch {
			case tag == "key" && wordLike(s[i+1:to]):
				p.key = s[i+1 : to]
			case among(tag, "string value entry item"):
				p.value(p.key, i+1, to)
			default:
				p.value(tag, i+1, to)
			}
			i = to - 1
		}
	}
}

// cells masks those of a query's row that look like a password. Such a row may have no heading.
func (p *printout) cells(start, end int) {
	for _, cell := range p.split(start, end, func(i int) int { return past(p.s[:end], i, "|", "│", "\t", ",") }) {
		if v := p.text(cell); keyShaped(v) && !identifier(v) && !address(v) && !plainSetting(v) {
			p.add(cell.Start, cell.End)
		}
	}
}

// number masks the number at i, in JSON, if it is too long for a port or a count.
func (p *printout) number(i int) {
	if end := skip(p.s, i, isDigit); p.closed && end-i > 5 && at(p.s, end) != '.' && !describesValue(p.key) {
		p.spans = append(p.spans, span{Match{i, end, Stored}, `"`})
	}
}

// row reads a line of a table, and reports whether it is one.
func (p *printout) row(start, end int) bool {
	s := p.s[:end]
	title := p.s[:lineEnd(clip(p.s, 0, window), 0)]
	commas := strings.Contains(title, ",") && len(title) < len(strings.TrimSpace(p.s)) && slices.ContainsFunc(segments(title), SecretKey)
	cells := p.split(start, end, func(i int) int {
		if commas && at(s, i) == ',' {
			return i + 1
		}
		bar := at(s, i) == '|' && (i == start || isBlank(s[i-1])) && isSpace(at(s, i+1))
		if bar || at(s, i) == '\t' || strings.HasPrefix(s[i:], "  ") {
			return skip(s, i+1, isBlank)
		}
		return past(s, i, "│")
	})
	if len(cells) < 2 {
		return startsWithAny(s[start:], "│", "┌", "├", "└", "╭", "╰")
	}
	var names []string
	for _, cell := range cells {
		names = append(names, p.text(cell))
	}
	titles := !slices.ContainsFunc(names, func(n string) bool {
		return !isUpper(n[0]) || !wordLike(strings.TrimRight(n, "12")) || strings.Contains(n, "_")
	})
	if commas && end <= len(title) || titles && (len(names) > 2 && p.heading == nil || slices.ContainsFunc(names, func(n string) bool { return isLabel(n, "value") })) {
		p.heading = names
		return true
	}
	closed := p.closed || p.now&onlyValues != 0 && len(cells) == len(p.heading)
	for i, cell := range cells {
		name := ""
		if len(cells) == len(p.heading) {
			name = p.heading[i]
		}
		keyed := isLabel(name, "value") || name == "" && i == 1 && len(cells) == 2
		if keyed && i > 0 {
			name = names[0]
		}
		if p.closed = closed && keyed; i > 0 || len(cells) > 2 && !isLabel(name, "key") {
			p.value(name, cell.Start, cell.End)
		}
	}
	return true
}

// unnamed reads a line that gives no name: a bare value, an item of a list, or a sentence.
func (p *printout) unnamed(start, end int) {
	item := strings.HasPrefix(p.s[start:end], "- ")
	start, end = p.unquote(past(p.s[:end], start, "- "), end)
	v := p.s[start:end]
	section := at(v, 0) == '[' && strings.HasSuffix(v, "]") && strings.TrimSpace(p.s) != v
	switch {
	case absent(v), section, startsWithAny(v, "# ", "== ", "===", "--- ", "-----"), variableName(v):
	case item:
		p.value(p.key, start, end)
	case strings.Contains(v, "://") && !some(v, isBlank):
		p.url(start, end)
	case p.closed && p.now&onlyValues != 0 && (!some(v, isBlank) || !sentence(v)):
		p.add(start, end)
	case p.now&(onlyValues|loneValues) == 0:
	case !some(v, isBlank):
		if keyShaped(v) && (!p.mixed || len(v) != 40 || !identifier(v)) { // a commit's hash
			p.add(start, end)
		}
	case p.closed:
		for _, word := range p.split(start, end, func(i int) int { return skip(p.s[:end], i, isBlank) }) {
			if keyShaped(p.text(word)) {
				p.add(word.Start, word.End)
			}
		}
	}
}

// sentence tells a tool's message from a passphrase.
func sentence(v string) bool {
	return isUpper(v[0]) && strings.Count(v, " ") > 2 || holdsAny(v, ": ", ". ", " not ", " is ") || oneOf(v[0], "[(<") || endsInAny(v, ".", ":")
}
