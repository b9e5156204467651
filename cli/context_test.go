package cli

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"piscope/analyze"
	"piscope/analyze/window"
	"piscope/internal/sessiontest"
)

func messagesSize(t *testing.T, r window.ContextResult) int64 {
	t.Helper()
	var parts int64
	for _, p := range r.MessageParts {
		parts += p.Tokens
	}
	if got := *r.Categories[len(r.Categories)-1].Tokens; got != parts {
		t.Errorf("Messages is %d, but its parts add up to %d", got, parts)
	}
	return parts
}

func TestContextEqualsPi(t *testing.T) {
	var figures struct {
		Files map[string]struct{ ContextTokens *int64 }
	}
	if err := json.Unmarshal([]byte(fileText(t, filepath.Join(repoRoot(t), "fixtures/pi-figures.json"))), &figures); err != nil {
		t.Fatal(err)
	}
	if len(figures.Files) == 0 {
		t.Fatal("no figures")
	}
	for file, pi := range figures.Files {
		r := runJSON[window.ContextResult](t, demoShell(t), "context", "fixtures/"+file)
		if r.PiTokens == nil || pi.ContextTokens != nil && *r.PiTokens != *pi.ContextTokens {
			t.Errorf("%s: piTokens differ from Pi's", file)
		}
		messagesSize(t, r)
	}
}

func TestContextFollowsEditsCompactionsAndBranches(t *testing.T) {
	text := func(n int) string { return strings.Repeat("x", n) }
	s := sessiontest.New("s", "/work", testNow)
	first := s.User(text(400))
	reply := s.Reply(sessiontest.Reply{Text: text(39), Usage: sessiontest.Sonnet.Price(900, 100, 0, 0)})
	s.Bash(sessiontest.Bash{Command: text(3), Output: text(35)})
	hidden := s.Bash(sessiontest.Bash{Command: "ls", Output: text(4000), Excluded: true})
	s.Edit(first, text(200))
	edited := s.Edit(first, text(40))
	dropped := s.Edit(reply, "")
	kept := s.User(text(80))
	compacted := s.Compact(kept, sessiontest.Summary{Text: text(19), NoUsage: true})
	s.BranchTo(reply)
	s.User("😀😀😀") // six UTF-16 units
	sh := historyShell(t, s)

	const unknown = -1
	for _, c := range []struct {
		at                  string
		pi, messages, total int64
		estimated           bool
	}{
		{first, 100, 100, 100, true},
		{reply, 1000, 110, 1000, false},
		{hidden, 1010, 120, 1010, false}, // 400+39+3+35 and three newlines
		{edited, 30, 30, 30, false},
		{dropped, 20, 20, 20, true},
		{compacted, unknown, 25, 25, true},
		{"line:999", 1002, 112, 1002, false},
	} {
		r := runJSON[window.ContextResult](t, sh, "context", "--at", c.at)
		pi := int64(unknown)
		if r.PiTokens != nil {
			pi = *r.PiTokens
		}
		if got := messagesSize(t, r); pi != c.pi || got != c.messages || r.Total != c.total || r.Estimated != c.estimated {
			t.Errorf("want %+v, got Pi %d, messages %d, total %d, estimated %v", c, pi, got, r.Total, r.Estimated)
		}
		if r.PromptRecorded || r.Categories[0].Tokens != nil {
			t.Errorf("at %s: a prompt that was never recorded has a size", c.at)
		}
	}
	if out := sh.run(t, "context", "--at", "nothing"); out.Status != exitNotFound {
		t.Errorf("an unknown entry gave %+v", out)
	}
	for capacity, want := range map[string]analyze.Level{"1251": analyze.OK, "1250": analyze.Info, "1112": analyze.Info, "1111": analyze.Warn} {
		if r := runJSON[window.ContextResult](t, sh, "context", "--at", reply, "--window", capacity); r.Health != want {
			t.Errorf("1000 of %s is %s, want %s", capacity, r.Health, want)
		}
	}
}
