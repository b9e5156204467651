package redact

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// A Placed is a secret that could be an ordinary word, and so is masked only after
// the text that led up to it where it was found. With none, it must start a line and be followed by the same Rest.
type Placed struct{ Lead, Value, Rest string }

// Place returns the surroundings of a match in s.
func Place(s string, m Match) Placed {
	const longest = 64 // bytes
	from := max(lineStart(s, m.Start), m.Start-longest)
	p := Placed{Lead: strings.Clone(strings.TrimLeft(s[from:m.Start], " \t")), Value: strings.Clone(s[m.Start:m.End])}
	if p.Lead == "" {
		p.Rest = strings.Clone(strings.TrimRight(s[m.End:lineEnd(s, m.End)], " \t\r"))
	}
	return p
}

// placedSet finds Placed secrets by their whole text.
type placedSet struct {
	texts  literalSet
	byText map[string]Placed
}

// With returns a Redactor that also masks values wherever they appear, and placed ones in their places.
func (r *Redactor) With(values []string, placed []Placed) *Redactor {
	with := *cmp.Or(r, new(Redactor))
	if len(values) > 0 {
		if with.literals != nil {
			with.literals.once.Do(with.literals.index)
			values = slices.Concat(with.literals.values, values)
		}
		with.literals = &literalSet{values: slices.Compact(slices.Sorted(slices.Values(values)))}
	}
	if len(placed) > 0 {
		set := &placedSet{byText: map[string]Placed{}}
		if with.placed != nil {
			maps.Copy(set.byText, with.placed.byText)
		}
		for _, p := range placed {
			set.byText[p.Lead+p.Value+p.Rest] = p
			if p.Lead != "" { // as a preview spells it
				p.Lead, _ = collapse(p.Lead+".", len(p.Lead)+1)
				p.Lead = strings.TrimSuffix(p.Lead, ".")
				set.byText[p.Lead+p.Value] = p
			}
		}
		set.texts.values = slices.Collect(maps.Keys(set.byText))
		with.placed = set
	}
	return &with
}

func (set *placedSet) find(spans []span, s string) []span {
	for _, sp := range set.texts.find(nil, s) {
		p := set.byText[s[sp.Start:sp.End]]
		if p.Lead == "" && startsLine(s, sp.Start) && endsLine(s, sp.End) || p.Lead != "" && !isAlnum(at(s, sp.End)) {
			spans = append(spans, span{Match: Match{sp.Start + len(p.Lead), sp.End - len(p.Rest), Stored}})
		}
	}
	return spans
}

// findCut appends the starts of values that an ellipsis cut short, as in a preview
// that was made before they were learned.
func (l *literalSet) findCut(spans []span, s string) []span {
	const shortest, farthest = 2, 512 // bytes
	for end, floor := 0, 0; ; end, floor = end+len("…"), end+len("…") {
		next := strings.Index(s[end:], "…")
		if next < 0 {
			return spans
		}
		end += next
		for start := max(floor, end-min(l.longest(), farthest)); start <= end-shortest; start++ {
			if start > 0 && isAlnum(s[start-1]) && end-start < shortestDistinctive {
				continue // the end of a word
			}
			i, _ := slices.BinarySearch(l.values, s[start:end])
			if i < len(l.values) && strings.HasPrefix(l.values[i], s[start:end]) && !insideMask(s, start, end) {
				spans = append(spans, span{Match: Match{start, end, Literal}})
				break
			}
		}
	}
}

// Suspect reports whether text could hold a secret that only the rest of its session gives
// away, or the start of one. Ordinary words and paths made of them do not.
func Suspect(text string) bool {
	if strings.HasSuffix(text, "…") {
		return true
	}
	for i, quoted := range strings.Split(strings.ReplaceAll(text, "'", `"`), `"`) {
		if i%2 == 1 && Distinctive(quoted) {
			return true
		}
	}
	for word := range strings.FieldsSeq(strings.ReplaceAll(text, Mask, " ")) {
		word = strings.Trim(word, "\"'`()[]{}<>,;:.")
		if len(word) >= shortestDistinctive && !wordLike(word) || slices.ContainsFunc(strings.Split(word, "/"), Distinctive) {
			return true
		}
	}
	return false
}

// SuspectCall reports whether a call may read or write credentials, going by its subject: a path or a command.
func SuspectCall(tool, subject string) bool {
	return !SourceOfCall(tool, subject, "").None() || !SourceOfCall(tool, "", subject).None()
}
