package catalog

import (
	"path"
	"strings"

	"piscope/internal/record"
)

// makers are the providers that sell their own models by the token.
var makers = []string{"anthropic", "openai", "google", "xai", "deepseek", "mistral", "moonshotai", "minimax", "zai", "xiaomi"}

// ListPrices is the rates to estimate the model "provider/model" with, given those
// that its provider lists: the same, or the maker's if they are all 0.
func ListPrices(key string, listed *record.Prices) *record.Prices {
	if listed == nil || !listed.Free() {
		return listed
	}
	id := path.Base(key)
	for _, maker := range makers {
		// Resellers write claude-opus-4.5 for the maker's claude-opus-4-5.
		for _, spelling := range []string{id, strings.ReplaceAll(id, ".", "-")} {
			if m, _ := Find(maker + "/" + spelling); m.Prices != nil && !m.Prices.Free() {
				return m.Prices
			}
		}
	}
	return nil
}
