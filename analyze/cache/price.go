package cache

import (
	"piscope/analyze"
	"piscope/analyze/work"
	"piscope/internal/record"
)

// price is what the missed tokens cost beyond reading them from the cache.
func (c *Tracker) price(e *work.Step, missed int64) (*analyze.Dollars, CostBasis) {
	paid := e.Rates().Uncached
	if paid == 0 {
		return nil, CostUnpriced
	}
	read, basis := c.readRate(e)
	return new(analyze.Dollars(float64(missed) * max(0, paid-read))), basis
}

func (c *Tracker) readRate(e *work.Step) (float64, CostBasis) {
	if e.Usage.CacheRead > 0 {
		return e.Rates().CacheRead, CostFromReply
	}
	// A router is listed with no price, or with a negative one.
	if p := c.models.Lookup(e.Model).Prices; p != nil && p.Input > 0 {
		return p.CacheRead / 1e6, CostFromCatalog
	}
	if charged, ok := c.charged[e.BilledModel]; ok {
		return charged, CostFromEarlierReply
	}
	return 0, CostAtMost
}

// estimate is price at list prices. It is nil unless the reply has no price and its model has one.
func (c *Tracker) estimate(e *work.Step, missed int64) *analyze.Dollars {
	if len(e.Charges) == 0 || e.Charges[0].Estimate.Total == 0 {
		return nil
	}
	own, u := &e.Charges[0], &e.Usage // a reply's own charge comes first
	prices := c.models.Lookup(own.Model).ListPrices
	if prices == nil {
		return nil
	}
	paid := work.RatesOf(u, &own.Estimate).Uncached
	// The size of the whole prompt picks the tier.
	read := prices.Cost(&record.Usage{CacheRead: u.Prompt()}).CacheRead / float64(u.Prompt())
	return new(analyze.Dollars(float64(missed) * max(0, paid-read)))
}
