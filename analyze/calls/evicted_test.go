package calls_test

import (
	"strings"
	"testing"

	"piscope/analyze/calls"
	"piscope/internal/analyzetest"
	st "piscope/internal/sessiontest"
)

func TestEvictedFailuresAreNotAlike(t *testing.T) {
	const notice = "[Compacted history content evicted to durable cold storage]"
	evicted := func(path string) string {
		return `"evictedContent":{"payloads":{"message.content.0.` + path + `":{"originalChars":5000}}},`
	}
	s := st.New("s", "/app", st.Now)
	for range 3 {
		s.Run(st.Reply{}, st.Step{Tool: "bash", Args: st.Object("command", notice), Result: st.Result{Text: notice, IsError: true}})
	}
	const reply, result = `"message":{"role":"assistant"`, `"message":{"role":"toolResult"`
	tools := calls.NewTools(nil, true)
	analyzetest.Text(t, strings.NewReplacer(reply, evicted("arguments.command")+reply, result, evicted("text")+result).Replace(string(s.Bytes()))).Scan(tools)
	if got := tools.Result(0, 0).Failures; len(got) != 1 || got[0].Count != 3 || got[0].Alike || got[0].Subject != nil || got[0].Message != "(no longer in the file)" {
		t.Errorf("got %+v, want 3 failures with no subject that are not alike", got)
	}
}
