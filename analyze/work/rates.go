package work

import "piscope/internal/record"

// Rates are what a request paid for one token of each kind, in dollars. One is 0
// where the request had no such tokens, or its record has no cost for them.
type Rates struct {
	Input, Output, CacheRead, CacheWrite float64
	// Uncached is the mean over input and cache writes: the rate of what was not read.
	Uncached float64
}

// RatesOf divides a cost among the tokens that it was for. Give it a request's own
// recorded cost where it has one: that holds its service tier and the prices of its day.
func RatesOf(u *record.Usage, c *record.Cost) Rates {
	return Rates{
		Input: per(c.Input, u.Input), Output: per(c.Output, u.Output), CacheRead: per(c.CacheRead, u.CacheRead),
		CacheWrite: per(c.CacheWrite, u.CacheWrite), Uncached: per(c.Input+c.CacheWrite, u.Input+u.CacheWrite),
	}
}

func per(dollars float64, tokens int64) float64 {
	if dollars <= 0 || tokens <= 0 {
		return 0
	}
	return dollars / float64(tokens)
}

// Rates are those of the entry's recorded cost.
func (e *Step) Rates() Rates { return RatesOf(&e.Usage, &e.Usage.Cost) }

// Apportion shares a total among the kinds of token that u has, in proportion to the parts
// of like, which need not add up to it. It reports false if like has no part for any.
func Apportion(total float64, u *record.Usage, like record.Cost) (record.Cost, bool) {
	part := func(dollars float64, tokens int64) float64 { return per(dollars, min(tokens, 1)) }
	input, output := part(like.Input, u.Input), part(like.Output, u.Output)
	read, write := part(like.CacheRead, u.CacheRead), part(like.CacheWrite, u.CacheWrite)
	sum := input + output + read + write
	if sum == 0 {
		return record.Cost{}, false
	}
	scale := total / sum
	return record.Cost{Input: input * scale, Output: output * scale, CacheRead: read * scale, CacheWrite: write * scale, Total: total}, true
}
