package carry

import "sort"

// A piece is one block of a message, or one part of the prompt, with what
// carrying it has cost so far. A session can have millions, so it is small and
// holds no pointers.
type piece struct {
	// What the requests that sent it were charged for it, and how many tokens that was.
	dollars  Amounts
	tokens   float32
	requests int32
	// source and subject are positions in the Attribution's lists.
	source, subject, line int32
	// estimate is chars/4, and output the piece's share of its reply's measured output.
	estimate, output float32
	// measured is the size it was first given, and size what it had when it last
	// left the context. Both are 0 until sized.
	measured, size   float32
	sized, inContext bool
	// pruned is set while most of it is left out of requests.
	pruned bool
}

// A stack is pieces in the order in which a request sends them.
//
// Charging each piece for each request would take entries × requests. Instead
// a charge to a prefix is noted once, on its last slot, and handed down as slots
// are popped.
type stack struct {
	slots []slot
	// sized is how many slots have a size; the rest are new since the last request.
	sized int
}

type slot struct {
	piece *piece
	end   float64 // of the piece within the stack, in the context's nominal tokens
	// What this slot and all below it owe, for each nominal token.
	dollars  Amounts
	tokens   float64
	requests int32
}

func (s *stack) push(p *piece) {
	p.inContext = true
	s.slots = append(s.slots, slot{piece: p})
}

func (s *stack) start(i int) float64 {
	if i == 0 {
		return 0
	}
	return s.slots[i-1].end
}

// size is the nominal size of the slots that have one.
func (s *stack) size() float64 { return s.start(s.sized) }

// fresh is the slots that have joined since the last request.
func (s *stack) fresh() []slot { return s.slots[s.sized:] }

// settle gives the fresh slots their places, now that their pieces have sizes.
func (s *stack) settle(scale float64) {
	for ; s.sized < len(s.slots); s.sized++ {
		top := &s.slots[s.sized]
		top.end = s.start(s.sized) + float64(top.piece.size)/scale
	}
}

// truncate pops slots down to n, and charges their pieces.
func (s *stack) truncate(n int, scale float64) {
	s.collect(n)
	for i := n; i < len(s.slots); i++ {
		p := s.slots[i].piece
		p.inContext = false
		if i < s.sized {
			p.size = float32((s.slots[i].end - s.start(i)) * scale)
		}
	}
	s.slots, s.sized = s.slots[:n], min(s.sized, n)
}

// collect charges the pieces from slot n up with what they owe.
func (s *stack) collect(n int) {
	for i := s.sized - 1; i >= n; i-- {
		top := &s.slots[i]
		p, size := top.piece, top.end-s.start(i)
		p.dollars.Add(top.dollars, size)
		p.tokens += float32(size * top.tokens)
		if size > 0 {
			p.requests += top.requests
		}
		if i > 0 {
			below := &s.slots[i-1]
			below.dollars.Add(top.dollars, 1)
			below.tokens, below.requests = below.tokens+top.tokens, below.requests+top.requests
		}
		top.dollars, top.tokens, top.requests = Amounts{}, 0, 0
	}
}

// send notes one request of the whole stack, at so many dollars a nominal token.
func (s *stack) send(in Lane, rate, scale float64) {
	if n := len(s.slots); n > 0 {
		top := &s.slots[n-1]
		top.dollars[in], top.tokens, top.requests = top.dollars[in]+rate, top.tokens+scale, top.requests+1
	}
}

// adjust changes the rate of the first length nominal tokens.
func (s *stack) adjust(in Lane, length, rate float64) {
	whole := sort.Search(len(s.slots), func(i int) bool { return s.slots[i].end > length })
	if whole > 0 {
		s.slots[whole-1].dollars[in] += rate
	}
	if whole < len(s.slots) && length > 0 {
		s.slots[whole].piece.dollars[in] += (length - s.start(whole)) * rate
	}
}
