package sessiontest

// Model names a model and gives its prices.
type Model struct {
	Provider, ID, API string
	Rates             Rates
}

// Rates are prices in dollars per million tokens.
type Rates struct{ Input, Output, CacheRead, CacheWrite float64 }

// Models from Pi's catalog, at the catalog's prices.
var (
	Sonnet = Model{"anthropic", "claude-sonnet-4-6", "anthropic-messages", Rates{3, 15, 0.3, 3.75}}
	Opus   = Model{"anthropic", "claude-opus-4-5", "anthropic-messages", Rates{5, 25, 0.5, 6.25}}
	Haiku  = Model{"anthropic", "claude-haiku-4-5", "anthropic-messages", Rates{1, 5, 0.1, 1.25}}
	Codex  = Model{"openai", "gpt-5.3-codex", "openai-responses", Rates{1.75, 14, 0.175, 0}}
)

// Usage is what one request consumed. The four counts do not overlap.
type Usage struct {
	Input       int  `json:"input"`
	Output      int  `json:"output"`
	CacheRead   int  `json:"cacheRead"`
	CacheWrite  int  `json:"cacheWrite"`
	TotalTokens *int `json:"totalTokens,omitempty"` // nil leaves the field out
	Cost        Cost `json:"cost"`
}

// Cost is in dollars.
type Cost struct {
	Input      float64 `json:"input"`
	Output     float64 `json:"output"`
	CacheRead  float64 `json:"cacheRead"`
	CacheWrite float64 `json:"cacheWrite"`
	Total      float64 `json:"total"`
}

// Price returns the usage of a request with these token counts at the model's rates.
func (m Model) Price(input, output, cacheRead, cacheWrite int) *Usage {
	dollars := func(tokens int, rate float64) float64 { return rate * float64(tokens) / 1e6 }
	c := Cost{
		Input:      dollars(input, m.Rates.Input),
		Output:     dollars(output, m.Rates.Output),
		CacheRead:  dollars(cacheRead, m.Rates.CacheRead),
		CacheWrite: dollars(cacheWrite, m.Rates.CacheWrite),
	}
	c.Total = c.Input + c.Output + c.CacheRead + c.CacheWrite
	return &Usage{input, output, cacheRead, cacheWrite, new(input + output + cacheRead + cacheWrite), c}
}

// Sum adds usages field by field.
func Sum(usages ...*Usage) *Usage {
	var t Usage
	for _, u := range usages {
		t.Input += u.Input
		t.Output += u.Output
		t.CacheRead += u.CacheRead
		t.CacheWrite += u.CacheWrite
		t.Cost.Input += u.Cost.Input
		t.Cost.Output += u.Cost.Output
		t.Cost.CacheRead += u.Cost.CacheRead
		t.Cost.CacheWrite += u.Cost.CacheWrite
		t.Cost.Total += u.Cost.Total
	}
	t.TotalTokens = new(t.Input + t.Output + t.CacheRead + t.CacheWrite)
	return &t
}

// Spent returns the sum of the usage of the replies written to this session,
// leaving out those that a fork inherited.
func (s *Session) Spent() *Usage { return Sum(s.billed...) }
