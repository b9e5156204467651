package analyze

import (
	"cmp"
	"slices"
	"strings"
)

// Nearest lists the few names that are most like a mistyped one: those that hold it,
// then those that take the fewest edits.
func Nearest(typed string, names []string) []string {
	const most = 5
	typed = strings.ToLower(typed)
	distance := make(map[string]int, len(names))
	for _, name := range names {
		lower := strings.ToLower(name)
		distance[name] = EditDistance(typed, lower)
		if !strings.Contains(lower, typed) {
			distance[name] += 1000
		}
	}
	names = slices.Clone(names)
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(distance[a], distance[b]) })
	return First(names, most)
}

// EditDistance counts the bytes to insert, delete or replace to turn a into b.
func EditDistance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
