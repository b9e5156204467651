package cli

import (
	"testing"

	"piscope/analyze/window"
	"piscope/internal/sessiontest"
)

func TestContextTakesAnEntryAndAWindow(t *testing.T) {
	s := sessiontest.New("s", "/work", testNow)
	s.User("go")
	reply := s.Reply(sessiontest.Reply{Text: "ok", Usage: sessiontest.Sonnet.Price(900, 100, 0, 0)})
	s.Reply(sessiontest.Reply{Text: "more", Usage: sessiontest.Sonnet.Price(1900, 100, 0, 0)})
	sh := historyShell(t, s)
	if r := runJSON[window.ContextResult](t, sh, "context", "--at", reply, "--window", "1250"); r.Total != 1000 || *r.Used != 0.8 {
		t.Errorf("%d tokens fill %v of the window, want 1000 and 0.8", r.Total, *r.Used)
	}
	if out := sh.run(t, "context", "--at", "nothing"); out.Status != exitNotFound {
		t.Errorf("an unknown entry gave %+v", out)
	}
}
