package carry_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"piscope/analyze/carry"
	"piscope/analyze/work"
	"piscope/internal/record"
	"piscope/internal/scan"
	st "piscope/internal/sessiontest"
)

// round has prices that make a cost in millionths easy to work out.
var round = st.Model{Provider: "p", ID: "m", Rates: st.Rates{Input: 10, Output: 100, CacheRead: 1, CacheWrite: 10}}

// tokens is text that chars/4 estimates at n tokens.
func tokens(n int) string { return strings.Repeat("abcd", n) }

func attributionSession() *st.Session {
	s := st.New("s", "/work", time.Date(2026, 7, 1, 0, 0, 0, 0, time.UTC))
	s.Model(round)
	return s
}

// attribute returns what was carried by line, and the ledger's total.
func attribute(t *testing.T, s *st.Session) (map[string]carry.Carried, float64) {
	t.Helper()
	file := filepath.Join(t.TempDir(), "s.jsonl")
	if err := os.WriteFile(file, s.Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}
	sessions := []*record.Session{{File: file, Path: file}}
	if err := scan.ReadHeaders(t.Context(), sessions)[0]; err != nil {
		t.Fatal(err)
	}
	carried, totals := map[string]carry.Carried{}, new(work.Totals)
	attribution := carry.NewAttribution(nil, func(c *carry.Carried) {
		key := fmt.Sprintf("%s@%d", c.Kind, c.Line)
		sum := *c
		sum.Cost += carried[key].Cost
		carried[key] = sum
	})
	if _, err := scan.Run(t.Context(), sessions, scan.Options{}, work.NewReader(attribution, totals)); err != nil {
		t.Fatal(err)
	}
	return carried, float64(totals.Result().Cost)
}

type wantCarried struct {
	key        string
	tokens     float64
	requests   int
	millionths float64
}

func checkCarried(t *testing.T, s *st.Session, wants ...wantCarried) {
	t.Helper()
	carried, _ := attribute(t, s)
	for _, w := range wants {
		c := carried[w.key]
		if math.Abs(c.Tokens-w.tokens) > 0.01 || c.Requests != w.requests || math.Abs(float64(c.Cost)*1e6-w.millionths) > 0.1 {
			t.Errorf("want %+v, got %.2f tokens, %d requests, %.2f millionths", w, c.Tokens, c.Requests, c.Cost*1e6)
		}
	}
}

// opening writes lines 3 to 5: a prompt and a question that the provider counts
// at twice their estimate, 2,000 and 200 tokens, and a reply of 100.
func opening() (s *st.Session, question, reply string) {
	s = attributionSession()
	s.System(st.System{Sections: []st.Section{{Name: "rules", Text: tokens(1000)}}})
	question = s.User(tokens(100))
	return s, question, s.Reply(st.Reply{Text: tokens(50), Usage: round.Price(2200, 100, 0, 0)})
}

func TestAttributionChargesEachRequestToWhatItCarried(t *testing.T) {
	s, _, _ := opening()
	s.User(tokens(1000)) // line 6: the growth of 3,100 is the reply's 100 and this
	s.Reply(st.Reply{Text: tokens(5), Usage: round.Price(3100, 10, 2200, 0)})
	s.User(tokens(20))
	s.Reply(st.Reply{Text: "ok", Usage: round.Price(1350, 1, 4000, 0)}) // the cache ends inside line 6
	checkCarried(t, s,
		wantCarried{"prompt@3", 2000, 3, 20000 + 2000 + 2000},
		wantCarried{"user@4", 200, 3, 2000 + 200 + 200},
		wantCarried{"reply@5", 100, 2, 1000 + 100},
		wantCarried{"user@6", 3000, 2, 30000 + 1700 + 13000},
		wantCarried{"user@8", 40, 1, 400},
		wantCarried{"output@5", 100, 1, 10000})
}

