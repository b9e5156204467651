package rewrite

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/tidwall/gjson"

	"piscope/internal/decode"
	"piscope/internal/record"
)

// Delegates reports whether e tells of spend that another entry or file may hold too.
func Delegates(e *record.Entry) bool {
	return len(e.Runs) > 0 || e.Pooled || e.Retro != nil && e.Retro.Usage != nil || e.Kind == decode.PrimeChildUsage
}

type shareJSON struct {
	Copy      bool        `json:"copy,omitempty"`
	Model     string      `json:"model,omitempty"`
	Usage     usageJSON   `json:"usage,omitzero"`
	Delegated []shareJSON `json:"delegated,omitempty"`
}

type usageJSON struct {
	Input        int64    `json:"input"`
	Output       int64    `json:"output"`
	CacheRead    int64    `json:"cacheRead"`
	CacheWrite   int64    `json:"cacheWrite"`
	CacheWrite1h int64    `json:"cacheWrite1h,omitempty"`
	Reported     int64    `json:"totalTokens,omitempty"`
	Cost         costJSON `json:"cost"`
}

type costJSON struct {
	Input      float64 `json:"input,omitempty"`
	Output     float64 `json:"output,omitempty"`
	CacheRead  float64 `json:"cacheRead,omitempty"`
	CacheWrite float64 `json:"cacheWrite,omitempty"`
	Total      float64 `json:"total"`
}

func usageOf(u record.Usage) usageJSON {
	return usageJSON{u.Input, u.Output, u.CacheRead, u.CacheWrite, u.CacheWrite1h, u.Reported, costJSON(u.Cost)}
}

// WithShare returns an entry that states its share. Pi ignores the member.
func WithShare(raw []byte, s *record.Share) []byte {
	share := shareJSON{Copy: s.Copy, Usage: usageOf(s.Own)}
	for _, c := range s.Delegated {
		run := shareJSON{Usage: usageOf(c.Usage)}
		if c.Model != record.NoModel {
			run.Model = c.Model
		}
		share.Delegated = append(share.Delegated, run)
	}
	value, _ := json.Marshal(share) // the decoder lets only finite numbers through
	if gjson.GetBytes(raw, record.ShareKey).Exists() {
		return withMember(raw, record.ShareKey, string(value))
	}
	end := bytes.LastIndexByte(raw, '}')
	if end < 0 {
		return raw
	}
	return slices.Concat(raw[:end], []byte(`,"`+record.ShareKey+`":`), value, raw[end:])
}

func (m *sieve) share(o members) {
	m.figures(o, "copy")
	m.child(o, "usage", m.usage)
	m.children(o, "delegated", func(run members) {
		m.names(run, "model")
		m.child(run, "usage", m.usage)
	})
}
