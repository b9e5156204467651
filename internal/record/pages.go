package record

// Pages is a list that grows without moving its items or leaving garbage.
type Pages[T any] struct {
	pages []*[pageSize]T
	Len   int32
}

const pageSize = 512

// At points at item i, which never moves.
func (l *Pages[T]) At(i int32) *T { return &l.pages[i/pageSize][i%pageSize] }

// Add appends v, and returns where it is kept.
func (l *Pages[T]) Add(v T) *T {
	if int(l.Len/pageSize) == len(l.pages) {
		l.pages = append(l.pages, new([pageSize]T))
	}
	p := l.At(l.Len)
	*p, l.Len = v, l.Len+1
	return p
}
