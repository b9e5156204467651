package cli

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"piscope/analyze"
	"piscope/internal/sessiontest"
)

// One is a prefix of another's name, but not its parent.
var randomWorkspaces = []string{"/home/dev/app", "/home/dev/app2", "/home/dev/notes"}

// A randomHistory has branches, forks across workspaces and several sources of
// spend, and keeps its own account of what was paid.
type randomHistory struct {
	rng      *rand.Rand
	sessions []*sessiontest.Session
	paid     analyze.Spend
}

func forEachHistory(t *testing.T, seeds uint64, test func(*testing.T, *randomHistory)) {
	for seed := range seeds {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			h := &randomHistory{rng: rand.New(rand.NewPCG(seed, 1))}
			for i := range 8 {
				id := fmt.Sprintf("%08x-%d", h.rng.Uint32(), i)
				s := sessiontest.New(id, randomWorkspaces[i%3], testNow.Add(-time.Duration(500+h.rng.IntN(400))*time.Hour))
				if i > 4 {
					s = h.fork(id)
				}
				h.work(s)
				h.sessions = append(h.sessions, s)
			}
			test(t, h)
		})
	}
}

func (h *randomHistory) pick() *sessiontest.Session { return h.sessions[h.rng.IntN(len(h.sessions))] }

func (h *randomHistory) fork(id string) *sessiontest.Session {
	parent := h.pick()
	return parent.Fork(id, parent.Leaf(), parent.Now().Add(time.Duration(1+h.rng.IntN(5000))*time.Second))
}

func (h *randomHistory) pay() *sessiontest.Usage {
	u := sessiontest.Sonnet.Price(1+h.rng.IntN(900), h.rng.IntN(900), h.rng.IntN(90000), h.rng.IntN(9000))
	h.paid = plusSpend(h.paid, analyze.Spend{Cost: analyze.Dollars(u.Cost.Total), Tokens: analyze.Tokens{
		Input: int64(u.Input), Output: int64(u.Output), CacheRead: int64(u.CacheRead), CacheWrite: int64(u.CacheWrite),
		Total: int64(u.Input + u.Output + u.CacheRead + u.CacheWrite),
	}})
	return u
}

func (h *randomHistory) work(s *sessiontest.Session) {
	for range 3 + h.rng.IntN(8) {
		s.Wait(time.Duration(1+h.rng.IntN(600)) * time.Minute)
		prompt := s.User("Go on.")
		s.Run(sessiontest.Reply{Usage: h.pay()}, sessiontest.Step{Tool: "bash", Result: sessiontest.Result{Text: "ok", IsError: h.rng.IntN(4) == 0}})
		switch h.rng.IntN(6) {
		case 0:
			s.Compact(prompt, sessiontest.Summary{Text: "So far.", Usage: h.pay()})
		case 1:
			s.BranchSummary(prompt, sessiontest.Summary{Text: "A dead end.", Usage: h.pay()})
		case 2:
			s.Usage("cache_warm", h.pay())
		case 3:
			s.Model([]sessiontest.Model{sessiontest.Opus, sessiontest.Codex}[h.rng.IntN(2)])
		}
	}
}

func plusSpend(a, b analyze.Spend) analyze.Spend {
	x, y := a.Tokens, b.Tokens
	return analyze.Spend{Cost: a.Cost + b.Cost, Tokens: analyze.Tokens{
		Input: x.Input + y.Input, Output: x.Output + y.Output,
		CacheRead: x.CacheRead + y.CacheRead, CacheWrite: x.CacheWrite + y.CacheWrite, Total: x.Total + y.Total,
	}}
}

// rewriteHeader returns the file of s with one header field replaced.
func rewriteHeader(t *testing.T, s *sessiontest.Session, key, value string) string {
	line, entries, _ := strings.Cut(string(s.Bytes()), "\n")
	header := decodeJSON[map[string]json.RawMessage](t, line)
	header[key] = sessiontest.JSON(value)
	return string(sessiontest.JSON(header)) + "\n" + entries
}

