package catalog

import (
	"testing"
	"time"

	"piscope/internal/record"
)

func TestCachingOfBuiltInModels(t *testing.T) {
	claude := record.Caching{Life: 5 * time.Minute, LongLife: time.Hour, LongWrites: true}
	warmed := claude
	warmed.Warms = true
	adaptive := warmed
	adaptive.WarmsThinking = true
	adaptive.Keeps = record.Keeps{Prompt: true, Thinking: true, Tools: true, AddedTools: true}
	from4096 := func(c record.Caching) record.Caching {
		c.Smallest = 4096
		return c
	}
	for key, want := range map[string]record.Caching{
		"anthropic/claude-opus-5-5":                     adaptive,
		"anthropic/claude-opus-4-5":                     from4096(warmed),
		"anthropic/claude-3-opus-20240229":              claude,
		"openrouter/anthropic/claude-opus-4.5":          from4096(claude),
		"amazon-bedrock/us.anthropic.claude-sonnet-4-6": claude,
		"amazon-bedrock/amazon.nova-lite-v1:0":          {},
		"openai/gpt-5.4":                                {LongLife: 24 * time.Hour, Keeps: record.Keeps{Prompt: true}},
		"openai/gpt-5.6-sol":                            {Life: 30 * time.Minute, LongLife: 30 * time.Minute, Keeps: record.Keeps{Prompt: true, Tools: true, AddedTools: true}},
		"zai/glm-5.2":                                   {},
		"openai-codex/gpt-5.4":                          {},
		"google/gemini-2.5-pro":                         {},
		"nvidia/openai/gpt-oss-20b":                     {},
	} {
		if info, ok := lookup(key); !ok || info.Caching != want {
			t.Errorf("%s: found %v with %+v, want %+v", key, ok, info.Caching, want)
		}
	}
}
