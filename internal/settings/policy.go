package settings

import (
	"cmp"
	"math"

	"github.com/tidwall/gjson"

	"piscope/internal/record"
)

// Pi's defaults, in tokens.
const (
	defaultReserve    = 16384
	defaultKeepRecent = 20000
)

// Policy returns Pi's settings for the model "provider/model" when working in cwd.
// The project's settings count if it is Trusted or trustProject is set.
func (s *Settings) Policy(model, cwd string, trustProject bool) record.Policy {
	settings := s.globalSettings()
	if cwd != "" && (trustProject || s.Trusted(cwd)) {
		settings = settings.overlaid(s.projectSettings(s.Abs(cwd)))
	}
	general := s.section(settings, "compaction")
	override := s.section(s.section(general, "modelOverrides"), model)
	tokens := func(key string, fallback int64) int64 {
		return valueOr(cmp.Or(s.tokens(override, key), s.tokens(general, key)), fallback)
	}
	enabled := s.setting(general, "enabled", "true or false", gjson.Result.IsBool)
	return record.Policy{
		Reserve:     tokens("reserveTokens", defaultReserve),
		KeepRecent:  tokens("keepRecentTokens", defaultKeepRecent),
		AutoCompact: enabled == nil || enabled.Bool(),
		Warming:     s.warming(),
	}
}

// tokens is nil for a setting that is unset or that Pi would refuse.
func (s *Settings) tokens(section *configValue, key string) *int64 {
	v := s.setting(section, key, "a whole number, 0 or more", func(r gjson.Result) bool {
		return r.Type == gjson.Number && r.Num >= 0 && r.Num <= maxTokens && r.Num == math.Trunc(r.Num)
	})
	if v == nil {
		return nil
	}
	return new(int64(v.Num))
}

func (s *Settings) warming() record.Warming {
	v := s.setting(s.globalSettings(), "cacheWarming", "off, streaming or idle", func(r gjson.Result) bool {
		mode := record.Warming(r.Str)
		return mode == record.WarmOff || mode == record.WarmStreaming || mode == record.WarmIdle
	})
	return cmp.Or(record.Warming(v.text()), record.WarmIdle)
}
