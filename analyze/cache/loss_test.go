package cache_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"piscope/analyze"
	"piscope/analyze/cache"
	"piscope/internal/analyzetest"
	st "piscope/internal/sessiontest"
)

// sonnetLoss is what a token costs to write beyond reading it: $3.75 − $0.30 a million.
const sonnetLoss = 3.45e-6

func TestLossLeavesOutWhatIsNone(t *testing.T) {
	local := st.Model{Provider: "own", ID: "m", Rates: st.Rates{Input: 2}}
	// otherBranch sends 30,000 tokens on one branch, and returns to the first request's 10,000.
	otherBranch := func(s *st.Session) {
		fork := s.Leaf()
		cacheReply(s, st.Sonnet, 10000, 20000)
		s.BranchTo(fork)
	}
	for name, c := range map[string]struct {
		then         func(s *st.Session)
		missed, lost int64
		notLost      string
	}{
		"a plain miss": {func(s *st.Session) { cacheReply(s, st.Sonnet, 0, 11000) }, 10000, 10000, ""},
		"a model with no cache": {func(s *st.Session) {
			s.Model(local)
			s.Reply(st.Reply{Text: "ok", Usage: local.Price(11000, 10, 0, 0)})
			s.Reply(st.Reply{Text: "ok", Usage: local.Price(12000, 10, 0, 0)})
		}, 21000, 0, "noCache 2 21000"},
		"all of its own branch read":  {func(s *st.Session) { otherBranch(s); cacheReply(s, st.Sonnet, 10000, 5000) }, 5000, 0, "otherBranch 1 5000"},
		"part of its own branch read": {func(s *st.Session) { otherBranch(s); cacheReply(s, st.Sonnet, 4000, 11000) }, 11000, 6000, "otherBranch 1 5000"},
		"after summed usage": {func(s *st.Session) {
			cacheReply(s, st.Sonnet, 9_000_000, 0)
			cacheReply(s, st.Sonnet, 10000, 5000)
		}, 5000, 0, "badUsage 1 5000"},
		"reads counted in the input too": {func(s *st.Session) {
			u := st.Sonnet.Price(9000, 10, 8000, 0)
			u.TotalTokens = new(9010)
			s.Reply(st.Reply{Text: "ok", Usage: u})
		}, 2000, 0, "countedTwice 1 2000"},
	} {
		t.Run(name, func(t *testing.T) {
			s, _ := cachedSession(st.Sonnet)
			c.then(s)
			r := missesIn(analyzetest.History(t, s), 0)
			if r.MissedTokens != c.missed || r.LostTokens != c.lost || !sameLoss(r.LostCost, float64(c.lost)*sonnetLoss) {
				t.Errorf("missed %d and lost %d for %v; want %d and %d", r.MissedTokens, r.LostTokens, r.LostCost, c.missed, c.lost)
			}
			notLost, sum := "", r.LostCost
			for _, n := range r.NotLost {
				notLost, sum = notLost+fmt.Sprintf("%s %d %d", n.Reason, n.Count, n.Tokens), sum+n.Cost
			}
			if notLost != c.notLost || !sameLoss(r.MissedCost, float64(sum)) {
				t.Errorf("left out %q, want %q; the parts make %v of %v", notLost, c.notLost, sum, r.MissedCost)
			}
		})
	}
}

func TestLimitKeepsTheLargestLoss(t *testing.T) {
	s, _ := cachedSession(st.Sonnet)
	cacheReply(s, st.Sonnet, 7000, 3000)
	fork := s.Leaf()
	cacheReply(s, st.Sonnet, 10000, 20000)
	s.BranchTo(fork)
	cacheReply(s, st.Sonnet, 10000, 9000)
	if r := missesIn(analyzetest.History(t, s), 1); r.MissCount != 2 || r.Misses[0].LostTokens != 3000 {
		t.Errorf("kept %+v of %d", r.Misses, r.MissCount)
	}
}

