package secrets

import (
	"testing"
	"time"

	"piscope/internal/analyzetest"
	st "piscope/internal/sessiontest"
)

func TestWhatIsLearnedAndWhereItIsMasked(t *testing.T) {
	s := st.New("s", "/work", time.UnixMilli(1e12))
	s.User("go")
	s.Run(st.Reply{Thinking: "DB_PASSWORD=zq81kfw7x and TOKEN_PASSWORD=postgres"},
		st.Step{Tool: "x", Args: st.Object("password", "aé\"b12345")},
		st.Step{Tool: "read", Args: st.Object("path", ".env"), Result: st.Result{Text: "SHOP_THING=TulipRaven42"}},
		st.Step{Tool: "read", Args: st.Object("path", "notes.txt"), Result: st.Result{Text: "SHOP_THING=HarborOtter17"}},
		st.Step{Tool: "read", Args: st.Object("path", "config/master.key"), Result: st.Result{Text: "sunshine\n"}},
		st.Step{Tool: "codemode", Result: st.Result{Text: "INNER_THING=WinterMaple55", Nested: []st.Nested{{Name: "read", Args: st.Object("path", ".env")}}}})
	learner := NewLearner()
	analyzetest.History(t, s).Scan(learner)
	r, _ := learner.Teach(nil)
	for text, want := range map[string]string{
		"use zq81kfw7x, TulipRaven42 or WinterMaple55": "use [REDACTED], [REDACTED] or [REDACTED]",
		"use aé\"b12345":             "use [REDACTED]",
		"cut at TulipRa…":            "cut at [REDACTED]…",
		"first\nsunshine\nlast":      "first\n[REDACTED]\nlast",
		"a day of sunshine":          "a day of sunshine",
		"postgres and HarborOtter17": "postgres and HarborOtter17",
	} {
		if got := r.String(text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}
