package cache

import (
	"cmp"
	"slices"
	"strings"

	"piscope/analyze"
	"piscope/analyze/work"
	"piscope/internal/record"
)

const (
	// leastCached is a prompt that is large enough for every model to cache.
	leastCached = 4096
	// leastChances is how many requests of a session must pass up the cache to show that it is off.
	leastChances = 3
)

// Unused is a model with a listed price for cache reads, in the sessions where it never
// used the cache. Pi's rule sees no miss there, so it is no part of Lost.
type Unused struct {
	Model string `json:"model"`
	// Requests soon followed one that began in the same way, and Tokens is what they repeated.
	Requests int64 `json:"requests"`
	Tokens   int64 `json:"repeatedTokens"`
	// Saving is an estimate of what a cache would have saved, net of the price of its writes.
	Saving analyze.Dollars `json:"estimatedSaving"`
	First  record.Position `json:"first"`
	Step   string          `json:"step"`
}

// noteUncached books what a cache would have changed for a reply that had none.
func (m *modelUse) noteUncached(e *work.Step, before, now *request) {
	list := m.ListPrices
	if list == nil || list.CacheRead <= 0 || now.tokens < leastCached || !e.Counted() {
		return
	}
	paid, listed := paidRates(e).Input, listRates(list, now.tokens)
	if paid == 0 || listed.CacheRead >= listed.Input {
		return
	}
	var repeated int64
	sameStart := before.model == now.model && before.prompt == now.prompt && before.thinking == now.thinking &&
		before.index == e.Past.Request.Index && !e.Past.Edited && before.tokens <= now.tokens
	if sameStart && before.tokens >= leastCached && before.time != 0 && now.time-before.time <= shortCacheLife {
		repeated = before.tokens
		if m.unused.Requests++; m.unused.Requests == 1 {
			m.unused.First = e.Position()
		}
	}
	saved := float64(repeated)*(listed.Input-listed.CacheRead) - float64(now.tokens-repeated)*max(0, listed.CacheWrite-listed.Input)
	m.unused.Tokens += repeated
	m.unused.Saving += analyze.Dollars(saved * paid / listed.Input)
}

// withUnused adds the current session's unused caches to a list, and sorts it by falling saving.
func (c *Tracker) withUnused(list []Unused) []Unused {
	for model, m := range c.uses.All {
		if m.caches() || m.unused.Requests < leastChances || m.unused.Saving <= 0 {
			continue
		}
		at := slices.IndexFunc(list, func(u Unused) bool { return u.Model == model })
		if at < 0 {
			at, list = len(list), append(list, Unused{Model: model, First: m.unused.First, Step: stepToCache(model)})
		}
		u := &list[at]
		u.Requests, u.Tokens, u.Saving = u.Requests+m.unused.Requests, u.Tokens+m.unused.Tokens, u.Saving+m.unused.Saving
	}
	slices.SortStableFunc(list, func(a, b Unused) int { return cmp.Compare(b.Saving, a.Saving) })
	return list
}

// stepToCache follows from how Pi asks for a cache: Claude caches only what is marked, and others on their own.
func stepToCache(model string) string {
	claude := strings.Contains(strings.ToLower(model), "claude")
	switch {
	case claude && strings.HasPrefix(model, "amazon-bedrock/"):
		return "Set AWS_BEDROCK_FORCE_CACHE=1 in your shell, so that Pi sends cache points to a model that it does not recognise."
	case claude:
		return `Claude caches only what Pi marks. In models.json, give it "api": "anthropic-messages", or "openai-completions" with ` +
			`"compat": {"cacheControlFormat": "anthropic"}. If it has either, a proxy or an extension drops the marks: try without it.`
	}
	return "Try it without any proxy and with `pi --no-extensions`: either can change the start of each request. " +
		"If it still reads nothing, use a provider that caches it."
}
