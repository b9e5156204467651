package record

// Prices are a model's rates, in dollars per million tokens.
type Prices struct {
	Input, Output, CacheRead, CacheWrite float64
	// Tiers replace the rates above for large prompts. They are in no order.
	Tiers []Tier
}

// A Tier is the rates of a whole request whose prompt is over Above tokens.
type Tier struct {
	Above      float64 `json:"inputTokensAbove"`
	Input      float64 `json:"input"`
	Output     float64 `json:"output"`
	CacheRead  float64 `json:"cacheRead"`
	CacheWrite float64 `json:"cacheWrite"`
}

// Free reports whether every base rate is 0, as a subscription lists its models.
func (p *Prices) Free() bool { return max(p.Input, p.Output, p.CacheRead, p.CacheWrite) == 0 }

// Cost prices one request as Pi does: at the highest tier that its prompt passes,
// with one-hour writes at twice that tier's input rate.
func (p *Prices) Cost(u *Usage) Cost {
	rates := Tier{Above: -1, Input: p.Input, Output: p.Output, CacheRead: p.CacheRead, CacheWrite: p.CacheWrite}
	prompt := float64(u.Prompt())
	for i := range p.Tiers {
		if t := &p.Tiers[i]; prompt > t.Above && t.Above > rates.Above {
			rates = *t
		}
	}
	const million = 1e6
	long := min(u.CacheWrite1h, u.CacheWrite)
	c := Cost{
		Input:      rates.Input * float64(u.Input) / million,
		Output:     rates.Output * float64(u.Output) / million,
		CacheRead:  rates.CacheRead * float64(u.CacheRead) / million,
		CacheWrite: (rates.CacheWrite*float64(u.CacheWrite-long) + 2*rates.Input*float64(long)) / million,
	}
	c.Total = c.Input + c.Output + c.CacheRead + c.CacheWrite
	return c
}
