package redact

import (
	"encoding/base64"
	"strings"
)

func isCredential(c byte) bool { return isDotted(c) || isBase64(c) || c == '~' }

// headerValue delimits the header value at i, which may be quoted or lie inside
// a quoted argument. Quotes after = belong to it, as in response="…".
func headerValue(s string, i int) (start, end int) {
	if isQuote(at(s, i)) {
		i++
	}
	for end = i; end < len(s) && s[end] >= ' '; end++ {
		if s[end] == '\\' && isEscape(s, end) {
			break
		}
		if !isQuote(s[end]) {
			continue
		}
		closing := quotedEnd(s, end)
		opensValue := s[end-1] == '=' && (isAlnum(at(s, end+1)) || at(s, end+1) == '/')
		if !opensValue || closing < 0 {
			break
		}
		end = closing
	}
	return i, skipBack(s, end, end-i, isBlank)
}

// authorization masks the credentials after the scheme at i, and reports whether
// there is a scheme.
func (sc *scanner) authorization(i int) bool {
	s := sc.s
	scheme := i
	if isQuote(at(s, i)) {
		scheme++
	}
	schemeEnd := skip(clip(s, scheme, 32), scheme, isSlug)
	if schemeEnd == scheme || at(s, schemeEnd) != ' ' || random(s[scheme:schemeEnd], 12) {
		return false
	}
	start := skip(s, schemeEnd, isBlank)
	v := s[start:bareEnd(clip(s, start, window), start)]
	name := skip(v, 0, isSlug)
	switch strings.ToLower(s[scheme:schemeEnd]) {
	case "bearer", "basic", "token", "bot", "apikey", "negotiate", "ntlm":
		if !placeholder(v) && !variableName(v) && !commonWord(v) && some(v, isAlnum) {
			sc.addValue(start, bareEnd(s, start), Header)
		}
	default:
		withDigit := some(v, isDigit) && len(v) >= 6
		switch {
		case at(v, name) == '=' && some(v[:name], isLetter): // Digest, AWS4-HMAC-SHA256, OAuth
			_, end := headerValue(s, start)
			sc.addValue(start, end, Header)
		case !placeholder(v) && !expression(v) && (withDigit || random(v, 12)):
			sc.addValue(start, bareEnd(s, start), Header)
		default:
			return !some(s[scheme:schemeEnd], isDigit)
		}
	}
	return true
}

// cookie masks the name=value list at i, and reports whether there is one.
func (sc *scanner) cookie(i int) bool {
	s := sc.s
	name := i
	if isQuote(at(s, i)) {
		name++
	}
	eq := skip(clip(s, name, window), name, isDotted)
	if eq == name || at(s, eq) != '=' {
		return false
	}
	start, end := headerValue(clip(s, i, window), i)
	if end > eq && (!placeholder(s[eq+1:end]) || strings.Contains(s[eq+1:end], "=")) {
		_, end = headerValue(s, i)
		sc.addValue(start, end, Cookie)
	}
	return true
}

// bearer examines the word at i, after a bare "Bearer ".
func (sc *scanner) bearer(i int) {
	s := sc.s
	i = skip(s, i, isBlank)
	v := s[i:skip(clip(s, i, window), i, isCredential)]
	withDigit := len(v) >= 8 && some(v, isDigit)
	longWord := len(v) >= 24 && all(v, isLetter)
	generated := withDigit || longWord || random(v, 12)
	if generated && !placeholder(v) && !variableName(v) {
		sc.addValue(i, skipBack(s, skip(s, i, isCredential), 1, func(c byte) bool { return c == '.' }), Header)
	}
}

// basic examines the word at i, after a bare "Basic ".
func (sc *scanner) basic(i int) {
	end := skip(sc.s, i, isBase64)
	text, err := base64.StdEncoding.DecodeString(sc.s[i:end])
	if err == nil && strings.Contains(string(text), ":") && all(string(text), func(c byte) bool { return ' ' <= c && c <= '~' }) {
		sc.addValue(i, end, Header)
	}
}

// userInfo examines the authority of a URL, which starts at i.
func (sc *scanner) userInfo(i int) {
	s := sc.s
	colon, sign := -1, -1
	for j := i; j < len(s) && s[j] > ' ' && !oneOf(s[j], "\"`<>\\"); j++ {
		c := s[j]
		if c == ':' && at(s, j+1) == '/' && at(s, j+2) == '/' {
			break
		}
		// People leave these unescaped in a password, but after a port or a host they end the authority.
		if oneOf(c, "/?#,'") {
			afterHost := colon < 0 || sign >= 0 || s[i] == '['
			if afterHost {
				break
			}
			afterPort := all(clip(s[colon+1:j], 0, 6), isDigit) || s[colon+1] == '$'
			if afterPort {
				break
			}
		}
		if c == '@' {
			sign = j
		} else if c == ':' && colon < 0 {
			colon = j
		}
	}
	if sign < 0 {
		return
	}
	if colon < 0 || colon > sign {
		colon = sign
	}
	if user := s[i:colon]; random(user, 20) {
		sc.add(i, colon, URLCredential)
	}
	if colon < sign {
		if !placeholder(s[colon+1 : sign]) {
			sc.add(colon+1, sign, URLCredential)
		}
		sc.valueEnd = max(sc.valueEnd, sign) // x-access-token:…@host is no assignment
	}
}

// parameter judges the value at i of a URL parameter.
func (sc *scanner) parameter(r role, i int) {
	if r == plain {
		return
	}
	s := sc.s
	inValue := func(c byte) bool { return c > ' ' && !oneOf(c, "&\"'`<>\\)") && (c != '#' || r == password) }
	if isQuote(at(s, i)) { // a shell line: cmd &&TOKEN="…"
		sc.assigned(assignment{name: "-", role: r, tight: true}, i)
		return
	}
	if r == token {
		r = secret
	}
	if v := s[i:skip(clip(s, i, window), i, inValue)]; secretText(r, v) && !strings.HasPrefix(v, Mask) {
		sc.addValue(i, skip(s, i, inValue), URLParameter)
	}
}
