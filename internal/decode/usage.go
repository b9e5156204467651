package decode

import (
	"math"

	"piscope/internal/record"
)

// More tokens than this are damage, not spend, and would overflow a sum.
const maxTokens = 1e12

// The keys of usage and of its cost, in Pi's order.
var (
	usageKeys = []string{`"input":`, `"output":`, `"cacheRead":`, `"cacheWrite":`, `"totalTokens":`, `"cost":`, `"cacheWrite1h":`, `"cttl":`}
	costKeys  = []string{`"input":`, `"output":`, `"cacheRead":`, `"cacheWrite":`, `"total":`}
)

// usage reads a usage object. A figure that cannot be right is left out, and
// sets badUsage.
func (d *Decoder) usage() (u record.Usage, present bool) {
	const cost, longWrites, ompLongWrites = 5, 6, 7 // places in usageKeys
	present = d.peek() == '{'
	counts := [...]*int64{&u.Input, &u.Output, &u.CacheRead, &u.CacheWrite, &u.Reported, longWrites: &u.CacheWrite1h}
	for at, more := -1, d.object(); more; more = d.member() {
		switch at = d.keyAmong(usageKeys, at+1); at {
		case -1:
			d.skip()
		case cost:
			u.Cost = d.cost()
		case ompLongWrites:
			d.only("ephemeral1h", func() { u.CacheWrite1h = d.tokens() })
		default:
			*counts[at] = d.tokens()
		}
	}
	return u, present
}

// cost reads Pi's cost object, or the plain total that some extensions write.
func (d *Decoder) cost() (c record.Cost) {
	if d.peek() != '{' {
		return record.Cost{Total: d.dollars()}
	}
	parts := [...]*float64{&c.Input, &c.Output, &c.CacheRead, &c.CacheWrite, &c.Total}
	for at, more := -1, d.object(); more; more = d.member() {
		if at = d.keyAmong(costKeys, at+1); at >= 0 {
			*parts[at] = d.dollars()
		} else {
			d.skip()
		}
	}
	return c
}

func (d *Decoder) tokens() int64 { return int64(math.Round(d.figure(0, maxTokens))) }

func (d *Decoder) dollars() float64 {
	n := d.figure(-record.MaxDollars, record.MaxDollars)
	if !record.Plausible(n) {
		d.badUsage = true
		return 0
	}
	return n
}

// figure reads a number within bounds. Null is how JavaScript writes a figure
// that it does not have, so it is absent rather than wrong.
func (d *Decoder) figure(least, most float64) float64 {
	null := d.peek() == 'n'
	n, ok := d.number()
	if ok && n >= least && n <= most {
		return n
	}
	d.badUsage = d.badUsage || !null
	return 0
}
