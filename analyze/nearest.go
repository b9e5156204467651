package analyze

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Nearest lists the few names that are most like a mistyped one: those that hold it,
// then those that take the fewest edits.
func Nearest(typed string, names []string) []string {
	const most = 5
	typed = strings.ToLower(typed)
	distance := make(map[string]int, len(names))
	for _, name := range names {
		lower := strings.ToLower(name)
		distance[name] = levenshtein.ComputeDistance(typed, lower)
		if !strings.Contains(lower, typed) {
			distance[name] += 1000
		}
	}
	names = slices.Clone(names)
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(distance[a], distance[b]) })
	return First(names, most)
}
