package cache_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"piscope/analyze"
	"piscope/internal/analyzetest"
	st "piscope/internal/sessiontest"
)

func TestPauseIsBlamedOnlyIfTheCacheCouldExpire(t *testing.T) {
	// A request follows a pause in minutes, and reads all that was cached, most of it or nothing.
	for script, want := range map[string]string{
		"20 none":                "[idle]",
		"20 all 30 none":         "[unknown]",
		"30 none 20 all":         "[unknown]",
		"20 all 90 none":         "[idle]",
		"4 all 30 none":          "[idle]",
		"20 all 30 none 30 none": "[idle][idle]",
		"0 all 0 all 20 most":    "[unknown]",
		"0 all 20 most 30 none":  "[unknown][idle]",
	} {
		s, _ := cachedSession(st.Sonnet)
		size := 10000
		for words := strings.Fields(script); len(words) > 0; words = words[2:] {
			pause, _ := time.ParseDuration(words[0] + "m")
			s.Wait(pause)
			read := map[string]int{"all": size, "most": size - 2000}[words[1]]
			size += 5000
			cacheReply(s, st.Sonnet, read, size-read)
		}
		var got strings.Builder
		for _, m := range missesIn(analyzetest.History(t, s), 0).Misses {
			fmt.Fprint(&got, m.Causes)
		}
		if got.String() != want {
			t.Errorf("%s: got %s, want %s", script, &got, want)
		}
	}
}

func TestLossIsAtTheRequestsOwnRates(t *testing.T) {
	priority := st.Sonnet
	priority.Rates = st.Rates{Input: 6, Output: 30, CacheRead: 0.6, CacheWrite: 7.5}
	for _, input := range []int{0, 3} {
		s, _ := cachedSession(priority)
		s.Reply(st.Reply{Text: "ok", Usage: priority.Price(input, 10, 0, 11000)})
		r := missesIn(analyzetest.History(t, s), 0)
		paid := (6*float64(input) + 7.5*11000) / float64(input+11000)
		if !sameLoss(r.LostCost, 0.01*(paid-0.6)) || !sameLoss(r.MissedCost, 0.01*(paid-0.3)) {
			t.Errorf("input %d: lost %v, and %v by Pi's rule", input, r.LostCost, r.MissedCost)
		}
	}
}

func TestInputThatHoldsTheCache(t *testing.T) {
	for name, c := range map[string]struct {
		replies [][3]int // input, read, write
		lost    int64
	}{
		"with writes":       {[][3]int{{20003, 0, 20000}, {21003, 20000, 1000}, {22003, 21000, 1000}}, 0},
		"and a real miss":   {[][3]int{{20003, 0, 20000}, {21003, 20000, 1000}, {22003, 0, 22000}}, 21003},
		"with reads alone":  {[][3]int{{20000, 8000, 0}, {21000, 19968, 0}, {22000, 20992, 0}}, 0},
		"a cache that lags": {[][3]int{{9000, 8192, 0}, {10000, 8192, 0}, {11000, 8192, 0}}, 19000},
	} {
		s := st.New("s", "/home/dev/app", analyzetest.Now)
		s.Model(st.Sonnet)
		for _, u := range c.replies {
			s.Reply(st.Reply{Text: "ok", Usage: st.Sonnet.Price(u[0], 10, u[1], u[2])})
		}
		if r := missesIn(analyzetest.History(t, s), 0); r.MissCount != 2 || r.LostTokens != c.lost {
			t.Errorf("%s: %d misses lost %d tokens, want 2 and %d", name, r.MissCount, r.LostTokens, c.lost)
		}
	}
}

func TestPromptTooSmallToCacheIsNoLoss(t *testing.T) {
	s := st.New("s", "/home/dev/app", analyzetest.Now)
	s.Model(st.Sonnet)
	s.Reply(st.Reply{Text: "ok", Usage: st.Sonnet.Price(3000, 10, 0, 0)})
	cacheReply(s, st.Sonnet, 0, 5000)
	if r := missesIn(analyzetest.History(t, s), 0); r.MissCount != 1 || r.LostCount != 0 {
		t.Errorf("%d misses, %d lost", r.MissCount, r.LostCount)
	}
}

func TestUnusedCache(t *testing.T) {
	for name, c := range map[string]struct {
		model                st.Model
		size, requests, read int
		pause                time.Duration
		saving               float64
	}{
		// Three reads of 10,000 tokens save $2.70 a million, and one write costs $0.75 more.
		"never used":       {model: st.Sonnet, size: 10000, requests: 4, saving: 0.0735},
		"too few requests": {model: st.Sonnet, size: 10000, requests: 3},
		"too small":        {model: st.Sonnet, size: 4000, requests: 9},
		"too far apart":    {model: st.Sonnet, size: 10000, requests: 9, pause: 6 * time.Minute},
		"used at last":     {model: st.Sonnet, size: 10000, requests: 9, read: 5000},
		"no read price":    {model: st.Model{Provider: "own", ID: "m", Rates: st.Rates{Input: 2}}, size: 10000, requests: 9},
		"no price":         {model: st.Model{Provider: st.Sonnet.Provider, ID: st.Sonnet.ID}, size: 10000, requests: 9},
	} {
		s := st.New("s", "/home/dev/app", analyzetest.Now)
		s.Model(c.model)
		for i := range c.requests {
			s.Wait(c.pause)
			s.Reply(st.Reply{Text: "ok", Usage: c.model.Price(c.size, 10, c.read*(i/(c.requests-1)), 0)})
		}
		unused := missesIn(analyzetest.History(t, s), 0).Unused
		var saving analyze.Dollars
		for _, u := range unused {
			saving += u.Saving
		}
		if !sameLoss(saving, c.saving) || (len(unused) == 0) != (c.saving == 0) {
			t.Errorf("%s: %+v", name, unused)
		}
	}
}