func TestRewrittenSectionsAreNoSecondCause(t *testing.T) {
	other := st.Model{Provider: "anthropic", ID: "claude-sonnet-4-5"}
	for _, c := range []struct {
		model                bool
		tool, sections, want string
	}{
		{true, "", "model", "[model]"},
		{true, "", "model project_context", "[model prompt]"},
		{true, "", "rules", "[model prompt]"},
		{false, "grep", "tools rules codemode mcp_servers", "[tools]"},
		{false, "bash", "tools skills", "[tools]"},
		{false, "grep", "tools skills", "[prompt tools]"},
		{true, "grep", "model tools", "[model tools]"},
		{false, "", "tools", "[prompt]"},
	} {
		s, _ := cachedSession(st.Sonnet)
		var change st.System
		if c.model {
			s.Model(other)
		}
		if c.tool != "" {
			change.Tools = []st.Tool{{Name: c.tool}}
		}
		for name := range strings.FieldsSeq(c.sections) {
			change.Sections = append(change.Sections, st.Section{Name: name, Text: "new"})
		}
		s.System(change)
		cacheReply(s, st.Sonnet, 0, 11000)
		r := missesIn(analyzetest.History(t, s), 0)
		if got := fmt.Sprint(r.Misses[0].Causes); got != c.want || r.AfterSections != 1 {
			t.Errorf("%+v: causes %s, %d after sections", c, got, r.AfterSections)
		}
	}
}

func TestFullMissAtNewPrompt(t *testing.T) {
	for name, c := range map[string]struct {
		recorded, asked, old bool
		pause                time.Duration
		input, read, write   int
		cause                cache.Cause
		likely               string
	}{
		"after Pi 0.58":      {asked: true, write: 20000, cause: cache.CauseNewPrompt, likely: "is a change"},
		"no recorded prompt": {old: true, asked: true, write: 20000, cause: cache.CauseNewPrompt, likely: "is restarts"},
		"a recorded prompt":  {recorded: true, asked: true, read: 2000, write: 18000, cause: cache.CauseNewPrompt, likely: "is an extension"},
		"nothing written":    {asked: true, input: 20000, cause: cache.CauseNewPrompt, likely: "is the provider"},
		"over a tenth read":  {asked: true, read: 2001, write: 17999, cause: cache.CauseUnknown},
		"within a run":       {write: 20000, cause: cache.CauseUnknown},
		"after a pause":      {asked: true, pause: 6 * time.Minute, write: 20000, cause: cache.CauseIdle},
	} {
		start := time.Date(2026, time.March, 14, 1, 0, 0, 0, time.UTC)
		if c.old {
			start = start.AddDate(0, 0, -1)
		}
		s := st.New("s", "/home/dev/app", start)
		s.Model(st.Sonnet)
		if c.recorded {
			s.System(st.System{Sections: []st.Section{{Name: "rules", Text: "a"}}})
		}
		s.User("hello")
		cacheReply(s, st.Sonnet, 0, 10000)
		s.Wait(c.pause)
		if c.asked {
			s.User("again")
		}
		s.Reply(st.Reply{Text: "ok", Usage: st.Sonnet.Price(c.input, 10, c.read, c.write)})
		got := missesIn(analyzetest.History(t, s), 0).Losses
		if len(got) != 1 || got[0].Cause != c.cause || !strings.Contains(got[0].Likely, c.likely) || (got[0].Likely == "") != (c.likely == "") {
			t.Errorf("%s: %+v", name, got)
		}
	}
}

func TestUnpricedLossIsEstimatedApart(t *testing.T) {
	plan := st.Model{Provider: st.Sonnet.Provider, ID: st.Sonnet.ID}
	for _, c := range []struct {
		model          st.Model
		cost, estimate float64
	}{{plan, 0, 0.0345}, {st.Sonnet, 0.0345, 0}, {st.Model{Provider: "own", ID: "free"}, 0, 0}} {
		s, _ := cachedSession(c.model)
		cacheReply(s, c.model, 0, 11000)
		r := missesIn(analyzetest.History(t, s), 0)
		estimated := r.Misses[0].Estimate
		if !sameLoss(r.LostCost, c.cost) || !sameLoss(r.LostEstimate, c.estimate) || !sameLoss(r.Losses[0].Estimate, c.estimate) || (estimated == nil) != (c.estimate == 0) {
			t.Errorf("%+v: lost %v, estimated %v", c, r.LostCost, analyze.OrZero(estimated))
		}
	}
}
