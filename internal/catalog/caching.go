package catalog

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"piscope/internal/record"
)

// A CacheSpec is what Pi's definition of a model says about its prompt cache,
// under Pi's own keys. A zero field is unset.
type CacheSpec struct {
	API         string    `json:"api,omitzero"`
	PromptCache Lifetimes `json:"promptCache,omitzero"`
	Compat      Compat    `json:"compat,omitzero"`
}

// Lifetimes are those of a cache entry under each retention, in seconds.
type Lifetimes struct {
	Short float64 `json:"short,omitzero"`
	Long  float64 `json:"long,omitzero"`
}

// Compat is those of Pi's compatibility flags that bear on the cache.
type Compat struct {
	LongRetention    *bool  `json:"supportsLongCacheRetention,omitzero"`
	ExplicitMode     *bool  `json:"supportsExplicitPromptCacheMode,omitzero"`
	AdaptiveThinking *bool  `json:"forceAdaptiveThinking,omitzero"`
	ControlFormat    string `json:"cacheControlFormat,omitzero"`
	// The changes that Pi can send within the conversation, which leaves its start cached.
	MidPrompt       *bool `json:"supportsMidConvoSystemMessages,omitzero"`
	MidThinking     *bool `json:"supportsMidConvoEffort,omitzero"`
	MidTools        *bool `json:"supportsMidConvoToolChanges,omitzero"`
	MidAdditions    *bool `json:"supportsMidConvoToolAdditions,omitzero"`
	AdditionalTools *bool `json:"supportsAdditionalTools,omitzero"`
	ToolSearch      *bool `json:"supportsToolSearch,omitzero"`
}

// Pi's names of the APIs whose requests depend on the retention.
const (
	anthropicAPI   = "anthropic-messages"
	bedrockAPI     = "bedrock-converse-stream"
	responsesAPI   = "openai-responses"
	completionsAPI = "openai-completions"
	gatewayAPI     = "pi-messages"
)

// Over is base with the fields that c sets.
func (c CacheSpec) Over(base CacheSpec) CacheSpec {
	return CacheSpec{
		API:         cmp.Or(c.API, base.API),
		PromptCache: Lifetimes{cmp.Or(c.PromptCache.Short, base.PromptCache.Short), cmp.Or(c.PromptCache.Long, base.PromptCache.Long)},
		Compat: Compat{
			LongRetention:    cmp.Or(c.Compat.LongRetention, base.Compat.LongRetention),
			ExplicitMode:     cmp.Or(c.Compat.ExplicitMode, base.Compat.ExplicitMode),
			AdaptiveThinking: cmp.Or(c.Compat.AdaptiveThinking, base.Compat.AdaptiveThinking),
			ControlFormat:    cmp.Or(c.Compat.ControlFormat, base.Compat.ControlFormat),
			MidPrompt:        cmp.Or(c.Compat.MidPrompt, base.Compat.MidPrompt),
			MidThinking:      cmp.Or(c.Compat.MidThinking, base.Compat.MidThinking),
			MidTools:         cmp.Or(c.Compat.MidTools, base.Compat.MidTools),
			MidAdditions:     cmp.Or(c.Compat.MidAdditions, base.Compat.MidAdditions),
			AdditionalTools:  cmp.Or(c.Compat.AdditionalTools, base.Compat.AdditionalTools),
			ToolSearch:       cmp.Or(c.Compat.ToolSearch, base.Compat.ToolSearch),
		},
	}
}

// cachesFrom4096 are the models that are known to cache no prompt below 4,096 tokens.
var cachesFrom4096 = []string{"claude-opus-4-5", "claude-opus-4-6", "claude-haiku-4-5"}

