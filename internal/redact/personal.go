package redact

import (
	"iter"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// indexes yields each index of sub in s.
func indexes(s, sub string) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := 0; ; i += len(sub) {
			n := strings.Index(s[i:], sub)
			i += n
			if n < 0 || !yield(i) {
				return
			}
		}
	}
}

func emailAddresses(s string) (list []Match) {
	for _, sign := range []string{"@", "%40"} {
		for i := range indexes(s, sign) {
			start := skip(s, pastEscape(s, localStart(s, i)), func(c byte) bool { return oneOf(c, ".+-") })
			from := i + len(sign)
			domain := strings.TrimRight(s[from:domainEnd(s, from)], ".-_")
			if start < i && s[start:i] != "git" && mailDomain(domain) {
				list = append(list, Match{start, from + len(domain), EmailAddress})
			}
		}
	}
	return list
}

// localStart returns the start of the part of an address that ends at i.
func localStart(s string, i int) int {
	const longest = 128 // bytes
	for floor, after := max(0, i-longest), '@'; i > floor; {
		r, size := utf8.DecodeLastRuneInString(s[:i])
		if escaped, n := letterAt(s, max(0, i-len(`\u00e9`))); n == len(`\u00e9`) && i >= n {
			r, size = escaped, n
		}
		if r != '+' && !inAddress(r, after) {
			break
		}
		i, after = i-size, r
	}
	return i
}

func domainEnd(s string, i int) int {
	s = clip(s, i, window)
	for before := '@'; i < len(s); {
		r, size := letterAt(s, i)
		if !inAddress(r, before) {
			break
		}
		i, before = i+size, r
	}
	return i
}

// letterAt decodes the character at i, or the escape of a letter outside ASCII.
func letterAt(s string, i int) (r rune, size int) {
	if code, ok := strings.CutPrefix(clip(s, i, len(`\u00e9`))[i:], `\u`); ok {
		if n, err := strconv.ParseUint(code, 16, 16); err == nil && n >= utf8.RuneSelf && unicode.IsLetter(rune(n)) {
			return rune(n), len(`\u`) + len(code)
		}
	}
	return utf8.DecodeRuneInString(s[i:])
}

// inAddress reports whether r belongs to the same address as its neighbour. In
// scripts that put no blank around an address, it ends with its Latin letters.
func inAddress(r, neighbour rune) bool {
	unspaced := func(r rune) bool {
		return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai)
	}
	if r < utf8.RuneSelf {
		return isDotted(byte(r))
	}
	return (unicode.IsLetter(r) || unicode.IsMark(r)) && (!unspaced(r) || !unicode.Is(unicode.Latin, neighbour))
}

// mailDomain tells a domain from what follows the @ in a package's version, an
// image's name or a systemd unit.
func mailDomain(domain string) bool {
	labels := strings.Split(strings.TrimPrefix(domain, "v"), ".")
	top := labels[len(labels)-1]
	if len(labels) < 2 || len(top) < 2 || !strings.HasPrefix(top, "xn--") && strings.ContainsAny(top, "0123456789_-") && !strings.Contains(top, `\u`) {
		return false
	}
	version := all(labels[0], isDigit) && isDigit(at(labels[1], 0))
	return !version && !slices.Contains([]string{"png", "jpg", "jpeg", "webp", "gif", "svg", "service"}, top)
}

func ipAddresses(s string) (list []Match) {
	for _, family := range [...]struct {
		mark string
		read func(s string, mark int) (Match, bool)
	}{{":", ipv6At}, {".", ipv4At}} {
		done := 0
		for i := range indexes(s, family.mark) {
			if i < done || !isHex(at(s, i-1)) {
				continue
			}
			if m, ok := family.read(s, i); ok {
				list, done = append(list, m), m.End
			}
		}
	}
	return list
}

// groupStart returns where the group of up to size digits before i starts, and
// whether a word starts there.
func groupStart(s string, i, size int, class func(byte) bool) (int, bool) {
	start := skipBack(s, i, size, class)
	for start < i && !opensWord(s, start) {
		start++
	}
	return start, start < i
}

// ipv4At reads the address whose first full stop is at i.
func ipv4At(s string, i int) (Match, bool) {
	start, ok := groupStart(s, i, 3, isDigit)
	end := skip(clip(s, i, len(".255.255.255.0")), i, func(c byte) bool { return isDigit(c) || c == '.' })
	text := strings.TrimRight(s[start:end], ".")
	end = start + len(text)
	continues := at(s, start-1) == '.' && isAlnum(at(s, start-2)) || isAlnum(at(s, end))
	if !ok || continues || strings.Count(text, ".") != 3 {
		return Match{}, false
	}
	addr, err := netip.ParseAddr(text)
	if err != nil || addr.IsLoopback() || addr.As4()[0] == 0 || addr.As4()[0] == 255 { // 255 starts a netmask
		return Match{}, false
	}
	return Match{start, end, IPAddress}, !versionAt(s, start, addr)
}

// versionAt reports whether the text before i shows four numbers to be a version.
func versionAt(s string, i int, addr netip.Addr) bool {
	lead := leadIn(s, i, 24)
	if endsInAny(strings.TrimRight(lead, " \t:=>\"'(\\"), "version", "release", "section", " ver", " v") {
		return true
	}
	afterName := isLetter(at(s, i-2))
	product := afterName && at(s, i-1) == '/' && isUpper(at(s, skipBack(s, i-1, window, isLetter))) // Chrome/120.0.0.0
	pinned := endsInAny(lead, "==", ">=", "~=") || afterName && at(s, i-1) == '-' && addr.As4()[0] < 10
	return !addr.IsPrivate() && (product || pinned)
}

// ipv6At reads the address whose first colon is at i. Those in use start with
// four digits, which a time, a MAC address, a slice and a scope in C++ do not.
func ipv6At(s string, i int) (Match, bool) {
	const longest = 45
	start, ok := groupStart(s, i, 4, isHex)
	if !ok || i-start < 4 || !oneOf(s[start]|0x20, "23f") {
		return Match{}, false
	}
	end := skip(clip(s, start, longest), i, func(c byte) bool { return isHex(c) || c == ':' || c == '.' })
	if isAlnum(at(s, end)) {
		return Match{}, false
	}
	// A port or the punctuation of a sentence may follow.
	for ; end > i; end = start + strings.LastIndexAny(s[start:end], ":.") {
		if _, err := netip.ParseAddr(s[start:end]); err == nil {
			return Match{start, end, IPAddress}, some(s[start:end], isDigit)
		}
	}
	return Match{}, false
}
