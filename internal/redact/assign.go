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
	case c == ':' && (isDigit(after) || after == '*'):
		sc.pgpass(i)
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
	if end == i && strings.HasSuffix(name, "ata") && isNewline(at(s, next)) && (name == "data" || name == "stringData") {
		sc.secretData(i)
		return
	}
	r := roleAt(s, start, end)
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
	if c := at(s, end-1); c == ']' || c == '?' || c == '+' && s[i] == '=' && isBlank(at(s, end-2)) {
		end = skipBack(s, end-1, 1, isBlank)
	}
	if isQuote(at(s, end-1)) {
		end--
	}
	return nameStart(s, end), end
}

// assigned judges the value at i.
func (sc *scanner) assigned(a assignment, i int) {
	s := sc.s
	if a.colon {
		i = skipDecoration(s, i)
	}
	switch {
	case a.role == authorization && sc.authorization(i), a.role == cookie && sc.cookie(i):
		return
	case a.colon && a.role >= token && oneOf(at(s, i), "|>") && sc.blockScalar(a, i):
		return
	}
	if a.role >= likely && (isNewline(at(s, i)) || s[i] == '\\' && isNewline(at(s, i+1))) { // the value may be on the next line
		next := skipGap(s, skipGap(s, i))
		_, end, quoted := valueAt(s, next)
		alone := endsLine(s, end) && !strings.ContainsAny(strings.TrimRight(s[next:max(next, end)], "="), "=:")
		if quoted && at(s, end+1) != ':' || a.colon && alone {
			sc.hinted(a.role, next)
		}
		return
	}
	if a.role >= likely && (sc.wrapped(a.role, i) || sc.hereDocument(a, i)) {
		return
	}
	if strings.HasPrefix(s[i:], "** ") { // **Password:** value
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
	if !secretText(a.role, v) || !quoted && (!a.bareSecret(s, start, end) || a.label(s, start, end)) {
		return
	}
	end = extend(s, start, end, quoted)
	if !quoted && a.colon && a.role == password && a.startsLine(s) {
		end = phraseEnd(s, end)
	}
	if !quoted && !a.colon && a.role >= secret && a.startsSetting(s) && passphrase(v, s[end:phraseEnd(clip(s, end, window), end)]) {
		end = phraseEnd(s, end)
	}
	sc.addValue(start, end, kind)
}

// label reports whether the phrase that starts with the word s[start:end] is a
// translation, or the sources of accounts in nsswitch.conf.
func (a assignment) label(s string, start, end int) bool {
	if a.role != password || a.shell() {
		return false
	}
	return translation(s[start:phraseEnd(clip(s, end, window), end)]) || a.name == "passwd" && among(s[start:end], "files compat sss")
}

// skipDecoration skips a YAML anchor or tag, or a closing HTML tag, before the value at i.
func skipDecoration(s string, i int) int {
	rest := clip(s, i, maxName)[i:]
	word, _, found := strings.Cut(rest, " ")
	anchor := at(word, 0) == '&' && all(word[1:], func(c byte) bool { return isLetter(c) || c == '_' || c == '-' })
	closingTag := strings.HasPrefix(word, "</") && strings.HasSuffix(word, ">") && all(word[2:len(word)-1], isLetter)
	if found && (anchor || closingTag || word == "!!str" || word == "!!binary") {
		return i + len(word) + 1
	}
	return i
}

// generatedValue masks the value at i only if it looks generated, and reports whether it did.
func (sc *scanner) generatedValue(i int) bool {
	start, end, _ := valueAt(sc.s, i)
	return secretText(doubtful, sc.s[start:end]) && sc.hinted(doubtful, i)
}

// passphrase reports whether rest, which follows NAME=first on its line, is more
// of the value, as in a .env file, and not the command that it is set for.
func passphrase(first, rest string) bool {
	words := strings.Fields(rest)
	if len(words) == 0 || strings.ContainsAny(rest, "=/|&;<>\\$'`") || strings.Contains(rest, " -") || random(first, 12) {
		return false
	}
	const commands = "npm npx pnpm yarn bun node deno python python3 pip uv pytest go cargo make docker psql pg_dump mysql " +
		"bash sh ruby rails rake bundle php java mvn gradle dotnet git gh aws kubectl terraform pi curl sudo env run"
	return !among(words[0], commands) && (len(words) > 1 || all(first, isLetter) || chosen(password, words[0]))
}

// hereDocument examines the first line after <<EOT or three quotes at i.
func (sc *scanner) hereDocument(a assignment, i int) bool {
	s := clip(sc.s, i, maxName)
	if !startsWithAny(s[i:], "<<", `"""`, "'''") {
		return false
	}
	end := skip(s, i, func(c byte) bool { return isUpper(c) || oneOf(c, `<-~"'`) })
	return isNewline(at(sc.s, end)) && sc.hinted(a.role, skipGap(sc.s, end))
}

// shell reports whether the name is spelled like an environment variable or an option.
func (a assignment) shell() bool { return !some(a.name, isLower) || a.name[0] == '-' }

func (a assignment) startsLine(s string) bool { return startsLine(s, a.nameStart) }

// startsSetting reports whether the name starts its line, or follows "export".
func (a assignment) startsSetting(s string) bool {
	return a.startsLine(s) || strings.HasSuffix(s[:a.nameStart], "export ") && startsLine(s, a.nameStart-len("export "))
}

// inCode reports whether the name is being declared or is a member, in a
// language where text would be quoted.
func (a assignment) inCode(s string) bool {
	end := max(0, a.nameStart-1)
	start := skipBack(s, end, maxName, isLetter)
	option := endsInAny(s[:start], " -", " --") // terraform's -var
	return at(s, end) == ' ' && among(s[start:end], "let var const") && !option || ownMember(a.name)
}

// bareSecret tells an unquoted secret at s[start:end] from code and prose.
func (a assignment) bareSecret(s string, start, end int) bool {
	v := s[start:end]
	if strings.HasPrefix(strings.TrimPrefix(v, "-"), "0x") && code(v) { // a constant
		return false
	}
	if a.tight && a.shell() {
		call := strings.Contains(v, "(") && (at(s, end) == ')' || isQuote(at(s, end)))
		if !expression(v) || scrambled(v) {
			return true
		}
		return !call && !strings.Contains(v, "env") && !oneOf(v[0], "([{")
	}
	if scrambled(v) && (endsLine(s, end) || strings.ContainsAny(v[1:], "!#@")) && !a.inCode(s) {
		return true
	}
	if expression(v) && !identifier(v) || strings.EqualFold(v, a.name) {
		return false
	}
	if a.inCode(s) {
		return random(v, 16)
	}
	if typeName := isUpper(v[0]) && all(v, isLetter) && camelName(v) && at(s, end) == ';' && a.colon; typeName {
		return false
	}
	withDigit := some(v, isDigit) && (a.role == password || len(v) >= 6)
	longWord := len(v) >= 24 && all(v, isLetter)
	if withDigit || longWord || random(v, 12) {
		return true
	}
	return a.wordSecret(s, start, end)
}

// wordSecret judges a plain word, which is a secret only where settings are
// written: alone on its line, or as name=word.
func (a assignment) wordSecret(s string, start, end int) bool {
	v := s[start:end]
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
		passwordSetting := a.colon && a.role == password && !strings.HasSuffix(s[:a.nameStart], "# ")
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
	start := 0
	indented(s, end, func(from, to int) {
		if start == 0 {
			start = skipBack(s, from, 5, func(c byte) bool { return c == '-' })
		}
		end = to
	})
	if start > 0 && (lineEnd(s, start) < end || !placeholder(s[start:end])) {
		sc.addValue(start, end, Assignment)
	}
	return true
}
