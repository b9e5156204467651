package redact

import (
	"cmp"
	"slices"
	"strings"
)

// The kinds that only a Strict masks.
const (
	RandomString Kind = "random string"
	UserName     Kind = "user name"
	EmailAddress Kind = "e-mail address"
	IPAddress    Kind = "IP address"
)

// Masks chooses what is masked beyond secrets.
type Masks struct {
	Random   bool // long random-looking strings
	Personal bool // user names, e-mail addresses and IP addresses
}

// A Strict applies Masks to decoded text. It is apart from Redactor because
// what it masks can also be structure, which only its caller can tell. A nil
// *Strict masks nothing. Once taught, it is safe for concurrent use.
type Strict struct {
	masks Masks
	users []string        // in lower case
	kept  map[string]bool // ids and names that the masks would otherwise change
}

// NewStrict returns nil if m asks for nothing.
func NewStrict(m Masks) *Strict {
	if m == (Masks{}) {
		return nil
	}
	return &Strict{masks: m, kept: map[string]bool{}}
}

// Keep spares an id or a name where it is a whole text, and its random parts
// anywhere. It knows only the users learned so far.
func (st *Strict) Keep(id string) {
	st.KeepRandom(id)
	if len(st.find(id, Masks{Personal: true})) > 0 {
		st.kept[strings.Clone(id)] = true
	}
}

// KeepRandom spares the random parts of an id wherever they appear.
func (st *Strict) KeepRandom(id string) {
	for _, m := range st.find(id, Masks{Random: true}) {
		st.kept[strings.Clone(id[m.Start:m.End])] = true
	}
}

// String applies the masks to s.
func (st *Strict) String(s string) string {
	return st.Only(Masks{Random: true, Personal: true}, s, func(Kind) {})
}

// Only applies those of the masks that allowed has too, and tells found of each match.
func (st *Strict) Only(allowed Masks, s string, found func(Kind)) string {
	if st == nil || st.kept[s] {
		return s
	}
	var b strings.Builder
	done := 0
	for _, m := range st.find(s, allowed) {
		if m.Kind == RandomString && st.kept[s[m.Start:m.End]] {
			continue
		}
		if m.Start >= done {
			b.WriteString(s[done:m.Start])
			b.WriteString(standIns[m.Kind])
			found(m.Kind)
		}
		done = max(done, m.End)
	}
	if done == 0 {
		return s
	}
	return b.String() + s[done:]
}

// find returns matches in order. They may overlap.
func (st *Strict) find(s string, allowed Masks) []Match {
	var list []Match
	if st.masks.Random && allowed.Random {
		list = randomStrings(s)
	}
	if st.masks.Personal && allowed.Personal {
		list = slices.Concat(list, emailAddresses(s), ipAddresses(s), usersInPaths(s), st.knownUsers(s))
	}
	slices.SortStableFunc(list, func(a, b Match) int { return cmp.Or(a.Start-b.Start, b.End-a.End) })
	return list
}

var standIns = map[Kind]string{RandomString: Mask, UserName: "[user]", EmailAddress: "[email]", IPAddress: "[IP]"}

// pastEscape returns i, or the end of the escape or colour code whose letters
// and digits start at i and would pass for the start of a word.
func pastEscape(s string, i int) int {
	switch at(s, i-1) {
	case '\\':
		if at(s, i) == 'u' && skip(clip(s, i, 5), i+1, isHex) == i+5 {
			return i + 5
		}
		if oneOf(at(s, i), "nrt") {
			return i + 1
		}
	case '%':
		if oneOf(at(s, i), "02345") && isHex(at(s, i+1)) {
			return i + 2
		}
	case '[', ';':
		end := skip(clip(s, i, 3), i, isDigit)
		if end > i && at(s, end) == 'm' {
			return end + 1
		}
	}
	return i
}

// opensWord reports whether no letter or digit of the same word comes before i.
func opensWord(s string, i int) bool {
	start := skipBack(s, i, len("u001b"), isAlnum)
	return start == i || pastEscape(s, start) == i
}

// lowerASCII keeps the offsets of s.
func lowerASCII(s string) string {
	b := []byte(s)
	for i, c := range b {
		if isUpper(c) {
			b[i] = c | 0x20
		}
	}
	return string(b)
}

// leadIn is up to n bytes of the line before i, in lower case.
func leadIn(s string, i, n int) string {
	lead := s[max(0, i-n):i]
	return lowerASCII(lead[strings.LastIndexByte(lead, '\n')+1:])
}
