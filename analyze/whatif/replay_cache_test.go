package whatif_test

import (
	"math"
	"strings"
	"testing"
	"time"

	"piscope/analyze/whatif"
	"piscope/internal/analyzetest"
	st "piscope/internal/sessiontest"
)

func TestWhatTheCacheHoldsByArithmetic(t *testing.T) {
	const sonnet, haiku = "anthropic/claude-sonnet-4-6", "anthropic/claude-haiku-4-5"
	// lucky hits the cache after a pause.
	lucky := func(pause time.Duration) *run {
		r := start("s", gemini).ask(10_000)
		r.Wait(pause)
		return r.ask(1000)
	}
	// small has a prompt of 2,000 tokens, which Sonnet caches and Haiku does not.
	small := func() *run {
		r := &run{Session: st.New("s", "/work", analyzetest.Now), model: st.Sonnet, size: 2000}
		r.Model(st.Sonnet)
		r.System(st.System{Sections: []st.Section{{Name: "rules", Text: fill(2000)}}})
		return r
	}
	for _, c := range []struct {
		name       string
		run        *run
		model      string
		millionths float64
	}{
		{"another provider's hit after 40 minutes is a miss", lucky(40 * time.Minute), sonnet, 41_000 * 3.75},
		{"its hit after a minute holds", lucky(time.Minute), sonnet, 21_000*3.75 + 20_000*0.3},
		{"a prompt below the smallest is plain input", small().ask(500, 500), haiku, (2500 + 3000) * 1},
		{"the first to pass the smallest reads nothing", small().ask(500, 2500, 100), haiku, 2500*1 + 5100*1.25 + 5000*0.1},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := replay(t, whatif.Change{Model: c.model}, c.run.Session)
			if got := float64(r.Predicted.Cost) * 1e6; math.Abs(got-c.millionths) > 20 {
				t.Errorf("predicts %.0f millionths, want %.0f", got, c.millionths)
			}
		})
	}
}

func TestALostStartKeepsAPromptThroughACompaction(t *testing.T) {
	r := start("s", st.Sonnet).ask(90_000)
	lost := len(r.Bytes())
	text := string(r.ask(100, 25_000, 100).Bytes())
	header, _, _ := strings.Cut(text, "\n")
	h := newHistory()
	got := h.Result(analyzetest.Text(t, header+"\n"+text[lost:]).Scan(h), whatif.Change{CompactAt: 110_000})
	// The last request reads 20,000 taken to be the prompt, and writes a summary and the last
	// two prompts. The summary is written from the other 80,100 tokens.
	const want = 125_100*0.3 + 100*3.75 - (20_000*0.3 + 27_600*3.75 + (80_100+450)*3 + 2500*15)
	if math.Abs(float64(got.Saving)*1e6-want) > 20 {
		t.Errorf("saves %.0f millionths, want %.0f", got.Saving*1e6, want)
	}
}
