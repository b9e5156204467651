package record

import (
	"cmp"
	"strings"
	"time"
)

// ModelID is a provider/model key without its provider. The id may hold slashes too.
func ModelID(key string) string {
	_, id, _ := strings.Cut(key, "/")
	return id
}

// ProviderOf is the provider of a provider/model key.
func ProviderOf(key string) string {
	provider, _, _ := strings.Cut(key, "/")
	return provider
}

// ModelInfo is what is known of a model from outside the session file.
type ModelInfo struct {
	// Window is the context window in tokens; 0 if unknown.
	Window int64
	// WindowSource is one of the Source constants; empty if Window is unknown.
	WindowSource string
	// ListedWindow is the window before any override in models.json; 0 for a model that the user defines.
	ListedWindow int64
	// Prices is nil if unknown.
	Prices *Prices
	// ListPrices are the rates to estimate and replay with: Prices, or the maker's
	// for a model that its provider lists at 0. It is nil if there are none.
	ListPrices *Prices
	// MakersPrices is set for a model that nothing defines, as behind a proxy, if a maker has
	// one of its id. What the proxy charges is unknown, so they serve only for an estimate.
	MakersPrices *Prices
	Caching      Caching
}

// EstimatePrices are the rates for tokens with no recorded price, or nil.
func (m *ModelInfo) EstimatePrices() *Prices {
	if m.ListPrices != nil {
		return m.ListPrices
	}
	return m.MakersPrices
}

// WindowChosen reports whether the user set a window other than the listed one.
func (m *ModelInfo) WindowChosen() bool {
	return m.WindowSource == SourceModelsFile && m.Window != m.ListedWindow
}

// Where a model's window can come from.
const (
	SourceModelsFile  = "models.json"
	SourceModelsStore = "models store"
	SourceCatalog     = "catalog"
)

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

// Caching is how a model's prompt cache behaves under Pi.
type Caching struct {
	// Life is how long an entry lasts by default; 0 if unknown.
	Life time.Duration
	// LongLife is the same under PI_CACHE_RETENTION=long; 0 where that does nothing.
	LongLife time.Duration
	// LongWrites is whether long writes cost twice the input rate. Pi records them
	// as cacheWrite1h, except over openai-completions, as at OpenRouter.
	LongWrites bool
	// Warms is whether Pi can refresh the cache, and WarmsThinking whether it
	// also does with thinking on.
	Warms, WarmsThinking bool
	// Smallest is the tokens below which a prompt is not cached; 0 where it is the usual 1,024.
	Smallest int64
	Keeps    Keeps
}

// Keeps is the changes that a model's cache outlasts.
type Keeps struct {
	Prompt bool
	// Thinking is a change between two levels other than off.
	Thinking bool
	// Tools is any change of tools, and AddedTools one that only adds some.
	Tools, AddedTools bool
}

// SmallestPrompt is the tokens of the smallest prompt that is cached.
func (c *Caching) SmallestPrompt() int64 { return cmp.Or(c.Smallest, 1024) }

// Lifetime is how long an entry lasts, taking the usual figure where none is known.
func (c *Caching) Lifetime(long bool) time.Duration {
	if long {
		return cmp.Or(c.LongLife, time.Hour)
	}
	return cmp.Or(c.Life, 5*time.Minute)
}

// Warming is a value of Pi's setting cacheWarming.
type Warming string

// When Pi refreshes the cache: never, during a run, or also between prompts.
const (
	WarmOff       Warming = "off"
	WarmStreaming Warming = "streaming"
	WarmIdle      Warming = "idle"
)

// A Policy is Pi's settings for one model in one workspace.
type Policy struct {
	// Reserve is the tokens that Pi keeps free, and KeepRecent those that a compaction keeps.
	Reserve, KeepRecent int64
	AutoCompact         bool
	Warming             Warming
}
