package redact

import "strings"

// A mention is a secret's name anywhere in a text. What joins it to a value
// decides how much the value's shape has to prove: syntax that can only give a
// value states it, and anything else is a hint.
type mention struct {
	name       string
	start, end int
	role       role
	quoted     bool
	after      int // past the closing quote, if any
}

// mention examines the name around i for joiners other than a plain : or =.
func (sc *scanner) mention(i int) {
	if i < sc.nameEnd || i < sc.valueEnd {
		return
	}
	s := sc.s
	start, end := nameStart(s, i), skip(clip(s, i, maxName), i, isDotted)
	sc.nameEnd = end
	if oneOf(at(s, end), "/;\\") || at(s, end) == '=' && at(s, end+1) != '(' {
		return
	}
	m := mention{name: s[start:end], start: start, end: end, role: roleAt(s, start, end), after: end}
	if s[end-1] == '.' { // the sentence ends here
		if m.role >= likely {
			sc.namedAfter(m)
		}
		return
	}
	if isQuote(at(s, end)) {
		m.quoted, m.after = isQuote(at(s, start-1)), end+1
	}
	if m.role != plain && sc.userAndPassword(m) || m.role < likely {
		return
	}
	inPath := at(s, start-1) == '/'
	if sc.labelled(m) || inPath || sc.tagged(m) || sc.column(m) || sc.parallel(m) || sc.argument(m) || sc.declared(m) || sc.operand(m) {
		return
	}
	if m.role >= token || strings.ContainsAny(m.name, "_-") || strings.EqualFold(m.name, "key") || m.name == "AUTH" {
		if !sc.spaced(m) && !sc.prose(m) {
			sc.namedAfter(m)
		}
	}
}

// stated masks the value at i unless it is a placeholder, and reports whether it did.
func (sc *scanner) stated(r role, i int, kind Kind) bool {
	start, end, quoted := valueAt(sc.s, i)
	v := sc.s[start:end]
	if start < sc.valueEnd || !secretText(r, v) || !quoted && (commonWord(v) || v[0] == '-') {
		return false
	}
	sc.addValue(start, extend(sc.s, start, end, quoted), kind)
	return true
}

// hinted masks the value at i if it has the shape of a credential, and reports whether it did.
func (sc *scanner) hinted(r role, i int) bool {
	s := sc.s
	if i < sc.valueEnd || i >= len(s) {
		return false
	}
	start, end, quoted := valueAt(s, i)
	if end-start < 6 {
		return false
	}
	if quoted && end-start > 4 && strings.HasPrefix(s[start:], `\"`) && strings.HasSuffix(s[:end], `\"`) { // a string in a string
		start, end = start+2, end-2
	}
	v := s[start:end]
	if !quoted {
		v = strings.TrimRight(v, ".*|")
		code := expression(v) && !scrambled(v) && !identifier(v) || strings.HasSuffix(v, ":") || oneOf(at(s, end), "(\"") && strings.ContainsAny(v, "(=")
		if code || strings.Contains(v, "/") && strings.Contains(v, ".") {
			return false
		}
	}
	if scheme, rest, found := strings.Cut(v, " "); found && r == authorization && all(scheme, isLetter) {
		start, v = start+len(scheme)+1, rest
	}
	if !chosen(r, v) {
		return false
	}
	if end-start >= window-1 {
		end = extend(s, start, end, quoted)
	} else {
		end = start + len(v)
	}
	sc.addValue(start, end, Assignment)
	return true
}

// opensString reports whether a string literal starts at i.
func opensString(s string, i int) bool {
	return isQuote(at(s, i)) || oneOf(at(s, i), "brfuN$@") && isQuote(at(s, i+1))
}

// skipGap skips blanks, and one line break with the margin after it.
func skipGap(s string, i int) int {
	i = skip(clip(s, i, window), i, isBlank)
	if at(s, i) == '\\' && isNewline(at(s, i+1)) {
		i++
	}
	if i < len(s) && isNewline(s[i]) {
		i, _ = lineText(s, nextLine(s, i))
	}
	return i
}

// wordBefore returns the word that ends before i, past the bytes in gap, and its start.
func wordBefore(s string, i int, gap string) (string, int) {
	end := skipBack(s, i, 8, func(c byte) bool { return oneOf(c, gap) })
	start := skipBack(s, end, maxName, isWord)
	return s[start:end], start
}

