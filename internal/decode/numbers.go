package decode

import (
	"strconv"
	"unsafe"
)

// number reads a number. One too large for a float64 is infinite.
func (s *scanner) number() (value float64, ok bool) {
	c := s.peek()
	if c != '-' && !isDigit(c) {
		s.skip()
		return 0, false
	}
	if value, size := shortDecimal(s.b[s.i:]); size > 0 {
		s.i += size
		return value, true
	}
	digits, _ := s.numeral()
	if s.bad {
		return 0, false
	}
	return parseFloat(digits), true
}

var powersOfTen = [...]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15}

// shortDecimal reads a number with no sign or exponent and up to 15 digits, and
// gives size 0 for any other. Both sides of its division are exact in a
// float64, so the result is the one that strconv gives.
func shortDecimal(b []byte) (value float64, size int) {
	var n int64
	for ; size < len(b) && isDigit(b[size]); size++ {
		n = n*10 + int64(b[size]-'0')
	}
	if size == 0 || size > 1 && b[0] == '0' {
		return 0, 0
	}
	places := 0
	if size+1 < len(b) && b[size] == '.' && isDigit(b[size+1]) {
		for size++; size < len(b) && isDigit(b[size]); size, places = size+1, places+1 {
			n = n*10 + int64(b[size]-'0')
		}
	}
	goesOn := size < len(b) && (b[size]|0x20 == 'e' || b[size] == '.')
	if size > 15 || goesOn {
		return 0, 0
	}
	if places == 0 {
		return float64(n), size
	}
	return float64(n) / powersOfTen[places], size
}

// numeral reads a number's text; whole means no fraction and no exponent.
func (s *scanner) numeral() (digits []byte, whole bool) {
	start := s.i
	s.accept('-', '-')
	if !s.accept('0', '0') {
		s.digits()
	}
	integerEnd := s.i
	if s.accept('.', '.') {
		s.digits()
	}
	if s.accept('e', 'E') {
		s.accept('+', '-')
		s.digits()
	}
	return s.b[start:s.i], s.i == integerEnd
}

func (s *scanner) accept(a, b byte) bool {
	if s.i < len(s.b) && (s.b[s.i] == a || s.b[s.i] == b) {
		s.i++
		return true
	}
	return false
}

func (s *scanner) digits() {
	i := s.i
	for i < len(s.b) && isDigit(s.b[i]) {
		i++
	}
	if i == s.i {
		s.fail()
		return
	}
	s.i = i
}

func isDigit(c byte) bool { return c-'0' <= 9 }

func parseFloat(digits []byte) float64 {
	// The only error left is a range error, which comes with ±Inf.
	f, _ := strconv.ParseFloat(unsafe.String(&digits[0], len(digits)), 64)
	return f
}
