package analyze

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"piscope/internal/record"
)

// Tokens counts each kind of token, and their sum.
type Tokens struct {
	Input      int64 `json:"input"`
	Output     int64 `json:"output"`
	CacheRead  int64 `json:"cacheRead"`
	CacheWrite int64 `json:"cacheWrite"`
	Total      int64 `json:"total"`
}

// Prompt is everything that was sent, cached or not.
func (t Tokens) Prompt() int64 { return t.Input + t.CacheRead + t.CacheWrite }

// Dollars is an amount of money.
type Dollars float64

// ShownDecimals hides the noise of summing floats, and is far below the price of one token.
const ShownDecimals = 9

// Rounded is the amount to so many decimals, and never −0.
func (d Dollars) Rounded(decimals int) float64 {
	unit := math.Pow10(decimals)
	return math.Round(float64(d)*unit)/unit + 0
}

// MarshalJSON rounds to ShownDecimals.
func (d Dollars) MarshalJSON() ([]byte, error) {
	return strconv.AppendFloat(nil, d.Rounded(ShownDecimals), 'f', -1, 64), nil
}

// Spend is tokens and what they cost. Cost leaves out the unpriced tokens.
type Spend struct {
	Tokens   Tokens  `json:"tokens"`
	Cost     Dollars `json:"cost"`
	Unpriced int64   `json:"unpricedTokens"`
}

// Add adds one charge, as unpriced if it has no usable cost.
func (s *Spend) Add(u *record.Usage) {
	s.Tokens.Input += u.Input
	s.Tokens.Output += u.Output
	s.Tokens.CacheRead += u.CacheRead
	s.Tokens.CacheWrite += u.CacheWrite
	s.Tokens.Total += u.Tokens()
	s.Cost += Dollars(u.Dollars())
	if !u.Priced() {
		s.Unpriced += u.Tokens()
	}
}

// KnownCost is nil when there are tokens and none has a price: that is unknown, not free.
func (s Spend) KnownCost() *Dollars {
	if s.Cost == 0 && s.Unpriced > 0 {
		return nil
	}
	return &s.Cost
}

// Empty reports whether nothing was spent.
func (s Spend) Empty() bool { return s.Tokens.Total == 0 && s.Cost == 0 }

// CostlierFirst orders by cost, then by tokens.
func CostlierFirst(a, b Spend) int {
	return cmp.Or(cmp.Compare(b.Cost, a.Cost), cmp.Compare(b.Tokens.Total, a.Tokens.Total))
}

// A KeyedSpend is the spend of one model, source or other group.
type KeyedSpend struct {
	Key      string `json:"key"`
	Requests int64  `json:"requests"`
	Spend
	Estimate Estimate `json:"estimate"`
}

// SpendBy groups spend under a key.
type SpendBy struct{ Table[string, KeyedSpend] }

// AddRequest counts one request under key.
func (s *SpendBy) AddRequest(key string, c *record.Charge) {
	row := s.At(key)
	row.Key = key
	row.Requests++
	row.Add(&c.Usage)
	row.Estimate.Add(c)
}

// CostliestFirst lists the groups by cost, then tokens, then key.
func (s *SpendBy) CostliestFirst() []KeyedSpend {
	rows := s.Values()
	slices.SortFunc(rows, func(a, b KeyedSpend) int { return cmp.Or(CostlierFirst(a.Spend, b.Spend), cmp.Compare(a.Key, b.Key)) })
	return rows
}

// A Rate is a fraction with both of its sides.
type Rate struct {
	Rate  *float64 `json:"rate"` // nil when Of is 0
	Count int64    `json:"count"`
	Of    int64    `json:"of"`
}

// RateOf is count out of a denominator that may be 0.
func RateOf(count, of int64) Rate {
	r := Rate{Count: count, Of: of}
	if of > 0 {
		r.Rate = new(float64(count) / float64(of))
	}
	return r
}

// Merge adds o to s.
func (s *Spend) Merge(o *Spend) {
	t, u := s.Tokens, o.Tokens
	s.Tokens = Tokens{t.Input + u.Input, t.Output + u.Output, t.CacheRead + u.CacheRead, t.CacheWrite + u.CacheWrite, t.Total + u.Total}
	s.Cost += o.Cost
	s.Unpriced += o.Unpriced
}

// CacheShares are fractions of all prompt tokens. They are not a hit ratio:
// providers do not say what could have been cached.
type CacheShares struct {
	Read  Rate `json:"readShare"`
	Write Rate `json:"writeShare"`
}

// CacheSharesOf divides t's cache reads and writes by its prompt tokens.
func CacheSharesOf(t Tokens) CacheShares {
	return CacheShares{RateOf(t.CacheRead, t.Prompt()), RateOf(t.CacheWrite, t.Prompt())}
}

// An Estimate is the unpriced tokens that have a list price, and that price. It
// is never part of a cost.
type Estimate struct {
	Cost   Dollars `json:"cost"`
	Tokens int64   `json:"tokens"`
}

// Add adds one charge, if it has an estimate.
func (s *Estimate) Add(c *record.Charge) {
	if c.Estimate.Total > 0 {
		s.Cost += Dollars(c.Estimate.Total)
		s.Tokens += c.Usage.Tokens()
	}
}

// A Ledger explains a total: it is Recorded − Copies + Delegated.
type Ledger struct {
	// Recorded is the sum of Pi's own figure for each file.
	Recorded Spend `json:"recorded"`
	// Copies is what Recorded holds more than once.
	Copies Spend `json:"copies"`
	// Delegated is what Pi's figure leaves out.
	Delegated Spend `json:"delegated"`
}

// RequestCounts counts requests, and apart from them the attempts that failed with no tokens.
type RequestCounts struct {
	Requests       int64 `json:"requests"`
	FailedRequests int64 `json:"failedRequests"`
}

// A Total is spend with each request counted once, and how it was reached.
type Total struct {
	Spend
	RequestCounts
	Estimate Estimate `json:"estimate"`
	Ledger   Ledger   `json:"ledger"`
	// Uncounted is usage seen in a place that no rule covers. It is in no total.
	Uncounted Spend `json:"uncounted"`
	// FirstUncounted is the first entry with any.
	FirstUncounted record.Position `json:"-"`
}
