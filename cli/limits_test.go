package cli

import (
	"fmt"
	"math"
	"regexp"
	"strings"
	"testing"
	"time"

	"piscope/analyze/limits"
	st "piscope/internal/sessiontest"
)

var planModel = st.Model{Provider: "zai", ID: "glm-5", API: "openai-completions"}

const fiveHourLimit = "429 Usage limit reached for 5 hour"

func planSession(id, cwd string, age time.Duration) *st.Session {
	s := st.New(id, cwd, testNow.Add(-age))
	s.Model(planModel)
	s.User("Go.")
	return s
}

func spendOnPlan(s *st.Session, tokens int) {
	s.Reply(st.Reply{Text: "Done.", Usage: planModel.Price(tokens, 0, 0, 0), Duration: time.Second})
}

func refuse(s *st.Session, message string) {
	s.Reply(st.Reply{Stop: "error", Error: message, Usage: new(st.Usage), Duration: time.Second})
}

func TestLimitsFollowTimeAcrossSessionsWhateverTheFilter(t *testing.T) {
	a := planSession("aaaa", "/w/a", 10*time.Hour)
	spendOnPlan(a, 9000) // before the span
	a.Wait(5 * time.Hour)
	spendOnPlan(a, 100)
	fork := a.Fork("ffff", a.Leaf(), a.Now().Add(time.Minute))
	spendOnPlan(fork, 20)
	a.Wait(2 * time.Hour)
	refuse(a, fiveHourLimit)
	a.Model(st.Sonnet)
	a.Reply(st.Reply{Text: "Done.", Usage: st.Dollars(2)})
	a.Wait(2 * time.Hour)
	a.Model(planModel)
	spendOnPlan(a, 7)
	b := planSession("bbbb", "/w/b", 4*time.Hour) // read last, yet earlier than a's refusal
	spendOnPlan(b, 3)
	b.Wait(59 * time.Minute)
	b.Reply(st.Reply{Text: "Under way at the refusal.", Usage: planModel.Price(50, 0, 0, 0), Duration: 10 * time.Minute})
	refuse(b, fiveHourLimit)
	sh := historyShell(t, a, fork, b)

	const hit = "hits.#=1; hits.0.attempts=2; hits.0.sessionCount=2; hits.0.used.tokens.total=123; hits.0.used.requests=3; hits.0.usedOn.sessions.#=3; " +
		"hits.0.usedOn.sessions.0.tokens=100; hits.0.elsewhere.0.cost=2; providers.#(provider==\"zai\").leastAtHit.tokens.total=123"
	for _, filter := range []string{"", "--since 200m", "--workspace /w/b", "--model GLM"} {
		wantJSON(t, sh, hit, strings.Fields("limits "+filter)...)
	}
	for _, filter := range []string{"--since 2h", "--until 4h", "--workspace /w/c", "--model sonnet"} {
		wantJSON(t, sh, "hits.#=0", strings.Fields("limits "+filter)...)
	}
	wantJSON(t, sh, "hits.0.used.tokens.total=9123", "limits", "--span", "7d")

	// Only the fork is in this span, so it alone is read again.
	refuse(fork, fiveHourLimit)
	h, share := runJSON[limits.Result](t, historyShell(t, a, fork), "limits", "--span", "30s").Hits[0], 0.0
	for _, c := range h.UsedOn.Content {
		share += c.Share
	}
	if h.Used.Tokens.Total != 20 || math.Abs(share-1) > 1e-6 {
		t.Errorf("%+v went on %+v", h.Used, h.UsedOn)
	}
}