func TestWorkersPrintTheSameBytes(t *testing.T) {
	t.Parallel()
	forEachHistory(t, 2, func(t *testing.T, h *randomHistory) {
		long := h.pick() // megabytes, so that several workers share one file
		for range 40 {
			long.User(strings.Repeat("word ", 20000))
			long.Reply(sessiontest.Reply{Usage: h.pay()})
		}
		sh := historyShell(t, h.sessions...)
		putFile(t, filepath.Join(sh.sessionsDir(), "damaged.jsonl"), fileText(t, "../fixtures/odd/damaged.jsonl"))
		for _, line := range []string{"overview", "stats -A --json", "sessions --format csv", "usage --by day,model --json"} {
			one := sh.ok(t, strings.Fields(line+" --workers 1")...)
			if many := sh.ok(t, strings.Fields(line+" --workers 16")...); one != many {
				t.Errorf("%s\n1 worker: %+v\n16 workers: %+v", line, one, many)
			}
		}
	})
}

func TestCopiesLeaveTotalsUnchanged(t *testing.T) {
	t.Parallel()
	forEachHistory(t, 10, func(t *testing.T, h *randomHistory) {
		sh := historyShell(t, h.sessions...)
		var copies int64
		check := func(step string) {
			got := runJSON[analyze.Total](t, sh, "usage")
			if !sameSpend(got.Spend, h.paid) || !sameSpend(got.Ledger.Recorded, plusSpend(h.paid, got.Ledger.Copies)) {
				t.Errorf("%s: got %+v, paid %+v", step, got, h.paid)
			}
			if got.Ledger.Copies.Tokens.Total <= copies {
				t.Errorf("%s: the ledger shows no new copies", step)
			}
			copies = got.Ledger.Copies.Tokens.Total
		}
		check("at first")
		saveSessions(t, sh.sessionsDir(), h.fork("late-fork"))
		check("after a fork")
		// An export keeps the session's id under a header with a new time.
		putFile(t, filepath.Join(sh.sessionsDir(), "export.jsonl"), rewriteHeader(t, h.pick(), "timestamp", "2026-07-10T08:00:00.000Z"))
		check("after an export")
		s := h.pick()
		putFile(t, filepath.Join(sh.sessionsDir(), s.RelPath()+".bak"), string(s.Bytes()))
		check("after a backup")
		saveSessions(t, filepath.Join(sh.sessionsDir(), "old"), h.sessions...)
		check("after a copy of the whole history")
	})
}

func TestDisjointFiltersAddUp(t *testing.T) {
	t.Parallel()
	forEachHistory(t, 10, func(t *testing.T, h *randomHistory) {
		sh := historyShell(t, h.sessions...)
		// A fork made in another workspace, whose copies belong to the parent's.
		moved := h.fork("moved-fork")
		h.work(moved)
		putFile(t, filepath.Join(sh.sessionsDir(), moved.FileName()), rewriteHeader(t, moved, "cwd", "/home/dev/other"))
		at := h.pick().Now()
		day, next := at.Format(time.DateOnly), at.AddDate(0, 0, 1).Format(time.DateOnly)
		workspaces := []string{"--workspace /home/dev/other"}
		for _, dir := range randomWorkspaces {
			workspaces = append(workspaces, "--workspace "+dir)
		}
		for _, parts := range [][]string{
			workspaces,
			{"--until " + day, "--since " + next},
			{"--timezone Asia/Kathmandu --until " + day, "--timezone Asia/Kathmandu --since " + next},
			{"--until " + at.Add(-time.Millisecond).Format(time.RFC3339Nano), "--since " + at.Format(time.RFC3339Nano)},
		} {
			var sum analyze.Spend
			for _, part := range parts {
				sum = plusSpend(sum, runJSON[analyze.Spend](t, sh, strings.Fields("usage "+part)...))
			}
			if !sameSpend(sum, h.paid) {
				t.Errorf("%q add up to %+v, paid %+v", parts, sum, h.paid)
			}
		}
	})
}
