package redact

import "strings"

// filler reports whether v is only padding, such as xxxx or ****.
func filler(v string) bool {
	return strings.Trim(v, "xX*.-_…• ") == "" && v != "x" && v != "X"
}

// reference reports whether v stands for a value kept elsewhere: $TOKEN,
// ${{ secrets.X }}, %TOKEN%, <your key>, or a mask.
func reference(v string) bool {
	if v == "" {
		return true
	}
	last := v[len(v)-1]
	switch v[0] {
	case '$':
		name := v[1:skip(v, 1, isWord)]
		if name == "" {
			return oneOf(at(v, 1), "{(")
		}
		uniform := !some(name, isLower) || !some(name, isDigit)
		variable := uniform && !random(name, 12) && !oneOf(at(v, 1+len(name)), "$!#%^")
		return variable || len(v) == 2
	case '<':
		return last == '>' || all(v[1:], isSlug) && !some(v, isDigit)
	case '{':
		return last == '}' && !strings.Contains(v, `":`) || at(v, 1) == '{'
	case '%':
		return last == '%' || len(v) == 2 || at(v, 1) == '('
	case '#':
		return at(v, 1) == '{'
	}
	return v == Mask
}

// placeholder reports whether v is a reference or what documentation puts in
// the place of a secret.
func placeholder(v string) bool {
	if reference(v) || filler(v) {
		return true
	}
	if len(v) > 64 || random(v, 12) {
		return false
	}
	v = strings.ToLower(v)
	switch v {
	case "true", "false", "null", "nil", "none", "undefined", "string", "redacted", "todo", "required", "optional",
		"include", "omit", "same-origin", "inherit", "value", "key", "token", "password", "bearer", "[hidden]", "[redacted]":
		return true
	}
	return holdsAny(v, "your-", "your_", "your ", "-here", "_here", "placeholder", "xxxx", "***", "${") || endsInAny(v, "...", "…")
}

// location reports whether v is a file path or a URL. Base64 can start with a slash too.
func location(v string) bool {
	onDrive := isLetter(at(v, 0)) && at(v, 1) == ':' && at(v, 2) == '\\'
	if onDrive || startsWithAny(v, "~/", "./", "../", "http://", "https://", "op://", "urn:", "arn:") {
		return true
	}
	return at(v, 0) == '/' && strings.Count(v, "/") > 1 && !random(v, 8)
}

// identifier reports whether v is a commit hash, a digest or a UUID.
func identifier(v string) bool {
	if len(v) == 36 && strings.Count(v, "-") == 4 {
		v = strings.ReplaceAll(v, "-", "")
		return all(v, isHex)
	}
	return (len(v) == 40 || len(v) == 64) && all(v, isHex)
}

// variableName reports whether v names an environment variable that holds a secret.
func variableName(v string) bool {
	return all(v, isWord) && !some(v, isLower) && strings.Contains(v, "_") && roleOf(v) != plain
}

// secretText judges a value that is known to be text and not code: it is quoted,
// or given in a shell, a URL or a header.
func secretText(r role, v string) bool {
	v = clip(v, 0, window)
	if r == plain || placeholder(v) || location(v) || variableName(v) || digest(v) || version(v) || translation(v) {
		return false
	}
	switch r {
	case doubtful:
		return random(v, 16) && !identifier(v) && !identifier(v[strings.LastIndexByte(v, '-')+1:]) && all(v, func(c byte) bool { return isDotted(c) || isBase64(c) || c == ':' || c == ';' })
	case likely:
		return chosen(r, v)
	case password:
		return !strings.Contains(v, " ") || !strings.Contains(strings.ToLower(v), "password") && some(v, isAlnum)
	case token:
		if number := strings.TrimLeft(v, "^~>="); isDigit(at(number, 0)) && strings.Trim(number, "0123456789.") == "" {
			return len(v) >= 12 // a count or a version
		}
		if strings.Contains(v, " ") {
			return random(v, 8)
		}
		if all(v, isLetter) && isLower(v[0]) && some(v, isUpper) && camelName(v) {
			return false
		}
		shortWord := len(v) < 12 && all(v, isLetter)
		long := len(v) >= 8 && some(v, isAlnum) && !shortWord
		return long || len(v) >= 5 && some(v, isDigit)
	default:
		sentence := strings.Count(v, " ") >= 2 && !random(v, 8) && !strings.Contains(v, "=")
		return some(v, isAlnum) && !sentence
	}
}