func TestLimitsSplitOverlappingSpansAsWhyDoes(t *testing.T) {
	s := st.New("aaaa", "/w", testNow.Add(-30*time.Hour))
	s.Model(st.Sonnet)
	for i := range 6 {
		s.User("Go on.")
		for range 3 {
			s.Run(st.Reply{}, st.Step{Tool: "read", Args: st.Object("path", fmt.Sprint(i)), Result: st.Result{Text: strings.Repeat("word ", 900*(i+1))}})
		}
		s.Wait(time.Minute)
		refuse(s, fiveHourLimit)
		s.Wait(2 * time.Hour)
	}
	sh := historyShell(t, s)
	hits := runJSON[limits.Result](t, sh, "limits").Hits
	if len(hits) != 6 {
		t.Fatalf("%d hits", len(hits))
	}
	for _, h := range hits {
		spell := func(ms int64) string { return time.UnixMilli(ms).UTC().Format(time.RFC3339) }
		span := []string{"--since", spell(h.Start()), "--until", spell(h.Time)}
		why := runJSON[struct {
			Sources   []limits.ContentPart
			CacheLoss limits.Part
		}](t, sh, append([]string{"why"}, span...)...)
		got, want, share := h.UsedOn.Content[0], why.Sources[0], 0.0
		for _, c := range h.UsedOn.Content {
			share += c.Share
		}
		if got.Name != "read" || math.Abs(float64(got.Cost-want.Cost)) > 1e-6 || math.Abs(share-1) > 1e-6 || math.Abs(float64(h.UsedOn.CacheLoss.Cost-why.CacheLoss.Cost)) > 1e-6 {
			t.Errorf("line %d: got %+v, want %+v", h.Line, h.UsedOn, why)
		}
	}
}

func TestLimitsCountThrottlesAndMaskMessages(t *testing.T) {
	const secret = "zq8Lw2vXk4Tn7Rb1"
	s := planSession("aaaa", "/w", time.Hour)
	s.Run(st.Reply{}, st.Step{Tool: "bash", Args: st.Object("command", "cat .env"), Result: st.Result{Text: "DB_PASSWORD=" + secret}})
	for range 3 {
		refuse(s, "429 Too many requests")
		spendOnPlan(s, 1)
	}
	refuse(s, "402 Insufficient credits for ann@example.com with "+secret)
	sh := historyShell(t, s)
	wantJSON(t, sh, "hits.#=4; hitCount=1; hits.0.kind=credit; throttles.0.count=3", "limits")
	for _, format := range []string{"table", "json", "csv", "markdown"} {
		if out := sh.ok(t, "limits", "--format", format).Stdout; strings.Contains(out, secret[:4]) || strings.Contains(out, "ann@") || !strings.Contains(out, "Insufficient") {
			t.Errorf("%s:\n%s", format, out)
		}
	}
}

func TestLimitsMakeNoProviderOfSpendWithNoModel(t *testing.T) {
	s := planSession("aaaa", "/w", time.Hour)
	s.Run(st.Reply{}, st.Step{Tool: "ask", Result: st.Result{Text: "ok", Usage: st.Dollars(1)}})
	wantJSON(t, historyShell(t, s), "providers.#=1; providers.0.provider=zai", "limits")
}

func TestScreensRankUnpricedWorkFirstAndScriptsKeepTheOrderOfCost(t *testing.T) {
	s := planSession("aaaa", "/w/a", 3*time.Hour)
	spendOnPlan(s, 9000)
	refuse(s, fiveHourLimit)
	s.Wait(2 * time.Hour)
	s.User("Go on.")
	s.Model(st.Model{Provider: "router", ID: "zai/glm-5"})
	s.Reply(st.Reply{Text: "Done.", Usage: st.Haiku.Price(100, 0, 0, 0)})
	sh := historyShell(t, s)
	for command, want := range map[string]string{
		"overview":                         `(?s)\nzai/glm-5 +9k.*\nrouter/`,
		"stats aaaa":                       `(?s)\nzai/glm-5 .*\nrouter/`,
		"usage --by provider":              `(?s)\nzai .*\nrouter `,
		"usage --by provider --format csv": `(?s)\nrouter,.*\nzai,`,
		"usage --model ^zai/":              `\nTotal +9k `,
		"usage --model zai/":               `\nTotal +9.1k `,
		"sessions":                         `\naaaa.*≥\$0.0001`,
		"diff --split 2h":                  `\nBefore .* 9k +9k\n`,
	} {
		if out := sh.ok(t, strings.Fields(command)...).Stdout; !regexp.MustCompile(want).MatchString(out) {
			t.Errorf("%s: no %s in\n%s", command, want, out)
		}
	}
}
