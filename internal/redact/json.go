package redact

import (
	"bytes"
	"encoding/json"
	"strings"
)

// JSON returns raw as compact JSON with its secrets masked. Key order and the
// spelling of numbers and escapes are kept. Keys and strings are searched in
// decoded form; a string under a secret-named key, in a name/value pair or
// after a secret option in an array is masked whole. So is a number given as a
// password; other numbers, booleans and null stay.
//
// Anything but valid JSON, nested at most 10,000 deep, comes back as a JSON
// string that holds the masked text.
func (r *Redactor) JSON(raw []byte) []byte {
	var out bytes.Buffer
	if json.Compact(&out, bytes.TrimPrefix(raw, []byte("\ufeff"))) != nil {
		out.Reset()
		enc := json.NewEncoder(&out)
		enc.SetEscapeHTML(false)
		_ = enc.Encode(r.String(string(raw))) // a string always encodes, and a Buffer takes it
		return bytes.TrimSuffix(out.Bytes(), []byte("\n"))
	}
	s := strings.ToValidUTF8(out.String(), "\ufffd")
	for range maxPasses {
		w := walker{scanner: &scanner{r: r, s: s}, document: true}
		w.walk(0)
		masked := replace(s, sparingStructure(s, merge(w.spans)))
		if masked == s {
			break
		}
		s = masked
	}
	return append(out.Bytes()[:0], s...)
}

// walker finds secrets in JSON tokens. It checks no grammar and masks only
// within tokens, so it leaves valid JSON valid and copes with JSON that is cut off.
type walker struct {
	*scanner
	// document is set for the argument of JSON. Elsewhere the JSON is part of a
	// text, perhaps of source code, and placeholders are left alone.
	document  bool
	sawString bool
}

// frame is the state of one open object or array.
type frame struct {
	array     bool
	inherited role   // of the key that holds this container
	key       string // of the member being read
	next      role   // of the next value
	items     int    // values read so far
	curl      bool   // the array is a curl command
	inKey     bool   // the strings are lines of a private key

	credential bool // the object's "type" is that of a credential

	named role  // of the text under "name"
	value Match // the text under "value", which may come before the name
}

// opensJSON reports whether the bracket at i may start JSON that holds strings.
func opensJSON(s string, i int) bool {
	c := at(s, skip(clip(s, i, window), i+1, isSpace))
	return c == '"' || c == '{' && s[i] == '['
}

// stringEnd returns the index of the quote that closes the one at i, or of the
// line break or end of s that cuts the string off.
func stringEnd(s string, i int) int {
	for i++; i < len(s); i++ {
		switch s[i] {
		case '"', '\n':
			return i
		case '\\':
			i++
		}
	}
	return len(s)
}

// walk reads the value at i for as long as it looks like JSON, and returns the
// end of the last bracket or value read.
func (w *walker) walk(i int) int {
	s, done := w.s, i
	var room [4]frame
	stack := room[:1]
	for i < len(s) {
		f := &stack[len(stack)-1]
		switch c := s[i]; {
		case isSpace(c), c == ',', c == ':':
			i++
			continue
		case c == '{', c == '[':
			inherited := f.next
			f.advance()
			stack = append(stack, frame{array: c == '[', inherited: inherited, next: inherited})
			i++
		case c == '}', c == ']':
			stack = stack[:max(1, len(stack)-1)]
			i++
		case c == '"':
			i = w.quoted(f, i)
		default:
			i = w.scalar(f, i)
		}
		if i < 0 {
			break
		}
		done = i
		if len(stack) == 1 {
			break
		}
	}
	return done
}

// advance moves f past a value.
func (f *frame) advance() {
	f.items++
	f.key, f.next = "", f.inherited
}

func inScalar(c byte) bool { return isAlnum(c) || c == '-' || c == '+' || c == '.' }

// scalar reads the number, boolean or null at i and returns its end, or -1.
func (w *walker) scalar(f *frame, i int) int {
	end := skip(w.s, i, inScalar)
	v := w.s[i:end]
	number := some(v, isDigit) && strings.Trim(v, "0123456789+-.eE") == ""
	isScalar := number || v == "true" || v == "false" || v == "null"
	if !isScalar || !oneOf(at(w.s, skip(w.s, end, isSpace)), ",]}\n") {
		return -1
	}
	seeksLiterals := !w.document && w.r != nil && w.r.literals != nil
	if number && f.next == password && f.inherited != password && len(v) >= 4 {
		w.spans = append(w.spans, span{Match{i, end, Assignment}, `"`})
	} else if number && seeksLiterals && len(w.r.literals.find(nil, v)) > 0 {
		w.spans = append(w.spans, span{Match{i, end, Literal}, `"`})
	}
	f.advance()
	return end
}

