package redact

import (
	"iter"
	"net/netip"
	"slices"
	"strings"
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
	const longestLocal = 64
	for _, sign := range []string{"@", "%40"} {
		for i := range indexes(s, sign) {
			start := skipBack(s, i, longestLocal, func(c byte) bool { return isDotted(c) || c == '+' })
			start = skip(s, pastEscape(s, start), func(c byte) bool { return oneOf(c, ".+-") })
			from := i + len(sign)
			domain := strings.TrimRight(s[from:skip(clip(s, from, window), from, isDotted)], ".-_")
			if start < i && s[start:i] != "git" && mailDomain(domain) {
				list = append(list, Match{start, from + len(domain), EmailAddress})
			}
		}
	}
	return list
}

// mailDomain tells a domain from what follows the @ in a package's version, an
// image's name or a systemd unit.
func mailDomain(domain string) bool {
	labels := strings.Split(strings.TrimPrefix(domain, "v"), ".")
	top := labels[len(labels)-1]
	if len(labels) < 2 || len(top) < 2 || !all(top, isLetter) {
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
