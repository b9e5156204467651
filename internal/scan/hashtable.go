package scan

// A hashTable maps keys that are already good hashes to values. The reducer
// touches two for every entry, and one of these costs a single cache miss where
// a built-in map costs two and hashes the key again.
//
// The zero value is empty. It is split into shards by the top bits of the key,
// so that growing never needs room for two copies of the whole.
type hashTable[V any] struct {
	shards [16]shard[V]
	sink   uint32 // keeps the compiler from dropping the loads of prefetch
}

type shard[V any] struct {
	cells []cell[V] // a power of two of them, at most 7/8 full
	used  int
}

// A cell's key is in halves, so that a 32-bit value needs no padding.
type cell[V any] struct {
	key   [2]uint32 // zero while the cell is empty
	value V
}

func halves(key uint64) [2]uint32 { return [2]uint32{uint32(key), uint32(key>>32) | 1<<31} }

// find returns the cell that has key, or the empty one where it belongs.
func (s *shard[V]) find(key [2]uint32) *cell[V] {
	mask := uint32(len(s.cells) - 1)
	for i, step := key[0]&mask, uint32(1); ; i, step = (i+step)&mask, step+1 {
		if c := &s.cells[i]; c.key == key || c.key[1] == 0 {
			return c
		}
	}
}

func (t *hashTable[V]) get(key uint64) (value V, found bool) {
	s := &t.shards[key>>60]
	if s.used == 0 {
		return value, false
	}
	c := s.find(halves(key))
	return c.value, c.key[1] != 0
}

// slot returns where key's value is kept, until the next call. It adds the key
// with a zero value if it was not found.
func (t *hashTable[V]) slot(key uint64) (value *V, found bool) {
	return t.shards[key>>60].slot(key)
}

func (s *shard[V]) slot(key uint64) (value *V, found bool) {
	if s.used >= len(s.cells)/8*7 {
		s.grow()
	}
	c := s.find(halves(key))
	found = c.key[1] != 0
	if !found {
		c.key = halves(key)
		s.used++
	}
	return &c.value, found
}

// prefetch loads the cells of keys that are about to be used. These loads do
// not depend on each other, so their waits for memory overlap.
func (t *hashTable[V]) prefetch(keys []uint64) {
	var sum uint32
	for _, key := range keys {
		if cells := t.shards[key>>60].cells; len(cells) > 0 {
			sum += cells[key&uint64(len(cells)-1)].key[0]
		}
	}
	t.sink = sum
}

func (s *shard[V]) grow() {
	old := s.cells
	s.cells = make([]cell[V], max(2*len(old), 8))
	for _, c := range old {
		if c.key[1] != 0 {
			*s.find(c.key) = c
		}
	}
}

// reset empties the table, keeping its memory only while that is quick to clear.
func (t *hashTable[V]) reset() {
	for i := range t.shards {
		s := &t.shards[i]
		s.used = 0
		if len(s.cells) > 512 {
			s.cells = nil
		}
		clear(s.cells)
	}
}

// A timedTable is a hashTable for keys that each belong to one time. It has a shard for
// each hour or so, and as entries come nearly in order, the one in use stays in the cache.
type timedTable[V any] struct {
	shards map[int64]*shard[V]
	period int64
	last   *shard[V] // that of period
}

func (t *timedTable[V]) slot(ms int64, key uint64) (value *V, found bool) {
	if period := ms >> 22; t.last == nil || period != t.period {
		if t.shards == nil {
			t.shards = make(map[int64]*shard[V])
		}
		if t.shards[period] == nil {
			t.shards[period] = new(shard[V])
		}
		t.period, t.last = period, t.shards[period]
	}
	return t.last.slot(key)
}
