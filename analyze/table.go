package analyze

import (
	"cmp"
	"slices"
)

// A table holds a row per key, made on first use. It keeps rows in that order,
// so that sums over them do not depend on how a map is laid out. The zero value
// is empty and ready.
type table[K comparable, V any] struct {
	index map[K]*V
	keys  []K
}

func (t *table[K, V]) at(key K) *V {
	row := t.index[key]
	if row == nil {
		if t.index == nil {
			t.index = make(map[K]*V)
		}
		row = new(V)
		t.index[key] = row
		t.keys = append(t.keys, key)
	}
	return row
}

// all yields the rows in the order of their first use.
func (t *table[K, V]) all(yield func(K, *V) bool) {
	for _, key := range t.keys {
		if !yield(key, t.index[key]) {
			return
		}
	}
}

func (t *table[K, V]) values() []V {
	rows := make([]V, 0, len(t.keys))
	for _, row := range t.all {
		rows = append(rows, *row)
	}
	return rows
}

// A Count is how often something occurred.
type Count struct {
	Key   string `json:"key"`
	Count int64  `json:"count"`
}

type tally struct{ table[string, int64] }

func (t *tally) add(key string) { *t.at(key)++ }

func (t *tally) of(key string) int64 {
	if n := t.index[key]; n != nil {
		return *n
	}
	return 0
}

// ranked lists the counts, the most frequent first.
func (t *tally) ranked() []Count {
	counts := make([]Count, 0, len(t.keys))
	for key, n := range t.all {
		counts = append(counts, Count{key, *n})
	}
	slices.SortFunc(counts, func(a, b Count) int { return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Key, b.Key)) })
	return counts
}

// first keeps the first limit rows, or all of them if limit is 0.
func first[T any](rows []T, limit int) []T {
	if limit > 0 && limit < len(rows) {
		return rows[:limit]
	}
	return rows
}
