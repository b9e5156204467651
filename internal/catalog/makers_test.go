package catalog

import (
	"reflect"
	"testing"

	"piscope/internal/record"
)

func TestModelListedAtZeroTakesItsMakersPrices(t *testing.T) {
	for key, maker := range map[string]string{
		"github-copilot/gpt-5":             "openai/gpt-5",
		"google-gemini-cli/gemini-2.5-pro": "google/gemini-2.5-pro",
		"plan/claude-opus-4.5":             "anthropic/claude-opus-4-5",
		"nvidia/minimaxai/minimax-m3":      "minimax/MiniMax-M3",
		"kimi-coding/k2p5":                 "moonshotai/kimi-k2.5",
		"opencode/kimi-k2.5-free":          "",
		"openrouter/z-ai/glm-5.2:free":     "",
		"zai-coding-cn/glm-4.5-air":        "", // its maker lists it at 0 too
		"ollama/qwen3-coder:30b":           "",
	} {
		want, found := Find(maker)
		if got := ListPrices(key, new(record.Prices)); found != (maker != "") || !reflect.DeepEqual(got, want.Prices) {
			t.Errorf("%s: got %+v, want %+v of %q", key, got, want.Prices, maker)
		}
	}
}

func TestOwnAndUnknownPricesStay(t *testing.T) {
	for _, listed := range []*record.Prices{nil, {Output: 1}} {
		if got := ListPrices("reseller/gpt-5", listed); got != listed {
			t.Errorf("%+v became %+v", listed, got)
		}
	}
}
