package analyze

import (
	"cmp"
	"slices"
)

// A Table holds a row per key, made on first use. It keeps rows in that order,
// so that sums over them do not depend on how a map is laid out. The zero value
// is empty and ready.
type Table[K comparable, V any] struct {
	Index map[K]*V
	Keys  []K
	// The row last asked for. Entries come in runs, and comparing a key is cheaper than hashing it.
	lastKey K
	last    *V
}

// At returns key's row, and makes it if there is none.
func (t *Table[K, V]) At(key K) *V {
	if t.last != nil && key == t.lastKey {
		return t.last
	}
	row := t.Index[key]
	if row == nil {
		if t.Index == nil {
			t.Index = make(map[K]*V)
		}
		row = new(V)
		t.Index[key] = row
		t.Keys = append(t.Keys, key)
	}
	t.lastKey, t.last = key, row
	return row
}

// All yields the rows in the order of their first use.
func (t *Table[K, V]) All(yield func(K, *V) bool) {
	for _, key := range t.Keys {
		if !yield(key, t.Index[key]) {
			return
		}
	}
}

// Values copies the rows, in the order of their first use.
func (t *Table[K, V]) Values() []V {
	rows := make([]V, 0, len(t.Keys))
	for _, row := range t.All {
		rows = append(rows, *row)
	}
	return rows
}

// A Count is how often something occurred.
type Count struct {
	Key   string `json:"key"`
	Count int64  `json:"count"`
}

// A Tally counts by key. The zero value is empty and ready.
type Tally struct{ Table[string, int64] }

// Add counts key once more.
func (t *Tally) Add(key string) { *t.At(key)++ }

// Of is key's count. It makes no row.
func (t *Tally) Of(key string) int64 { return OrZero(t.Index[key]) }

// Ranked lists the counts, the most frequent first.
func (t *Tally) Ranked() []Count {
	counts := make([]Count, 0, len(t.Keys))
	for key, n := range t.All {
		counts = append(counts, Count{key, *n})
	}
	slices.SortFunc(counts, func(a, b Count) int { return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Key, b.Key)) })
	return counts
}

// First keeps the first limit rows, or all of them if limit is 0.
func First[T any](rows []T, limit int) []T {
	if limit > 0 && limit < len(rows) {
		return rows[:limit]
	}
	return rows
}
