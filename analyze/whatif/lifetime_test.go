package whatif_test

import (
	"math"
	"slices"
	"testing"
	"time"

	"piscope/analyze"
	"piscope/analyze/whatif"
	"piscope/internal/analyzetest"
	"piscope/internal/redact"
	st "piscope/internal/sessiontest"
)

// unmarkedLong reads its 20,000 tokens after 20 minutes, and marks no write as long.
func unmarkedLong() *st.Session {
	r := start("long", st.Sonnet).ask(10_000)
	r.Wait(20 * time.Minute)
	return r.ask(1000).Session
}

func TestHitsAfterAPauseShowALongCache(t *testing.T) {
	for retention, want := range map[whatif.Retention]float64{whatif.ShortCache: -0.02 * (3.75 - 0.3), whatif.LongCache: 0} {
		if got := replay(t, whatif.Change{Cache: retention}, unmarkedLong()).Saving; math.Abs(float64(got)-want) > 1e-6 {
			t.Errorf("%s saves %v, want %v", retention, got, want)
		}
	}
}

func TestRetentionInForceIsNotAdvised(t *testing.T) {
	advised := func(sessions ...*st.Session) bool {
		h := newHistory()
		analyzetest.History(t, sessions...).Scan(h)
		return slices.ContainsFunc(h.Singles(), func(c whatif.Change) bool { return c.Cache == whatif.LongCache })
	}
	earlier := func() *st.Session {
		return start("earlier", st.Sonnet).ask(50_000).pause(20 * time.Minute).ask(1000).pause(20 * time.Minute).ask(1000).Session
	}
	if !advised(earlier()) || advised(earlier(), unmarkedLong()) {
		t.Error("the long cache must be advised until a later session shows it")
	}
	h := whatif.NewHistory(whatif.Options{
		Models: analyze.Models{Lookup: analyzetest.Model}, Policy: analyzetest.Policy, Zone: time.UTC, Redactor: redact.New(), LongCache: true,
	})
	if analyzetest.History(t, earlier()).Scan(h); len(h.Singles()) > 0 {
		t.Errorf("with the long cache in the environment, the advice is %+v", h.Singles())
	}
}
