package doctor_test

import (
	"strings"
	"testing"
	"time"

	"piscope/analyze"
	st "piscope/internal/sessiontest"
)

func TestLimitAndRecovery(t *testing.T) {
	const vague = "You have hit your ChatGPT usage limit."
	for name, c := range map[string]struct {
		message         string
		wait            time.Duration
		next            st.Model
		limit, provider analyze.Level
		says            string
	}{
		"another provider answers":      {"429 Weekly limit reached", 0, st.Codex, analyze.Warn, analyze.Warn, "An allowance ran out: anthropic refused 2 requests."},
		"the allowance comes back":      {"429 Weekly limit reached", time.Minute, st.Sonnet, analyze.Warn, analyze.Info, "An allowance"},
		"credit":                        {"402 Insufficient Balance", 0, st.Sonnet, analyze.Warn, analyze.Info, "Credit ran out"},
		"a throttle":                    {"429 Too many requests", time.Hour, st.Sonnet, analyze.OK, analyze.Info, ""},
		"vague and brief":               {vague, 20 * time.Second, st.Sonnet, analyze.OK, analyze.Info, ""},
		"vague and long":                {vague, 30 * time.Minute, st.Sonnet, analyze.Warn, analyze.Info, ""},
		"vague and left":                {vague, 20 * time.Second, st.Codex, analyze.Warn, analyze.Warn, ""},
		"an overload, another model":    {"529 Overloaded", 0, st.Haiku, analyze.OK, analyze.Info, ""},
		"an overload, another provider": {"529 Overloaded", 0, st.Codex, analyze.OK, analyze.Warn, ""},
		"no message":                    {"", 0, st.Sonnet, analyze.Unknown, analyze.Info, "2 errors had no message"},
	} {
		t.Run(name, func(t *testing.T) {
			s := asked("s")
			s.Model(st.Sonnet)
			s.Reply(st.Reply{Stop: "error", Error: c.message})
			s.Reply(st.Reply{Stop: "error", Error: c.message})
			s.Wait(c.wait)
			s.Model(c.next)
			s.Reply(st.Reply{Text: "ok"})
			r := diagnose(t, 0, s)
			limit, provider := findings(r, "limit"), findings(r, "provider")
			if len(limit) != 1 || limit[0].Level != c.limit || !strings.Contains(limit[0].Message, c.says) || provider[0].Level != c.provider {
				t.Fatalf("got %s and %s, want %s and %s", st.JSON(limit), st.JSON(provider), c.limit, c.provider)
			}
			if c.limit == analyze.Warn && !strings.Contains(analyze.OrZero(limit[0].Command), "limits") {
				t.Errorf("the finding does not point to limits: %s", st.JSON(limit))
			}
		})
	}
}
