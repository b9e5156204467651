package carry_test

import (
	"math"
	"strings"
	"testing"

	"piscope/analyze"
	"piscope/analyze/carry"
	"piscope/internal/analyzetest"
	st "piscope/internal/sessiontest"
)

func carriedIn(t *testing.T, file string) (all []carry.Carried) {
	t.Helper()
	analyzetest.Text(t, file).Scan(carry.NewAttribution(nil, func(c *carry.Carried) { all = append(all, *c) }))
	return all
}

func TestAFileThatStartsMidwayHasNoHugePrompt(t *testing.T) {
	s := attributionSession()
	s.User(tokens(100_000))
	s.User("Go on.")
	s.Reply(st.Reply{Text: "ok", Usage: round.Price(100_000, 1, 0, 0)})
	var names []string
	for _, c := range carriedIn(t, strings.SplitAfterN(string(s.Bytes()), "\n", 4)[3]) {
		if c.Kind == analyze.Unattributed {
			names = append(names, c.Name)
		}
	}
	if got := strings.Join(names, "; "); got != "prompt, tools and conversation cut off" {
		t.Errorf("unattributed: %q", got)
	}
}

func TestEvictedTextKeepsItsCost(t *testing.T) {
	const notice = "[Compacted history content evicted to durable cold storage]"
	s := attributionSession()
	s.User(tokens(100))
	for i := range 2 { // each round adds a call of 10 tokens and a result of 10,000
		s.Run(st.Reply{Usage: round.Price(100+i*10_010, 10, 0, 0)}, st.Step{Tool: "read", Args: st.Object("path", "a.go"), Result: st.Result{Text: notice}})
	}
	s.Reply(st.Reply{Text: "ok", Usage: round.Price(20_120, 1, 0, 0)})
	file := strings.ReplaceAll(string(s.Bytes()), `"message":{"role":"toolResult"`,
		`"evictedContent":{"payloads":{"message.content.0.text":{"originalChars":40000}}},"message":{"role":"toolResult"`)
	results := 0
	for _, c := range carriedIn(t, file) {
		if c.Kind != analyze.ToolOutput {
			continue
		}
		if results++; math.Abs(c.Tokens-10_000) > 1 {
			t.Errorf("line %d: %.0f tokens; want 10000", c.Line, c.Tokens)
		}
	}
	if results != 2 {
		t.Errorf("got %d results, want 2", results)
	}
}
