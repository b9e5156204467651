package catalog

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"piscope/internal/record"
)

// makers are the providers that sell their own models by the token.
var makers = []string{"anthropic", "openai", "google", "xai", "meta", "deepseek", "mistral", "moonshotai", "minimax", "zai", "xiaomi"}

// ListPrices is the rates to estimate the model "provider/model" with, given those
// that its provider lists: the same, or the maker's if they are all 0.
func ListPrices(key string, listed *record.Prices) *record.Prices {
	if listed == nil || !listed.Free() {
		return listed
	}
	for _, name := range makersModels()[plainID(key)] {
		if m, _ := Find(name); m.Prices != nil && !m.Prices.Free() {
			return m.Prices
		}
	}
	return nil
}

// makersModels lists the makers' "provider/model" keys by their plainID.
var makersModels = sync.OnceValue(func() map[string][]string {
	keys := make(map[string][]string)
	for _, key := range Names() {
		if provider, _, _ := strings.Cut(key, "/"); slices.Contains(makers, provider) {
			id := plainID(key)
			keys[id] = append(keys[id], key)
		}
	}
	return keys
})

var versionPoint = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(\d)[.p](\d)`) })

// plainID undoes the ways that resellers respell an id: claude-opus-4.5 for
// claude-opus-4-5, minimax-m3 for MiniMax-M3, k2p5 for kimi-k2.5.
func plainID(key string) string {
	id := strings.TrimPrefix(strings.ToLower(path.Base(key)), "kimi-")
	return versionPoint().ReplaceAllString(id, "$1-$2")
}