// expression reports whether the unquoted v is code: a call, an index, a member
// or a variable with a telling name.
func expression(v string) bool {
	if strings.HasPrefix(v, "!0") || strings.HasPrefix(v, "!1") { // minified true and false
		return !isAlnum(at(v, 2))
	}
	if holdsAny(v, "=>", "===", "!==", "||", "??", "});") && !random(v, 12) {
		return true
	}
	v = strings.TrimLeft(v, "&*!@:")
	end := skip(v, 0, func(c byte) bool { return isWord(c) || oneOf(c, ".?$") })
	name := v[:end]
	switch {
	case end == 0:
		flagOrPath := oneOf(at(v, 0), "-/") && !random(v, 12)
		return v == "" || oneOf(v[0], "([{<>|=") || flagOrPath
	case code(v) && !isDigit(v[0]):
		return true
	case isDigit(v[0]), random(name, 16) && !camelName(name):
		return false
	case end < len(v) && oneOf(v[end], "([<"), strings.HasPrefix(v[end:], "::"), strings.HasPrefix(v[end:], "->"):
		return true
	case strings.Trim(v[end:], "!)]};,:") != "" && !oneOf(v[end], ",;)}+="):
		return false
	}
	member := strings.Contains(strings.TrimRight(name, "."), ".") && !isDigit(name[len(name)-1])
	tellingName := roleOf(name) != plain && !all(name, isLower) && (!some(name, isDigit) || technical(name) && camelName(name))
	return member || tellingName || commonWord(name)
}

// commonWord reports whether v is a type, a keyword or a word that follows a
// secret's name in a sentence.
func commonWord(v string) bool {
	if len(v) > 12 {
		return false
	}
	switch strings.ToLower(strings.TrimRight(v, ".:")) {
	case "str", "string", "int", "int32", "int64", "uint8array", "u32", "u64", "number", "bool", "boolean", "any", "bytes",
		"text", "unknown", "object", "await", "new", "async", "function", "typeof", "secretstr", "yes", "no", "read", "write",
		"a", "an", "the", "is", "are", "was", "and", "or", "to", "for", "in", "if", "of", "on", "as", "with", "not", "when",
		"flag", "option", "argument", "parameter", "must", "can", "will", "should", "via", "from", "instead", "takes",
		"requires", "needs", "does", "null", "none", "void", "class":
		return true
	}
	return false
}

// bareEnd returns the end of the unquoted value at i. Punctuation may be part of
// a password, so it ends the value only at the very end or before another name=.
func bareEnd(s string, i int) int {
	start := i
	for ; i < len(s); i++ {
		c := s[i]
		apostrophe := isQuote(c) && c != '"' && isAlnum(at(s, i+1)) && isAlnum(at(s, i-1))
		closingQuote := isQuote(c) && !apostrophe
		escape := c == '\\' && (isEscape(s, i) || !isAlnum(at(s, i+1)))
		closingTag := c == '<' && at(s, i+1) == '/'
		if c <= ' ' || closingQuote || escape || closingTag {
			break
		}
		if c == '&' || c == ';' || c == ',' {
			if name := skip(clip(s, i, maxName), i+1, isDotted); name > i+1 && oneOf(at(s, name), "=:") || at(s, i+1) == '&' {
				break
			}
		}
	}
	if strings.HasPrefix(s[start:i], Mask) && !some(s[start+len(Mask):i], isAlnum) {
		return start + len(Mask)
	}
	for i > start && oneOf(s[i-1], ",;)]}") && !strings.HasSuffix(s[:i], Mask) &&
		!reference(s[start:min(i, start+2)]+s[i-1:i]) {
		i--
	}
	return i
}

// quotedEnd returns the index of the quote that closes the one at i on the same
// line, or -1.
func quotedEnd(s string, i int) int {
	for j := i + 1; j < len(s) && !isNewline(s[j]); j++ {
		switch s[j] {
		case s[i]:
			return j
		case '\\':
			j++
		}
	}
	return -1
}

// valueAt delimits the value at i, quoted or not. The end of an unquoted value
// is sought within the window only: pass it to extend once it is accepted.
func valueAt(s string, i int) (start, end int, quoted bool) {
	if oneOf(at(s, i), "brfuN$@") && isQuote(at(s, i+1)) { // b"…", $'…'
		i++
	}
	if q := at(s, i); isQuote(q) {
		if at(s, i+1) == q && at(s, i+2) == q {
			i += 2
		}
		if end := quotedEnd(s, i); end >= 0 {
			return i + 1, end, true
		}
		i++
	}
	return i, bareEnd(clip(s, i, window), i), false
}

// extend returns the real end of a value from valueAt.
func extend(s string, start, end int, quoted bool) int {
	if quoted {
		return end
	}
	return bareEnd(s, start)
}
