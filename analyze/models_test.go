package analyze

import (
	"testing"

	"piscope/internal/record"
)

func TestAnOverriddenWindowLeavesOlderRequestsPlausible(t *testing.T) {
	for _, c := range []struct {
		window, prompt int64
		want           bool
	}{
		{90_000, 900_000, true},
		{90_000, 1_300_000, false},
		{1_000_000, 1_100_000, true},
		{1_000_000, 1_300_000, false}, // as without the override
	} {
		models := Models{Lookup: func(string) record.ModelInfo {
			return record.ModelInfo{Window: c.window, WindowSource: record.SourceModelsFile, ListedWindow: 1_000_000}
		}}
		e := &record.Entry{Session: new(record.Session), Usage: record.Usage{CacheRead: c.prompt}}
		e.Setting = &record.Setting{Model: "a/b"}
		if got := models.Plausible(e); got != c.want {
			t.Errorf("%d tokens in a window of %d: got %v", c.prompt, c.window, got)
		}
	}
}
