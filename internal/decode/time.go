package decode

import (
	"strings"
	"time"
)

// maxTime is the end of the year 9999. Nothing later can be written as a date.
const maxTime = 253402300799999

// time reads an ISO date-time or a count of milliseconds; anything else is 0.
func (s *scanner) time() int64 {
	if s.peek() == '"' {
		return parseTime(s.bytes())
	}
	if ms, ok := s.number(); ok && ms > 0 && ms <= maxTime {
		return int64(ms)
	}
	return 0
}

func parseTime(b []byte) int64 {
	var t time.Time
	if t.UnmarshalText(b) == nil { // the one RFC 3339 parser that does not allocate
		return max(t.UnixMilli(), 0)
	}
	// Other tools write a space for the T, or an offset with no colon. A time
	// with no offset at all stays unknown, since its zone would be a guess.
	for _, offset := range []string{"Z07:00", "Z0700", "Z07"} {
		if t, err := time.Parse("2006-01-02T15:04:05"+offset, strings.Replace(string(b), " ", "T", 1)); err == nil {
			return max(t.UnixMilli(), 0)
		}
	}
	return 0
}
