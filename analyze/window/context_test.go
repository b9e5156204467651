package window_test

import (
	"strings"
	"testing"

	"piscope/analyze"
	"piscope/analyze/window"
	"piscope/internal/analyzetest"
	"piscope/internal/record"
	"piscope/internal/redact"
	st "piscope/internal/sessiontest"
	"piscope/tokenize"
)

// contextAt is the context as of an entry, in a window of capacity tokens, or an unknown one with 0.
func contextAt(in analyzetest.Input, at string, capacity int64) window.ContextResult {
	context := window.NewContext(in.Branch(at), window.ContextOptions{Counter: tokenize.Chars(), Redactor: redact.New()})
	in.Scan(context)
	return context.Result(window.ContextLimits{Window: capacity, Categories: record.DefaultCategories()})
}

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
	for file, pi := range analyzetest.PiFigures[struct{ ContextTokens *int64 }](t) {
		r := contextAt(analyzetest.Fixture(t, file), "", 0)
		if r.PiTokens == nil || pi.ContextTokens != nil && *r.PiTokens != *pi.ContextTokens {
			t.Errorf("%s: piTokens differ from Pi's", file)
		}
		messagesSize(t, r)
	}
}

func TestContextFollowsEditsCompactionsAndBranches(t *testing.T) {
	text := func(n int) string { return strings.Repeat("x", n) }
	s := st.New("s", "/work", analyzetest.Now)
	first := s.User(text(400))
	reply := s.Reply(st.Reply{Text: text(39), Usage: st.Sonnet.Price(900, 100, 0, 0)})
	s.Bash(st.Bash{Command: text(3), Output: text(35)})
	hidden := s.Bash(st.Bash{Command: "ls", Output: text(4000), Excluded: true})
	s.Edit(first, text(200))
	edited := s.Edit(first, text(40))
	dropped := s.Edit(reply, "")
	kept := s.User(text(80))
	compacted := s.Compact(kept, st.Summary{Text: text(19), NoUsage: true})
	s.BranchTo(reply)
	s.User("😀😀😀") // six UTF-16 units
	in := analyzetest.History(t, s)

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
		r := contextAt(in, c.at, 0)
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
	for capacity, want := range map[int64]analyze.Level{1251: analyze.OK, 1250: analyze.Info, 1112: analyze.Info, 1111: analyze.Warn} {
		if r := contextAt(in, reply, capacity); r.Health != want {
			t.Errorf("1000 of %d is %s, want %s", capacity, r.Health, want)
		}
	}
}
