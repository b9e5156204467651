package analyze

// pages is a list that grows without moving its items or leaving garbage.
type pages[T any] struct {
	pages []*[pageSize]T
	len   int32
}

const pageSize = 512

func (l *pages[T]) at(i int32) *T { return &l.pages[i/pageSize][i%pageSize] }

func (l *pages[T]) add(v T) *T {
	if int(l.len/pageSize) == len(l.pages) {
		l.pages = append(l.pages, new([pageSize]T))
	}
	p := l.at(l.len)
	*p, l.len = v, l.len+1
	return p
}