// quoted reads the key or string at i and returns its end, or -1.
func (w *walker) quoted(f *frame, i int) int {
	s := w.s
	start, end := i+1, stringEnd(s, i)
	after := at(s, skip(s, end+1, isSpace))
	if end < len(s) && s[end] != '"' || !oneOf(after, ",:]}\n") {
		return -1
	}
	w.sawString = true
	text := jsonEscapes.decode(s[start:end])
	if after == ':' {
		w.search(text, start, end)
		f.key, f.next = text, memberRole(f, text)
		return end + 1
	}
	if !w.whole(f, text, start, end) {
		w.search(text, start, end)
	}
	w.remember(f, text, start, end)
	return min(end+1, len(s))
}

// search adds the secrets in text, the decoded form of s[start:end].
func (w *walker) search(text string, start, end int) {
	w.addDecoded(w.r.find(text, w.depth+1), jsonEscapes, start, end)
}

// memberRole is the role of the value under key in the object f.
func memberRole(f *frame, key string) role {
	r := roleOf(key)
	switch {
	case r >= token:
		return r
	case f.credential && storedCredential(key):
		return max(likely, f.inherited)
	case f.named != plain && isLabel(key, "value"):
		return max(f.named, f.inherited)
	case f.inherited == plain:
		return r
	}
	var buf [maxName]byte
	if word, _ := lastWord(&buf, key); descriptive(string(word)) || key == "$ref" {
		return plain
	}
	return f.inherited
}

// secretValue judges a decoded string of role r.
func (w *walker) secretValue(r role, text string) bool {
	if w.document && r >= token {
		return !reference(text) || text != Mask && random(text, 12)
	}
	if _, credentials, ok := strings.Cut(clip(text, 0, window), " "); ok && r == authorization {
		return !placeholder(credentials)
	}
	return secretText(r, text)
}

// whole masks the string at s[start:end] if its place gives it away, and reports whether it did.
func (w *walker) whole(f *frame, text string, start, end int) bool {
	kind := Assignment
	switch {
	case f.inKey && all(strings.TrimSpace(text), isBase64):
		kind = PrivateKey
	case f.next == plain || !w.secretValue(f.next, text):
		return false
	case f.next == authorization:
		kind = Header
	case f.next == cookie:
		kind = Cookie
	case f.array && f.inherited == plain:
		if at(text, 0) == '-' && all(text, isSlug) && !random(text, 8) {
			return false // the option before it took no value
		}
		kind = Option
	}
	w.add(start, end, kind)
	return true
}

// remember notes what the string at s[start:end] says about its neighbours, and moves past it.
func (w *walker) remember(f *frame, text string, start, end int) {
	key := f.key
	f.advance()
	isName := len(text) <= maxName && all(text, isDotted)
	switch {
	case f.array:
		f.curl = f.curl || text == "curl"
		if strings.Contains(text, "PRIVATE KEY") {
			f.inKey = strings.Contains(text, "---BEGIN") && !strings.Contains(text, "---END")
		}
		switch {
		case !isName:
		case f.curl && (text == "-u" || text == "--user"):
			f.next = password
		case at(text, 0) == '-':
			f.next = max(f.next, optionRole(text))
		case f.items == 1 && secondOfPair(w.s, end+1, text):
			f.next = max(f.next, roleOf(text))
		}
	case key == "type":
		f.credential = credentialType(w.s[start-1 : min(end+1, len(w.s))])
	case strings.EqualFold(key, "value"):
		f.value = Match{start, end, Assignment}
	case isName && (strings.EqualFold(key, "name") || strings.EqualFold(key, "key") || strings.HasSuffix(key, "Key")):
		f.named = roleOf(text)
		if v := f.value; v.End > 0 && w.secretValue(f.named, jsonEscapes.decode(w.s[v.Start:v.End])) {
			w.add(v.Start, v.End, v.Kind)
		}
		f.value = Match{}
	}
}

// secondOfPair reports whether the array element after i is the last one and
// the value of name, rather than another name in a list of them.
func secondOfPair(s string, i int, name string) bool {
	if roleOf(name) == plain {
		return false
	}
	i = skip(s, i, func(c byte) bool { return isSpace(c) || c == ',' })
	if at(s, i) != '"' {
		return false
	}
	end := stringEnd(s, i)
	v := s[i+1 : end]
	twoWords := all(name, isLower) && all(v, isLower) && len(v) < 12
	twoNames := SecretKey(v) && all(v, isWord) && !some(v, isDigit)
	list := twoWords || twoNames
	return at(s, skip(s, end+1, isSpace)) == ']' && !list
}
