package limits

import (
	"regexp"
	"strings"
	"time"
)

// Kind is what a provider refused a request for.
type Kind string

// The kinds of limit.
const (
	Plan   Kind = "plan"   // an allowance, which comes back with time
	Credit Kind = "credit" // money
	Rate   Kind = "rate"   // a throttle
)

// A Refusal is what a provider's error message says about a limit.
type Refusal struct {
	Kind Kind
	// Vague is set when the provider words a throttle in the same way. See KindAfter.
	Vague bool
	// ResetsAt is zero unless the message tells an instant.
	ResetsAt time.Time
	// ResetWords is a date or time of reset that cannot be placed, as for want of a zone.
	ResetWords string
	// Span is the length of the limit's window, or 0 if the message names none. A month is 30 days.
	Span time.Duration
	// Sentence is the message without its status and JSON wrapping. It is neither masked nor cut.
	Sentence string
}

// longestThrottle is the longest wait that is put down to a throttle rather than to an allowance.
const longestThrottle = 5 * time.Minute

// KindAfter is the kind of a refusal after which the provider was seen to answer within wait.
func (r Refusal) KindAfter(wait time.Duration) Kind {
	if r.Vague && wait <= longestThrottle {
		return Rate
	}
	return r.Kind
}

// ReadRefusal reads the error message of a request to provider that failed at the given time, which is zero
// if unknown. It returns false for an error that is no limit, such as an overload, an overflow or a bad key.
func ReadRefusal(provider, message string, at time.Time) (Refusal, bool) {
	r, text := Refusal{Sentence: message}, strings.ToLower(message)
	has := func(pattern string) bool { return regexp.MustCompile(pattern).MatchString(text) }
	switch {
	case has(`credit|billing|insufficient.quota|spend limit|extra usage`):
		r.Kind = Credit
	case has(`usage.limit|allowance|quota`):
		r.Kind, r.Vague = Plan, provider == "openai-codex" && !has(`try again`)
	case has(`rate.?limit|too many requests|^429\b`):
		r.Kind = Rate
	}
	if m := regexp.MustCompile(`in ~(\d+) min`).FindStringSubmatch(text); m != nil && !at.IsZero() {
		wait, _ := time.ParseDuration(m[1] + "m")
		r.ResetsAt = at.Add(wait)
	}
	if has(`5.hour`) {
		r.Span = 5 * time.Hour
	}
	return r, r.Kind != ""
}
