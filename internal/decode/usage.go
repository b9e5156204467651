package decode

import (
	"math"

	"piscope/internal/record"
)

// More tokens than this are damage, not spend, and would overflow a sum.
const maxTokens = 1e12

// usage reads a usage object. A figure that cannot be right is left out, and
// sets badUsage.
func (d *Decoder) usage() (u record.Usage, present bool) {
	present = d.peek() == '{'
	opened := d.opens(`{"input":`)
	if opened {
		u.Input = d.tokens()
		if d.next(`,"output":`) {
			u.Output = d.tokens()
		}
		if d.next(`,"cacheRead":`) {
			u.CacheRead = d.tokens()
		}
		if d.next(`,"cacheWrite":`) {
			u.CacheWrite = d.tokens()
		}
		if d.next(`,"totalTokens":`) {
			u.Reported = d.tokens()
		}
	}
	for more := d.rest(opened); more; more = d.member() {
		switch string(d.key()) {
		case "input":
			u.Input = d.tokens()
		case "output":
			u.Output = d.tokens()
		case "cacheRead":
			u.CacheRead = d.tokens()
		case "cacheWrite":
			u.CacheWrite = d.tokens()
		case "cacheWrite1h":
			u.CacheWrite1h = d.tokens()
		case "cttl":
			u.CacheWrite1h = d.ompLongWrites()
		case "totalTokens":
			u.Reported = d.tokens()
		case "cost":
			u.Cost = d.cost()
		default:
			d.skip()
		}
	}
	return u, present
}

// cost reads Pi's cost object, or the plain total that some extensions write.
func (d *Decoder) cost() (c record.Cost) {
	if d.peek() != '{' {
		return record.Cost{Total: d.dollars()}
	}
	opened := d.opens(`{"input":`)
	if opened {
		c.Input = d.dollars()
		if d.next(`,"output":`) {
			c.Output = d.dollars()
		}
		if d.next(`,"cacheRead":`) {
			c.CacheRead = d.dollars()
		}
		if d.next(`,"cacheWrite":`) {
			c.CacheWrite = d.dollars()
		}
		if d.next(`,"total":`) {
			c.Total = d.dollars()
		}
	}
	for more := d.rest(opened); more; more = d.member() {
		switch string(d.key()) {
		case "input":
			c.Input = d.dollars()
		case "output":
			c.Output = d.dollars()
		case "cacheRead":
			c.CacheRead = d.dollars()
		case "cacheWrite":
			c.CacheWrite = d.dollars()
		case "total":
			c.Total = d.dollars()
		default:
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
