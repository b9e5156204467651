package redact

import "strings"

// assignment is a name and the separator after it.
type assignment struct {
	name      string
	nameStart int
	role      role
	colon     bool // name: value
	tight     bool // name=value without blanks, as in a shell
}

// separator examines the : or = at i.
func (sc *scanner) separator(i int) {
	s := sc.s
	next := i + 1
	switch c, after := s[i], at(s, next); {
	case c == ':' && after == '/' && at(s, i+2) == '/':
		sc.userInfo(i + 3)
		return
	case c == after:
		return
	case c == ':' && (after == '=' || after == '-'), c == '=' && after == '>': // :=, ${NAME:-default}, =>
		next++
	}
	start, end := nameBefore(s, i)
	if start == end || next < sc.valueEnd {
		return
	}
	name := s[start:end]
	if s[i] == '=' && oneOf(at(s, start-1), "?&") {
		sc.parameter(parameterRole(name), next)
		return
	}
	isType := name == "string" || name == "str" || name == "String"
	if s[i] == '=' && isType { // name: string = …
		start, end = nameBefore(s, skipBack(s, start, 4, func(c byte) bool { return oneOf(c, " :&") }))
		name = s[start:end]
	}
	r := roleOf(name)
	if name == "Pwd" { // connection strings; PWD is the working directory
		r = password
	}
	if r == plain {
		return
	}
	value := skip(s, next, isBlank)
	attached := s[i] == '=' && end == i
	tight := attached && value == i+1
	emptyValue := attached && value > next && !isQuote(at(s, value))
	if emptyValue && !some(name, isLower) {
		return // NAME= command
	}
	sc.assigned(assignment{name, start, r, s[i] == ':' && at(s, i+1) != '=', tight}, value)
}

// nameBefore delimits the name before the separator at i, which may be quoted
// or an index.
func nameBefore(s string, i int) (start, end int) {
	end = skipBack(s, i, 40, isBlank)
	if c := at(s, end-1); c == ']' || c == '?' {
		end--
	}
	if isQuote(at(s, end-1)) {
		end--
	}
	return skipBack(s, end, maxName, isDotted), end
}

// assigned judges the value at i.
func (sc *scanner) assigned(a assignment, i int) {
	s := sc.s
	switch {
	case a.role == authorization && sc.authorization(i), a.role == cookie && sc.cookie(i):
		return
	case a.colon && a.role > doubtful && oneOf(at(s, i), "|>") && sc.blockScalar(a, i):
		return
	}
	if a.colon && a.role > doubtful && isNewline(at(s, i)) { // the value may be on the next line
		sc.generatedValue(skip(s, i, isSpace))
		return
	}
	start, end, quoted := valueAt(s, i)
	v := s[start:end]
	startsAsCode := quoted && oneOf(at(v, 0), " ,)") && !random(clip(v, 0, window), 12)
	endsAtOpeningQuote := quoted && isAlnum(at(s, end+1)) && strings.Contains(v, " ")
	if startsAsCode || endsAtOpeningQuote {
		return // the quote closes a string: print("token: " + x + "…")
	}
	kind := Assignment
	switch {
	case at(a.name, 0) == '-':
		kind = Option
	case a.colon && isUpper(a.name[0]) && strings.Contains(a.name, "-"), a.role == authorization:
		kind = Header
	}
	if a.role == token && a.shell() && some(v, isLetter) {
		a.role = secret
	}
	if !secretText(a.role, v) || !quoted && !a.bareSecret(s, start, end) {
		return
	}
	end = extend(s, start, end, quoted)
	if !quoted && a.colon && a.role == password && a.startsLine(s) {
		end = phraseEnd(s, end)
	}
	sc.addValue(start, end, kind)
}

// generatedValue masks the value at i on a mere hint, so only if it looks generated.
func (sc *scanner) generatedValue(i int) {
	if i < sc.valueEnd {
		return
	}
	start, end, quoted := valueAt(sc.s, i)
	if v := sc.s[start:end]; secretText(doubtful, v) && !strings.HasSuffix(v, ":") {
		sc.addValue(start, extend(sc.s, start, end, quoted), Assignment)
	}
}

