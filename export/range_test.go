package export

import (
	"slices"
	"strings"
	"testing"
	"time"

	"piscope/analyze"
	"piscope/analyze/exported"
	"piscope/export/rewrite"
	"piscope/internal/record"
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

func TestRangeDropsASummaryOfEarlierTurns(t *testing.T) {
	s := st.Numbered(1, "first", "second")
	s.Compact(s.Leaf(), st.Summary{Text: "They spoke of a merger."})
	in := inputs{"in.jsonl": []byte(strings.Replace(string(s.Bytes()), `"summary":`, `"details":{"readFiles":["merger.txt"]},"summary":`, 1))}
	counted := exported.Removal{Kind: "summary of earlier turns", Count: 1}
	for _, kind := range []Kind{JSONL, Markdown} {
		all, text := in.export(t, Options{As: kind, Range: Range{First: 2}, Keep: rewrite.Everything})
		if !strings.Contains(text, "merger") {
			t.Errorf("%s of everything:\n%s", kind, text)
		}
		if r, text := in.export(t, Options{As: kind, Range: Range{First: 2}}); strings.Contains(text, "merger") || r.Spend != all.Spend || !slices.Contains(r.Removed, counted) {
			t.Errorf("%s: got %+v and\n%s", kind, r, text)
		}
		if _, text := in.export(t, Options{As: kind, Range: Range{First: 1}}); !strings.Contains(text, "merger") {
			t.Errorf("%s from the first turn:\n%s", kind, text)
		}
	}
}

func TestCheckRefusesAnExportThatLacksTheRangesSpend(t *testing.T) {
	want := analyze.Total{}
	want.Add(&record.Usage{Input: 5, Cost: record.Cost{Total: 0.48}})
	if err := new(figures).spent(want); err == nil || !strings.Contains(err.Error(), "$0.48") {
		t.Errorf("got %v", err)
	}
}
