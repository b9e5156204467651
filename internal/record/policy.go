package record

import (
	"cmp"
	"time"
)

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
}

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