// shell reports whether the name is spelled like an environment variable or an option.
func (a assignment) shell() bool { return !some(a.name, isLower) || a.name[0] == '-' }

func (a assignment) startsLine(s string) bool {
	return isNewline(at(s, skipBack(s, a.nameStart, maxName, func(c byte) bool { return isBlank(c) || c == '-' })-1))
}

// inCode reports whether the name is being declared or is a member, in a
// language where text would be quoted.
func (a assignment) inCode(s string) bool {
	for _, word := range [...]string{"let ", "var ", "const "} {
		if strings.HasSuffix(s[:a.nameStart], word) {
			return true
		}
	}
	owner, _, member := strings.Cut(a.name, ".")
	ownObject := owner == "this" || owner == "self" || owner == "exports"
	return member && ownObject
}

// bareSecret tells an unquoted secret at s[start:end] from code and prose.
func (a assignment) bareSecret(s string, start, end int) bool {
	v := s[start:end]
	if a.tight && a.shell() {
		call := strings.Contains(v, "(") && (at(s, end) == ')' || isQuote(at(s, end)))
		if !expression(v) {
			return true
		}
		return !call && !strings.Contains(v, "env") && !oneOf(v[0], "([{")
	}
	if expression(v) || strings.EqualFold(v, a.name) {
		return false
	}
	if a.inCode(s) {
		return random(v, 16)
	}
	withDigit := some(v, isDigit) && (a.role == password || len(v) >= 6)
	longWord := len(v) >= 24 && all(v, isLetter)
	if withDigit || longWord || random(v, 12) {
		return true
	}
	// A plain word is a secret only where settings are written: alone on its line, or as name=word.
	if oneOf(at(s, end), ",)}") || !a.tight && at(s, end) == ';' {
		return false
	}
	if a.tight {
		return true
	}
	if !a.startsLine(s) && !strings.Contains(a.name, "-") {
		return false
	}
	rest := s[end:phraseEnd(clip(s, end, window), end)]
	if rest != "" {
		passwordSetting := a.colon && a.role == password
		plainWords := isLower(v[0]) && all(rest, func(c byte) bool { return isAlnum(c) || c == ' ' })
		return passwordSetting && plainWords && !strings.Contains(rest, "password")
	}
	return a.role == password || a.shell() || !all(v, isWord) || all(v, isLower)
}

// phraseEnd returns the end of the words that go on at i, short of a comment.
func phraseEnd(s string, i int) int {
	end := i
	for ; i < len(s) && s[i] >= ' ' && !oneOf(s[i], "\"\\"); i++ {
		if comment := s[i] == '#' && s[i-1] == ' '; comment {
			break
		}
		if s[i] != ' ' {
			end = i + 1
		}
	}
	return end
}

// blockScalar masks the indented lines after the YAML indicator at i.
func (sc *scanner) blockScalar(a assignment, i int) bool {
	s := sc.s
	end := skip(s, i+1, func(c byte) bool { return c == '-' || c == '+' })
	if !isNewline(at(s, end)) || !a.startsLine(s) {
		return false
	}
	indent := a.nameStart - skipBack(s, a.nameStart, maxName, isBlank)
	start := skip(s, end, isSpace)
	for {
		line := skip(s, end, isNewline)
		text := skip(s, line, isBlank)
		if text-line <= indent {
			break
		}
		end = lineEnd(s, text)
	}
	if start < end && (lineEnd(s, start) < end || !placeholder(s[start:end])) {
		sc.addValue(start, end, Assignment)
	}
	return true
}

// element examines the > at i for <password>value</password>.
func (sc *scanner) element(i int) {
	s := sc.s
	start := skipBack(s, i, maxName, isSlug)
	if at(s, start-1) != '<' || i < sc.valueEnd {
		return
	}
	end := skip(s, i+1, func(c byte) bool { return c != '<' && c >= ' ' && c != '"' })
	name := s[start:i]
	if strings.HasPrefix(s[end:], "</") && strings.HasPrefix(s[end+2:], name) && secretText(roleOf(name), s[i+1:end]) {
		sc.addValue(i+1, end, Assignment)
	}
}
