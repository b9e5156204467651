package export

import (
	"strings"
	"testing"
	"time"

	"piscope/internal/scan"
	st "piscope/internal/sessiontest"
)

func one(s *st.Session) inputs { return inputs{"in.jsonl": s.Bytes()} }

func TestRangeOfTurns(t *testing.T) {
	s := st.Numbered(1, "first DB_PASSWORD="+shapeless, "second "+shapeless, "third", "fourth")
	for want, turns := range map[string]Range{"second third": {First: 2, Last: 3}, "third fourth": {First: 3}, "first": {Last: 1}} {
		for _, kind := range []Kind{JSONL, Markdown} {
			_, text := one(s).export(t, Options{As: kind, Range: turns})
			for _, word := range []string{"first", "second", "third", "fourth", shapeless} {
				if strings.Contains(text, word) != strings.Contains(want, word) {
					t.Errorf("%s: want only %s, but see %q in\n%s", kind, want, word, text)
				}
			}
		}
	}
}

func TestFromTheMiddleOfARunHasNoResultWithoutItsCall(t *testing.T) {
	s := st.Numbered(1, "hello")
	s.Run(st.Reply{}, st.Step{Tool: "bash", Result: st.Result{Text: "stray", Duration: time.Hour}})
	since := s.Now().Add(-time.Minute).UnixMilli()
	s.Reply(st.Reply{Text: "kept"})
	if _, text := one(s).export(t, Options{Range: Range{Times: scan.Filter{Since: since}}}); strings.Contains(text, "stray") || !strings.Contains(text, "kept") {
		t.Errorf("got\n%s", text)
	}
}

func TestDropsTheIDsThatNeedOpenAIsReasoning(t *testing.T) {
	s := st.Numbered(1, "hello")
	call := st.Call{ID: "call_1|fc_0a1", Name: "bash", Args: st.Object("id", "x|fc_stays")}
	s.Reply(st.Reply{Thinking: "hm", Calls: []st.Call{call}})
	s.Result(call, st.Result{Text: "ok"})
	if _, text := one(s).export(t, Options{}); strings.Count(text, `"call_1"`) != 2 || !strings.Contains(text, "x|fc_stays") {
		t.Errorf("got\n%s", text)
	}
}

func TestTranscriptShowsAnEditAsADiff(t *testing.T) {
	s := st.Numbered(1, "hello")
	s.Run(st.Reply{}, st.Step{Tool: "edit", Args: st.Object("path", "a.env", "oldText", "A=1\nB=2", "newText", "A=1\nDB_PASSWORD="+shapeless)})
	const want = "### Call · edit · a.env\n\n```diff\n A=1\n-B=2\n+DB_PASSWORD=[REDACTED]\n```"
	if _, text := one(s).export(t, Options{As: Markdown}); !strings.Contains(text, want) {
		t.Errorf("got\n%s", text)
	}
}
