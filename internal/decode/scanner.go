package decode

import (
	"slices"

	"piscope/internal/record"
)

// MaxDepth is the deepest nesting accepted, the same as encoding/json's.
const MaxDepth = 10000

// A scanner walks one JSON value once and validates all of it, including the
// parts that its caller skips. Each reader consumes exactly one value, and
// gives the zero result if that value is of another type.
//
// After an error the scanner sits at the end of its input, so loops end by
// themselves and only the final call to done needs checking.
type scanner struct {
	b       []byte
	i       int
	depth   int
	bad     bool
	tooDeep bool

	// surplus counts the bytes so far that JavaScript's compact UTF-16 form
	// would not have. Numbers add to it only while measuring.
	surplus   int
	measuring bool
	spaces    int // bytes of white space so far
	// These are set once a skipped value has had a member that may hold usage, or name an agent.
	skippedUsage, skippedAgent bool
}

func (s *scanner) reset(b []byte) { *s = scanner{b: b} }

func (s *scanner) fail() {
	s.bad = true
	s.i = len(s.b)
}

// done reports whether the input was exactly one valid value.
func (s *scanner) done() bool {
	s.peek()
	return !s.bad && s.i == len(s.b)
}

// valid reads the whole input, and reports the same.
func (s *scanner) valid() bool {
	s.skip()
	return s.done()
}

// peek moves past white space and returns the next byte, or 0 at the end.
func (s *scanner) peek() byte {
	if uint(s.i) < uint(len(s.b)) && s.b[s.i] > ' ' {
		return s.b[s.i]
	}
	return s.peekPastSpace()
}

func (s *scanner) peekPastSpace() byte {
	for ; s.i < len(s.b); s.i++ {
		if c := s.b[s.i]; !isSpace(c) {
			return c
		}
		s.surplus++
		s.spaces++
	}
	return 0
}

func isSpace(c byte) bool { return c == ' ' || c == '\n' || c == '\r' || c == '\t' }

// object enters an object and reports whether it has a first member:
//
//	for more := s.object(); more; more = s.member() {
//		switch string(s.key()) { ... }
//	}
func (s *scanner) object() bool { return s.enter('{', '}') }
func (s *scanner) member() bool { return s.advance('}') }

// opens and next take keys as Pi orders and spells them, at the cost of one comparison.
// What they do not find is left to the loop over members, so they never change a result:
//
//	opened := s.opens(`{"a":`)
//	if opened { ...; if s.next(`,"b":`) { ... } }
//	for more := s.rest(opened); more; more = s.member() { ... }
func (s *scanner) opens(start string) bool {
	if s.depth == MaxDepth || !s.next(start) {
		return false
	}
	s.depth++
	return true
}

func (s *scanner) next(text string) bool {
	if rest := s.b[s.i:]; len(rest) < len(text) || string(rest[:len(text)]) != text {
		return false
	}
	s.i += len(text)
	return true
}

// rest reports whether an object has a member left to read, entering it unless opens has.
func (s *scanner) rest(opened bool) bool {
	if opened {
		return s.member()
	}
	return s.object()
}

// array and element do the same for an array.
func (s *scanner) array() bool   { return s.enter('[', ']') }
func (s *scanner) element() bool { return s.advance(']') }

func (s *scanner) enter(opener, closer byte) bool {
	if s.peek() != opener {
		s.skip()
		return false
	}
	if s.depth == MaxDepth {
		s.tooDeep = true
		s.fail()
		return false
	}
	s.i++
	if s.peek() == closer {
		s.i++
		return false
	}
	s.depth++
	return true
}

func (s *scanner) advance(closer byte) bool {
	switch s.peek() {
	case ',':
		s.i++
		return true
	case closer:
		s.i++
		s.depth--
	default:
		s.fail()
	}
	return false
}

// key reads a member's name and the colon after it.
func (s *scanner) key() []byte {
	if len(s.b)-s.i >= 19 && s.b[s.i] == '"' { // room for a quote, two words and a colon
		b := (*[18]byte)(s.b[s.i+1:])
		if n := plainPrefix((*[16]byte)(b[:])); b[n] == '"' && b[n+1] == ':' {
			s.i += n + 3
			return b[:n]
		}
	}
	if s.peek() != '"' {
		s.fail()
		return nil
	}
	name := s.bytes()
	if s.peek() != ':' {
		s.fail()
		return nil
	}
	s.i++
	return name
}

// keyAmong is key for names written as `"name":`. It gives the index of the one that it read, or -1, and tries the likeliest first.
func (s *scanner) keyAmong(keys []string, likeliest int) int {
	if likeliest < len(keys) && s.next(keys[likeliest]) {
		return likeliest
	}
	name := s.key()
	return slices.IndexFunc(keys, func(key string) bool { return key[1:len(key)-2] == string(name) })
}

// only reads an object, and has read take the value of one key.
func (s *scanner) only(key string, read func()) {
	for more := s.object(); more; more = s.member() {
		if string(s.key()) == key {
			read()
		} else {
			s.skip()
		}
	}
}

func (s *scanner) skip() {
	switch s.peek() {
	case '"':
		s.quoted()
	case '{':
		for more := s.object(); more; more = s.member() {
			key := s.key()
			s.skippedUsage = s.skippedUsage || namesUsage(key)
			s.skippedAgent = s.skippedAgent || namesAgent(key)
			s.skip()
		}
	case '[':
		for more := s.array(); more; more = s.element() {
			s.skip()
		}
	case 't':
		s.literal("true")
	case 'f':
		s.literal("false")
	case 'n':
		s.literal("null")
	default:
		digits, whole := s.numeral()
		// JavaScript respells a whole number only if it is -0 or very long.
		if s.measuring && !s.bad && (!whole || len(digits) > 15 || digits[0] == '-') {
			s.surplus += len(digits) - len(record.JSNumber(parseFloat(digits)))
		}
	}
}

func (s *scanner) literal(word string) {
	if !s.next(word) {
		s.fail()
	}
}

func (s *scanner) bool() bool {
	yes := s.peek() == 't'
	s.skip()
	return yes
}

// raw reads any value and returns it as written.
func (s *scanner) raw() []byte {
	s.peek()
	start := s.i
	s.skip()
	return s.b[start:s.i]
}

// json reads any value and measures it as Pi would.
func (s *scanner) json() record.JSON { return s.measure(s.skip) }

// measure is json for a caller that reads the value itself.
func (s *scanner) measure(read func()) record.JSON {
	s.peek()
	start, before := s.i, s.surplus
	s.measuring = true
	read()
	s.measuring = false
	raw := s.b[start:s.i]
	return record.JSON{Raw: raw, Units: len(raw) - (s.surplus - before)}
}