// caching applies Pi's rules to the model "provider/model".
func (c CacheSpec) caching(key string) record.Caching {
	r := record.Caching{Life: seconds(c.PromptCache.Short), Keeps: c.Compat.keeps()}
	r.Warms = r.Life > 0
	// A refresh would get another thinking budget, which is part of the cache's key.
	r.WarmsThinking = r.Warms && (c.API != anthropicAPI || isSet(c.Compat.AdaptiveThinking))
	if id := strings.ReplaceAll(key, ".", "-"); slices.ContainsFunc(cachesFrom4096, func(name string) bool { return strings.Contains(id, name) }) {
		r.Smallest = 4096
	}
	marked := c.marksCache(key)
	if marked {
		r.Life = cmp.Or(r.Life, 5*time.Minute)
	}
	if c.API == responsesAPI && isSet(c.Compat.ExplicitMode) {
		r.Life = cmp.Or(r.Life, 30*time.Minute) // the default is what the long retention asks for
	}
	if !c.asksForLong(key) {
		return r
	}
	var usual time.Duration
	switch {
	case marked:
		usual, r.LongWrites = time.Hour, true
	case c.API == responsesAPI && isSet(c.Compat.ExplicitMode):
		usual = 30 * time.Minute
	case (c.API == responsesAPI || c.API == completionsAPI) && servedByOpenAI(key):
		usual = 24 * time.Hour
	}
	r.LongLife = cmp.Or(seconds(c.PromptCache.Long), usual)
	return r
}

// keeps follows Pi, which declares tools in system messages and so needs those for any change of tools.
func (c Compat) keeps() record.Keeps {
	k := record.Keeps{Prompt: isSet(c.MidPrompt), Thinking: isSet(c.MidThinking)}
	k.Tools = k.Prompt && (isSet(c.MidTools) || isSet(c.AdditionalTools))
	k.AddedTools = k.Tools || k.Prompt && (isSet(c.MidAdditions) || isSet(c.ToolSearch))
	return k
}

// servedByOpenAI reports whether the model is one of OpenAI's closed ones. Pi asks every
// compatible provider for 24 hours, but no other is known to heed that.
func servedByOpenAI(key string) bool {
	return (strings.HasPrefix(key, "openai/") || strings.Contains(key, "gpt-")) && !strings.Contains(key, "gpt-oss")
}

// cachingClaude matches the Bedrock models that Pi sends cache points to.
var cachingClaude = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`claude.*(-4-|(fable|opus|sonnet|haiku)-5|-3-7-sonnet|-3-5-haiku)`)
})

// marksCache reports whether requests carry Anthropic's cache markers.
func (c CacheSpec) marksCache(key string) bool {
	switch c.API {
	case anthropicAPI:
		return true
	case bedrockAPI:
		return cachingClaude().MatchString(key)
	case completionsAPI:
		return c.Compat.ControlFormat == "anthropic" || strings.HasPrefix(key, "openrouter/anthropic/")
	case gatewayAPI:
		return strings.Contains(key, "claude")
	}
	return false
}

// shortOnly are the providers that Pi does not ask for long retention over
// openai-completions, unless a model says otherwise.
var shortOnly = []string{"together", "cloudflare-workers-ai", "cloudflare-ai-gateway", "nvidia", "ant-ling"}

// asksForLong reports whether PI_CACHE_RETENTION=long changes the request.
func (c CacheSpec) asksForLong(key string) bool {
	switch c.API {
	case bedrockAPI:
		return c.marksCache(key)
	case gatewayAPI:
		return true
	case anthropicAPI, responsesAPI, completionsAPI:
		if c.Compat.LongRetention != nil {
			return *c.Compat.LongRetention
		}
		provider, _, _ := strings.Cut(key, "/")
		return c.API != completionsAPI || !slices.Contains(shortOnly, provider)
	}
	return false
}

func isSet(flag *bool) bool { return flag != nil && *flag }

// seconds is 0 for a lifetime that cannot be right.
func seconds(n float64) time.Duration {
	const year = 365 * 24 * 3600
	if n < 0 || n > year {
		return 0
	}
	return time.Duration(n * float64(time.Second))
}
