package record

import "sort"

// A Trail remembers a value for each entry of a file, so that a jump can take up
// the value of the branch that it lands on. It stores only the changes. The zero
// value is empty.
type Trail[T comparable] struct{ runs []run[T] }

type run[T comparable] struct {
	from  int32
	value T
}

// At is the value of the entry with that Index, and the zero value for NoEntry.
func (t *Trail[T]) At(index int32) (value T) {
	n := len(t.runs)
	if n > 0 && t.runs[n-1].from > index {
		n = sort.Search(n, func(i int) bool { return t.runs[i].from > index })
	}
	if n == 0 {
		return value
	}
	return t.runs[n-1].value
}

// Set gives the latest entry its value.
func (t *Trail[T]) Set(e *Entry, value T) {
	if index := int32(e.Index); t.At(index) != value {
		t.runs = append(t.runs, run[T]{index, value})
	}
}

// Reset forgets the file.
func (t *Trail[T]) Reset() {
	clear(t.runs)
	t.runs = t.runs[:0]
}
