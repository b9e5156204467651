package redact

import (
	"slices"
	"strings"
)

// Across masks the secrets that show only when parts are read as one text, as
// when a token is split over two blocks of a message. Those that a part gives
// away by itself are left for String. found, if set, is told of each.
func (r *Redactor) Across(parts []string, found func(kind Kind, value string)) []string {
	whole := strings.Join(parts, "")
	if slices.ContainsFunc(parts, func(part string) bool { return len(part) == len(whole) }) {
		return parts
	}
	spans := r.find(whole, 0)
	masked, end := slices.Clone(parts), 0
	for i, part := range parts {
		start := end
		end += len(part)
		if part == "" || len(spans) == 0 || spans[0].Start >= end {
			continue
		}
		own := r.find(part, 0)
		var pieces []span
		for len(spans) > 0 && spans[0].Start < end {
			sp := spans[0]
			from, to := sp.Start-start, sp.End-start
			for len(own) > 0 && own[0].End < to {
				own = own[1:]
			}
			if len(own) == 0 || own[0].Start > from {
				pieces = append(pieces, span{Match: Match{Start: max(from, 0), End: min(to, len(part))}})
				if found != nil && from >= 0 {
					found(sp.Kind, whole[sp.Start:sp.End])
				}
			}
			if sp.End > end {
				break
			}
			spans = spans[1:]
		}
		masked[i] = replace(part, pieces)
	}
	return masked
}
