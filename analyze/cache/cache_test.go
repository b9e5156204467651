package cache_test

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"piscope/analyze"
	"piscope/analyze/cache"
	"piscope/internal/analyzetest"
	st "piscope/internal/sessiontest"
)

// missesIn keeps the costliest limit misses, or all with 0.
func missesIn(in analyzetest.Input, limit int) cache.Result {
	tracker := cache.NewTracker(analyze.Models{Lookup: analyzetest.Model})
	return tracker.Result(in.Scan(tracker), limit)
}

func sameLoss(got analyze.Dollars, want float64) bool { return math.Abs(float64(got)-want) < 1e-8 }

func cacheReply(s *st.Session, m st.Model, read, write int) {
	s.Reply(st.Reply{Text: "ok", Usage: m.Price(0, 10, read, write)})
}

// cachedSession has one request, which cached 10,000 tokens, and returns its prompt's id.
func cachedSession(m st.Model) (*st.Session, string) {
	s := st.New("cached", "/home/dev/app", analyzetest.Now.Add(-24*time.Hour))
	s.Model(m)
	s.Thinking("low")
	s.System(st.System{Sections: []st.Section{{Name: "rules", Text: "a"}}, Tools: []st.Tool{{Name: "read"}}})
	user := s.User("hello")
	cacheReply(s, m, 0, 10000)
	return s, user
}

func TestCacheCauses(t *testing.T) {
	rules := st.System{Sections: []st.Section{{Name: "rules", Text: "b"}}}
	for name, c := range map[string]struct {
		between func(s *st.Session, user string)
		want    string
	}{
		"nothing":  {func(*st.Session, string) {}, "[unknown]"},
		"idle":     {func(s *st.Session, _ string) { s.Wait(6 * time.Minute) }, "[idle]"},
		"model":    {func(s *st.Session, _ string) { s.Model(st.Model{Provider: "anthropic", ID: "claude-sonnet-4-5"}) }, "[model]"},
		"thinking": {func(s *st.Session, _ string) { s.Thinking("high") }, "[thinking]"},
		"undone":   {func(s *st.Session, _ string) { s.Thinking("high"); s.Thinking("low") }, "[unknown]"},
		"prompt":   {func(s *st.Session, _ string) { s.System(rules) }, "[prompt]"},
		"tools":    {func(s *st.Session, _ string) { s.System(st.System{Remove: []string{"read"}}) }, "[tools]"},
		"edit":     {func(s *st.Session, user string) { s.Edit(user, "hi") }, "[edit]"},
		"retry":    {func(s *st.Session, _ string) { s.Edit(s.Reply(st.Reply{Stop: "error"}), "") }, "[unknown]"},
		"branch":   {func(s *st.Session, user string) { s.System(rules); s.BranchTo(user) }, "[branch]"},
		"warmed": {func(s *st.Session, _ string) {
			s.Wait(4 * time.Minute)
			s.Usage("cache_warm", st.Sonnet.Price(0, 1, 10000, 0))
			s.Wait(4 * time.Minute)
		}, "[unknown]"},
		"several": {func(s *st.Session, _ string) { s.Wait(time.Hour); s.Thinking("high"); s.System(rules) }, "[idle thinking prompt]"},
	} {
		t.Run(name, func(t *testing.T) {
			s, user := cachedSession(st.Sonnet)
			c.between(s, user)
			cacheReply(s, st.Sonnet, 2000, 9000)
			r := missesIn(analyzetest.History(t, s), 0)
			if len(r.Misses) != 1 || fmt.Sprint(r.Misses[0].Causes) != c.want {
				t.Fatalf("misses %+v, want one after %s", r.Misses, c.want)
			}
			var sum cache.CauseLoss
			for _, l := range r.Causes {
				sum.Tokens, sum.Cost = sum.Tokens+l.Tokens, sum.Cost+l.Cost
			}
			// (10,000 − 2,000) × ($3.75 − $0.30) a million
			if r.MissedTokens != 8000 || sum.Tokens != 8000 || !sameLoss(r.MissedCost, 0.0276) || !sameLoss(sum.Cost, 0.0276) {
				t.Errorf("lost %d tokens and %v; by cause %+v", r.MissedTokens, r.MissedCost, sum)
			}
			if name == "warmed" && !sameLoss(r.Warming.Cost, 0.003015) {
				t.Errorf("warming %+v", r.Warming)
			}
		})
	}
}

func TestCacheOfAnHour(t *testing.T) {
	for wait, want := range map[time.Duration]cache.Cause{30 * time.Minute: cache.CauseUnknown, 61 * time.Minute: cache.CauseIdle} {
		s, _ := cachedSession(st.Sonnet)
		s.Wait(wait)
		cacheReply(s, st.Sonnet, 0, 11000)
		text := strings.Replace(string(s.Bytes()), `"cacheWrite":10000`, `"cacheWrite":10000,"cacheWrite1h":10000`, 1)
		if got := missesIn(analyzetest.Text(t, text), 0).Misses[0].Causes[0]; got != want {
			t.Errorf("after %v: %s, want %s", wait, got, want)
		}
	}
}

func TestCacheCostBasis(t *testing.T) {
	own := st.Model{Provider: "own", ID: "m", Rates: st.Rates{Input: 2, CacheRead: 1, CacheWrite: 4}}
	for basis, c := range map[cache.CostBasis]struct {
		model st.Model
		cost  float64
	}{
		cache.CostFromCatalog: {st.Sonnet, 0.0345}, cache.CostFromEarlierReply: {own, 0.03},
		cache.CostAtMost: {own, 0.04}, cache.CostUnpriced: {st.Model{Provider: "own", ID: "free"}, 0},
	} {
		s, _ := cachedSession(c.model)
		if basis == cache.CostFromEarlierReply {
			cacheReply(s, c.model, 10000, 0)
		}
		cacheReply(s, c.model, 0, 11000)
		r := missesIn(analyzetest.History(t, s), 0)
		if m := r.Misses[0]; m.CostBasis != basis || !sameLoss(r.MissedCost, c.cost) || (m.Cost == nil) != (c.cost == 0) {
			t.Errorf("%s: lost %v in %+v", basis, r.MissedCost, m)
		}
	}
}

func TestCacheCountsCopiesOnce(t *testing.T) {
	s, _ := cachedSession(st.Sonnet)
	cacheReply(s, st.Sonnet, 8976, 1024) // at the floor
	cacheReply(s, st.Sonnet, 8975, 1025)
	fork := s.Fork("fork", s.Leaf(), s.Now().Add(time.Minute))
	cacheReply(fork, st.Sonnet, 0, 12000)
	r := missesIn(analyzetest.History(t, s, fork), 1)
	if r.MissCount != 2 || r.MissedTokens != 11025 || len(r.Misses) != 1 || r.Misses[0].MissedTokens != 10000 {
		t.Errorf("got %+v", r)
	}
}

func TestCacheEqualsPiFigures(t *testing.T) {
	type figures struct {
		CacheMisses, MissedTokens int64
		MissedCost                float64
	}
	for file, want := range analyzetest.PiFigures[figures](t) {
		r := missesIn(analyzetest.Fixture(t, file), 0)
		if r.MissCount != want.CacheMisses || r.MissedTokens != want.MissedTokens || !sameLoss(r.MissedCost, want.MissedCost) {
			t.Errorf("%s: %d misses, %d tokens, %v; Pi has %+v", file, r.MissCount, r.MissedTokens, r.MissedCost, want)
		}
	}
}
