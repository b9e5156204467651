package redact

import (
	"slices"
	"strings"
	"sync"
)

// ShortestLiteral is in bytes. A shorter value would mask ordinary text everywhere.
const ShortestLiteral = 4

const literalFilterBits = 18

// literalSet finds known values: a bit set of their first bytes rules out most
// positions, and a binary search settles the rest. It is indexed on first use.
type literalSet struct {
	once   sync.Once
	values []string // sorted once indexed
	width  int      // bytes hashed: those of the shortest value, at most 8
	maxLen int
	filter []uint64

	narrowOnce sync.Once
	narrowed   *literalSet
}

// beyondStructure returns the values that could not be structure, or nil.
func (l *literalSet) beyondStructure() *literalSet {
	l.narrowOnce.Do(func() {
		l.once.Do(l.index)
		if values := slices.DeleteFunc(slices.Clone(l.values), couldBeStructure); len(values) > 0 {
			l.narrowed = &literalSet{values: values}
		}
	})
	return l.narrowed
}

func (l *literalSet) index() {
	for i, v := range l.values {
		l.values[i] = strings.TrimSpace(v)
	}
	l.values = slices.DeleteFunc(l.values, func(v string) bool { return v == "" })
	slices.Sort(l.values)
	l.width = 8
	for _, v := range l.values {
		l.width, l.maxLen = min(l.width, len(v)), max(l.maxLen, len(v))
	}
	l.filter = make([]uint64, 1<<literalFilterBits/64)
	for _, v := range l.values {
		var window uint64
		for i := range l.width {
			window = window<<8 | uint64(v[i])
		}
		h := l.hash(window)
		l.filter[h/64] |= 1 << (h % 64)
	}
}

// hash hashes the low l.width bytes of window.
func (l *literalSet) hash(window uint64) uint64 {
	window &= ^uint64(0) >> ((64 - 8*l.width) & 63)
	return window * 0x9E3779B97F4A7C15 >> (64 - literalFilterBits)
}

// longest is the length in bytes of the longest value.
func (l *literalSet) longest() int {
	l.once.Do(l.index)
	return l.maxLen
}

// find appends the occurrences of the values in s, overlapping ones too.
// A string that is just a word of Pi's formats has none.
func (l *literalSet) find(spans []span, s string) []span {
	l.once.Do(l.index)
	var window uint64
	for i := range len(s) {
		window = window<<8 | uint64(s[i])
		start := i + 1 - l.width
		if h := l.hash(window); l.filter[h/64]&(1<<(h%64)) == 0 || start < 0 {
			continue
		}
		if n := l.prefixOf(s[start:]); n > 0 && !insideMask(s, start, start+n) && !formatWordSet()[s] {
			spans = append(spans, span{Match: Match{start, start + n, Literal}})
		}
	}
	return spans
}

// prefixOf returns the length of the longest value that s starts with, or 0.
func (l *literalSet) prefixOf(s string) int {
	for len(s) >= l.width {
		i, found := slices.BinarySearch(l.values, s)
		if found {
			return len(s)
		}
		if i == 0 {
			break
		}
		// Any value that is a prefix of s is also a prefix of its predecessor.
		before, n := l.values[i-1], 0
		for n < len(before) && before[n] == s[n] {
			n++
		}
		s = s[:n]
	}
	return 0
}

// insideMask reports whether s[start:end] is part of a Mask.
func insideMask(s string, start, end int) bool {
	from, to := max(0, end-len(Mask)), min(len(s), start+len(Mask))
	return from < to && strings.Contains(s[from:to], Mask)
}
