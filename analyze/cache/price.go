package cache

import (
	"piscope/analyze"
	"piscope/analyze/work"
	"piscope/internal/record"
)

// price is what the missed tokens cost beyond reading them from the cache, by Pi's rule.
func (c *Tracker) price(e *work.Step, missed int64) (*analyze.Dollars, CostBasis) {
	paid := e.Rates().Uncached
	if paid == 0 {
		return nil, CostUnpriced
	}
	read, basis := c.readRate(e)
	return excess(missed, paid, read), basis
}

func excess(tokens int64, paid, read float64) *analyze.Dollars {
	return new(analyze.Dollars(float64(tokens) * max(0, paid-read)))
}

func (c *Tracker) readRate(e *work.Step) (float64, CostBasis) {
	if e.Usage.CacheRead > 0 {
		return e.Rates().CacheRead, CostFromReply
	}
	// A router is listed with no price, or with a negative one.
	if p := c.use(e).Prices; p != nil && p.Input > 0 {
		return p.CacheRead / 1e6, CostFromCatalog
	}
	if charged, ok := c.charged[e.BilledModel]; ok {
		return charged, CostFromEarlierReply
	}
	return 0, CostAtMost
}

// loss is price at the rates that the request itself paid. Where it read nothing, a read
// costs the same share of its input as in the session's earlier replies, or else in the list.
func (c *Tracker) loss(e *work.Step, lost int64, basis CostBasis) *analyze.Dollars {
	if basis == CostUnpriced {
		return nil
	}
	m, paid := c.use(e), paidRates(e)
	if e.Usage.CacheRead > 0 {
		return excess(lost, paid.Uncached, paid.CacheRead)
	}
	like := m.paid
	if basis == CostFromCatalog && (like.Input == 0 || paid.Input == 0) {
		like = listRates(m.Prices, e.Usage.Prompt())
	}
	read, _ := c.readRate(e)
	switch {
	case like.Input > 0 && paid.Input > 0:
		read = like.CacheRead * paid.Input / like.Input
	case basis == CostFromCatalog:
		if listed := m.Prices.Cost(&e.Usage); listed.CacheWrite > 0 {
			read = like.CacheRead * paid.CacheWrite / work.RatesOf(&e.Usage, &listed).CacheWrite
		}
	}
	return excess(lost, paid.Uncached, read)
}

// paidRates are the reply's rates in proportion to its total, which may be a bill that its parts only estimate.
func paidRates(e *work.Step) work.Rates {
	u := &e.Usage
	if cost, split := work.Apportion(u.Cost.Total, u, u.Cost); split && u.Priced() {
		return work.RatesOf(u, &cost)
	}
	return e.Rates()
}

// listRates are those of the tier that a prompt of so many tokens falls in.
func listRates(p *record.Prices, tokens int64) work.Rates {
	u := record.Usage{Input: max(tokens-2, 1), CacheRead: 1, CacheWrite: 1}
	return work.RatesOf(&u, new(p.Cost(&u)))
}

// estimate is price at list prices. It is nil unless the reply has no price and its model has one.
func (c *Tracker) estimate(e *work.Step, missed int64) *analyze.Dollars {
	if len(e.Charges) == 0 || e.Charges[0].Estimate.Total == 0 {
		return nil
	}
	own, u := &e.Charges[0], &e.Usage // a reply's own charge comes first
	info := c.models.Lookup(own.Model)
	prices := info.EstimatePrices()
	if prices == nil {
		return nil
	}
	return excess(missed, work.RatesOf(u, &own.Estimate).Uncached, listRates(prices, u.Prompt()).CacheRead)
}
