package search

import (
	"regexp/syntax"
	"slices"
	"strings"
	"unicode/utf8"

	"piscope/internal/record"
	"piscope/internal/redact"
)

const (
	// longestAnchor is in runes. A longer one would rule out no more.
	longestAnchor = 32
	// mostAnchors bounds the passes over a file; beyond it, decoding is quicker.
	mostAnchors = 8
)

// anchorOf returns the longest part of text, folded, that JSON spells as it is, unless with \u
// escapes, and that no mask can have put there. It is a list of one, or nil.
func anchorOf(text string) []string {
	breaks := func(r rune) bool { return r < ' ' || r == utf8.RuneError || strings.ContainsRune(`"\/[]`, r) }
	best, mask := "", redact.Mask
	for part := range strings.FieldsFuncSeq(record.Folded(text).Text, breaks) {
		part = strings.TrimLeftFunc(part, isMark) // the text may hold it inside a letter
		if len(part) > len(best) && !strings.Contains(mask, strings.ToUpper(part)) {
			best = part
		}
	}
	if best == "" {
		return nil
	}
	runes := []rune(best)
	return []string{string(runes[:min(len(runes), longestAnchor)])}
}

// anchorsOf returns anchors of which every match of re holds one, or nil if it knows none.
func anchorsOf(re *syntax.Regexp) (anchors []string) {
	switch re.Op {
	case syntax.OpLiteral:
		return anchorOf(string(re.Rune))
	case syntax.OpCapture, syntax.OpPlus:
		return anchorsOf(re.Sub[0])
	case syntax.OpRepeat:
		if re.Min > 0 {
			return anchorsOf(re.Sub[0])
		}
	case syntax.OpConcat:
		for _, sub := range re.Sub {
			if these := anchorsOf(sub); shortest(these) > shortest(anchors) {
				anchors = these
			}
		}
	case syntax.OpAlternate:
		for _, sub := range re.Sub {
			these := anchorsOf(sub)
			if anchors = append(anchors, these...); these == nil || len(anchors) > mostAnchors {
				return nil
			}
		}
	default:
	}
	return anchors
}

func shortest(anchors []string) int {
	if len(anchors) == 0 {
		return 0
	}
	return len(slices.MinFunc(anchors, func(a, b string) int { return len(a) - len(b) }))
}