func TestAttributionFollowsTheContext(t *testing.T) {
	t.Run("branch", func(t *testing.T) {
		s, _, reply := opening()
		s.User(tokens(500))
		s.Reply(st.Reply{Text: "a", Usage: round.Price(3300, 1, 0, 0)})
		s.BranchTo(reply)
		s.User(tokens(100))
		s.Reply(st.Reply{Text: "b", Usage: round.Price(2500, 1, 0, 0)})
		checkCarried(t, s, wantCarried{"user@6", 1000, 1, 10000}, wantCarried{"user@8", 200, 1, 2000}, wantCarried{"reply@5", 100, 2, 2000})
	})
	t.Run("edit", func(t *testing.T) {
		s, question, _ := opening()
		s.Edit(question, tokens(10))
		s.Reply(st.Reply{Text: "a", Usage: round.Price(2120, 1, 0, 0)})
		checkCarried(t, s, wantCarried{"user@4", 200, 1, 2000}, wantCarried{"user@6", 20, 1, 200}, wantCarried{"prompt@3", 2000, 2, 40000})
	})
	t.Run("compaction", func(t *testing.T) {
		s, _, reply := opening()
		s.Compact(reply, st.Summary{Text: tokens(30), Usage: round.Price(1000, 60, 0, 0)})
		s.Reply(st.Reply{Text: "a", Usage: round.Price(2160, 1, 0, 0)})
		checkCarried(t, s, wantCarried{"user@4", 200, 1, 2000}, wantCarried{"summary@6", 60, 1, 600},
			wantCarried{"reply@5", 100, 1, 1000}, wantCarried{"summarising@6", 1060, 1, 16000}, wantCarried{"prompt@3", 2000, 2, 40000})
	})
	t.Run("another tokenizer scales what is there", func(t *testing.T) {
		s, _, _ := opening()
		other := round
		other.ID = "other"
		s.Model(other)
		s.Reply(st.Reply{Text: "a", Usage: other.Price(4400, 1, 0, 0)})
		carried, _ := attribute(t, s)
		if ratio := carried["prompt@3"].Cost / carried["user@4"].Cost; math.Abs(float64(ratio)-10) > 1e-3 || carried["reply@5"].Tokens > 200 {
			t.Errorf("the growth was put on the new reply: %+v", carried)
		}
	})
	t.Run("growth that nothing explains", func(t *testing.T) {
		s, _, _ := opening()
		s.Reply(st.Reply{Text: "a", Usage: round.Price(52200, 1, 0, 0)})
		if carried, _ := attribute(t, s); carried["unattributed@6"].Tokens < 49000 {
			t.Errorf("50,000 tokens were put on a reply of 100: %+v", carried)
		}
	})
}

func TestAttributionAddsUp(t *testing.T) {
	for seed := range uint64(60) {
		rng, s := rand.New(rand.NewPCG(seed, 7)), attributionSession()
		ids := []string{s.Leaf()}
		for range 80 {
			earlier, text := ids[rng.IntN(len(ids))], tokens(rng.IntN(300))
			switch rng.IntN(12) {
			case 0:
				s.BranchTo(earlier)
			case 1:
				s.Edit(earlier, text[:len(text)*rng.IntN(2)])
			case 2:
				s.Compact(earlier, st.Summary{Text: text, Usage: round.Price(10, 10, 0, 0)})
			case 3:
				s.System(st.System{Sections: []st.Section{{Name: fmt.Sprint(rng.IntN(3)), Text: text}}})
			case 4, 5, 6:
				s.User(text)
			default:
				s.Reply(st.Reply{Text: text, Usage: round.Price(rng.IntN(1<<rng.IntN(18)), rng.IntN(900), rng.IntN(2)*rng.IntN(9000), 0)})
			}
			ids = append(ids, s.Leaf())
		}
		carried, total := attribute(t, s)
		var sum float64
		for _, c := range carried {
			sum += float64(c.Cost)
		}
		if !(math.Abs(sum-total) < 1e-8) {
			t.Errorf("seed %d: the parts add up to %.9f of %.9f", seed, sum, total)
		}
	}
}