// assigns reports whether the joiner is none, or the plain : or = that separator examines.
func assigns(joiner string) bool {
	joiner = strings.TrimSpace(joiner)
	return joiner == "" || joiner == ":" || joiner == "="
}

// spaced examines "NAME value", as in a Dockerfile, fish, SQL and many configuration files.
func (sc *scanner) spaced(m mention) bool {
	s := sc.s
	i := skip(clip(s, m.after, window), m.after, isBlank)
	if i == m.after || i >= len(s) || at(m.name, 0) == '-' {
		return false
	}
	if m.name == "PASSWORD" && strings.HasPrefix(s[i:], "FOR ") { // SET PASSWORD FOR user = 'value'
		k := strings.Index(clip(s, i, maxName)[i:], "= '")
		return k >= 0 && sc.stated(password, i+k+len("= "), Assignment)
	}
	setter, from := wordBefore(s, m.start, " \t\"")
	for n := 0; n < 3 && at(s, from-1) == '-' && len(setter) <= 8; n++ { // set -gx
		setter, from = wordBefore(s, from, " -")
	}
	_, end, quoted := valueAt(s, i)
	sets := setter == "ENV" || setter == "ARG" || setter == "set" || among(setter, "setx setenv define")
	command := sets && (quoted || setter != "define" && startsLine(s, from) && endsLine(s, end))
	directive := among(m.name, "requirepass masterauth auth_pass rootpw bindpw") && startsLine(s, m.start) && endsLine(s, end)
	sql := s[i] == '\'' && strings.EqualFold(m.name, "password") && (m.name == "PASSWORD" || among(setter, "with encrypted login") || sc.command(m.start, "alter role ", "alter user ", "create role ", "create user "))
	if (command || directive || sql) && sc.stated(m.role, i, Assignment) {
		return true
	}
	// Tokens are also units of text and keys are also indexes, and sentences go on with all kinds of words.
	if m.role != password && all(m.name[1:], isLower) && !sets && !random(s[i:max(i, end)], 12) {
		return false
	}
	return sc.hinted(m.role, i)
}

// prose examines a sentence or a row of a table: "the password for staging is
// value", "**Token:** value", "| API key | value |".
func (sc *scanner) prose(m mention) bool {
	s := clip(sc.s, m.after, 96)
	i, words := m.after, 0
	for words <= 6 {
		end := skip(s, i, func(c byte) bool { return oneOf(c, " \t*():=|->") || c >= 0x80 })
		gap := s[i:end]
		sign := strings.ContainsAny(gap, ":=|→—–：") || strings.Contains(gap, "- ") || strings.Contains(gap, "->")
		if gap == "" || !strings.ContainsAny(gap, " \t|：") && !isNewline(at(s, end)) {
			return false
		}
		if words == 0 && sign && assigns(gap) {
			return false
		}
		word, _ := wordBefore(s, i, "")
		verb := words > 0 && among(word, "is was to be now as")
		if sign && isNewline(at(s, end)) && words > 0 {
			return sc.generatedValue(skipGap(sc.s, end))
		}
		if sign || verb {
			start, stop, _ := valueAt(sc.s, end)
			v := strings.TrimRight(sc.s[start:stop], ".")
			// Further off, a hash or a numbered word is more likely about something else.
			adjacent := words == 0 || word == "is" || verb && words == 1
			telling := random(v, 16) && !all(v, isHex) && !identifier(v) || m.role == password && !all(v, isSlug)
			issued := m.role == password && sign && endsLine(sc.s, stop) && holdsAny(s[m.after:end], " for ", "generated", " set", " is ")
			if (adjacent || telling || issued) && sc.hinted(m.role, end) {
				return true
			}
		}
		if i = skip(s, end, func(c byte) bool { return isDotted(c) || c == '@' }); i == end || s[i-1] == '.' || sign && words > 0 {
			return false
		}
		words++
	}
	return false
}

// namedAfter examines a sentence in which the value comes first: "use value as the password".
func (sc *scanner) namedAfter(m mention) {
	s := sc.s
	word, from := wordBefore(s, m.start, " ")
	if word == "API" {
		word, from = wordBefore(s, from, " ")
	}
	if among(word, "the my your") {
		word, from = wordBefore(s, from, " ")
	}
	if word != "as" && word != "is" || at(s, from-1) != ' ' {
		return
	}
	start := skipBack(s, from-1, window, func(c byte) bool { return c > ' ' })
	v := s[start : from-1]
	if m.role == password && word == "as" || random(v, 16) && !identifier(v) {
		sc.hinted(m.role, start)
	}
}
