package search

import (
	"encoding/binary"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Reach is the most bytes that a Sieve looks at together, so pieces of a file must overlap by that.
const Reach = longestAnchor*utf8.UTFMax + escapeSize

// firstLead is the least byte that starts a character beyond ASCII.
const firstLead = 0xc0

// A Sieve stops JSON that cannot hold any of some words once it is decoded and folded. It
// may pass JSON that does not. A nil Sieve passes everything.
type Sieve struct {
	words []word
	spellings
}

// A word is bytes in any case: a byte fits its place if, with the free bits set, it is the wanted one.
type word struct {
	free, want []byte
	// first and second are the places of the two rarest bytes, which are tried first.
	first, second int
}

func newSieve(anchors []string) *Sieve {
	if len(anchors) == 0 {
		return nil
	}
	s := new(Sieve)
	for _, anchor := range anchors {
		w := word{want: []byte(anchor), free: make([]byte, len(anchor))}
		s.add(anchor)
		for at, r := range anchor {
			s.plain += string(r)
			for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
				if spelled := string(other); len(spelled) == utf8.RuneLen(r) {
					s.plain += spelled
					for i := range len(spelled) {
						w.free[at+i] |= spelled[i] ^ anchor[at+i]
					}
				}
			}
		}
		for i := range w.want {
			w.want[i] |= w.free[i]
		}
		w.first = rarest(w.want, -1)
		w.second = rarest(w.want, w.first)
		s.words = append(s.words, w)
	}
	return s
}

// rarest is the place of the byte of b that sessions hold least, other than skip if there is another.
func rarest(b []byte, skip int) int {
	const byRarity = "zqjxkvwybfhgmupdclr1n0soiate \xd1\xd0"
	best, rank := 0, len(byRarity)
	for i, c := range b {
		if at := strings.IndexByte(byRarity, c); at < rank && i != skip {
			best, rank = i, at
		}
	}
	return best
}

// Passes reports whether raw may hold one of the words.
func (s *Sieve) Passes(raw []byte) bool { return s == nil || s.index(raw, true) >= 0 }

// index is where raw holds the bytes of one of the words or, with anyhow, may spell one in another way; or -1.
func (s *Sieve) index(raw []byte, anyhow bool) int {
	for i := range s.words {
		if at := s.indexOf(raw, &s.words[i], anyhow); at >= 0 {
			return at
		}
	}
	return -1
}

func (s *Sieve) indexOf(raw []byte, w *word, anyhow bool) int {
	for at := 0; at < len(raw); {
		at = w.skip(raw, at)
		for end := min(at+8, len(raw)); at < end; at++ {
			if c := raw[at]; w.starts(raw[at:]) || anyhow && (c == '\\' || c >= firstLead) && s.hides(raw, at, w) {
				return at
			}
		}
	}
	return -1
}

// skip passes over raw from at, eight bytes at a time, while they are ASCII and neither the word nor a \u can start there.
func (w *word) skip(raw []byte, at int) int {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	count := len(raw) - at - len(w.want) - 8
	if count <= 0 {
		return at
	}
	free1, want1, free2, want2 := uint64(w.free[w.first])*ones, uint64(w.want[w.first])*ones, uint64(w.free[w.second])*ones, uint64(w.want[w.second])*ones
	here, first, second := raw[at:][:count+8], raw[at+w.first:][:count+8], raw[at+w.second:][:count+8]
	i := 0
	for ; i < count; i += 8 {
		// Each has a zero byte where its pair is found.
		pair := (load(first, i) | free1 ^ want1) | (load(second, i) | free2 ^ want2)
		escape := (load(here, i) ^ '\\'*ones) | (load(here, i+1) ^ 'u'*ones)
		if ((pair-ones)&^pair|(escape-ones)&^escape|load(here, i))&highs != 0 {
			break
		}
	}
	return at + i
}

func load(b []byte, at int) uint64 { return binary.LittleEndian.Uint64(b[at : at+8]) }

func (w *word) starts(b []byte) bool {
	if len(b) < len(w.want) {
		return false
	}
	for i, want := range w.want {
		if b[i]|w.free[i] != want {
			return false
		}
	}
	return true
}
