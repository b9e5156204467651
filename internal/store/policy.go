package store

import (
	"cmp"
	"fmt"
	"math"
	"path/filepath"

	"piscope/internal/record"
)

// Pi's defaults, in tokens.
const (
	defaultReserve    = 16384
	defaultKeepRecent = 20000
)

// compactionFile is read apart from generalSettings, so that a slip in it cannot
// lose sessionDir, and troubles only the commands that need a policy.
type compactionFile struct {
	Compaction struct {
		compactionSizes
		Enabled   *bool                      `json:"enabled"`
		Overrides map[string]compactionSizes `json:"modelOverrides"`
	} `json:"compaction"`
}

type compactionSizes struct {
	Reserve    *float64 `json:"reserveTokens"`
	KeepRecent *float64 `json:"keepRecentTokens"`
}

// warmingFile is read apart for the same reason.
type warmingFile struct {
	Warming record.Warming `json:"cacheWarming"`
}

// Policy returns Pi's settings for the model "provider/model" when working in cwd.
// The project's settings count if it is Trusted or trustProject is set.
func (s *Store) Policy(model, cwd string, trustProject bool) record.Policy {
	global := filepath.Join(s.AgentDir, "settings.json")
	paths := []string{global}
	if cwd != "" && (trustProject || s.Trusted(cwd)) {
		paths = append(paths, filepath.Join(s.Abs(cwd), ".pi", "settings.json"))
	}
	var general, override struct{ reserve, keepRecent *int64 }
	enabled := true
	for _, path := range paths {
		c := readOnce[compactionFile](s, path, s.readJSON).value.Compaction
		enabled = valueOr(c.Enabled, enabled)
		general.reserve = cmp.Or(s.tokens(path, "reserveTokens", c.Reserve), general.reserve)
		general.keepRecent = cmp.Or(s.tokens(path, "keepRecentTokens", c.KeepRecent), general.keepRecent)
		override.reserve = cmp.Or(s.tokens(path, "reserveTokens", c.Overrides[model].Reserve), override.reserve)
		override.keepRecent = cmp.Or(s.tokens(path, "keepRecentTokens", c.Overrides[model].KeepRecent), override.keepRecent)
	}
	return record.Policy{
		Reserve:     valueOr(cmp.Or(override.reserve, general.reserve), defaultReserve),
		KeepRecent:  valueOr(cmp.Or(override.keepRecent, general.keepRecent), defaultKeepRecent),
		AutoCompact: enabled,
		Warming:     s.warming(global),
	}
}

// tokens is nil for a setting that is unset or that Pi would refuse.
func (s *Store) tokens(path, setting string, n *float64) *int64 {
	if n == nil {
		return nil
	}
	if *n < 0 || *n > maxTokens || *n != math.Trunc(*n) {
		s.badConfig(path, 0, fmt.Sprintf("ignored %q: it must be a whole number, 0 or more", setting))
		return nil
	}
	return new(int64(*n))
}

func (s *Store) warming(path string) record.Warming {
	switch mode := readOnce[warmingFile](s, path, s.readJSON).value.Warming; mode {
	case record.WarmOff, record.WarmStreaming, record.WarmIdle:
		return mode
	case "":
	default:
		s.badConfig(path, 0, `ignored "cacheWarming": it must be off, streaming or idle`)
	}
	return record.WarmIdle
}
