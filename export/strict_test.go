package export

import (
	"os"
	"slices"
	"strings"
	"testing"

	"piscope/analyze/exported"
	"piscope/export/rewrite"
	"piscope/internal/redact"
)

const (
	nameless = "q7Zx9Kq2Vb8Nw4Jt6Rm1Yc3Hd5Pf0Gs"
	oddID    = "Wk4Tz8Qv2Xn6Jb9Rc1Mh7Fp3Dy5"
)

// personal has a name before the path that gives it away, and structure that looks like what is masked.
var personal = strings.NewReplacer("RANDOM", nameless, "ODD", oddID).Replace(
	`{"type":"session","version":3,"id":"ODDs","timestamp":"2026-06-01T09:00:00.000Z","cwd":"/srv/jdoe/app"}
{"type":"session_info","id":"a0","parentId":null,"timestamp":"2026-06-01T09:00:00.000Z","name":"for jdoe"}
{"type":"message","id":"a1","parentId":"a0","timestamp":"2026-06-01T09:00:01.000Z","message":{"role":"user","content":"I am jdoe at 10.1.2.3; use RANDOM and RANDOM"}}
{"type":"message","id":"a2","parentId":"a1","timestamp":"2026-06-01T09:00:02.000Z","message":{"role":"assistant","provider":"local","model":"jdoe-7b","content":[{"type":"thinking","thinking":"RANDOM"},{"type":"toolCall","id":"ODD","name":"read","arguments":{"path":"/Users/jdoe/a"}}],"usage":{"input":5,"output":2,"totalTokens":7,"cost":{"total":0.5}},"stopReason":"toolUse"}}
{"type":"message","id":"a3","parentId":"a2","timestamp":"2026-06-01T09:00:03.000Z","message":{"role":"toolResult","toolCallId":"ODD","toolName":"read","content":[{"type":"text","text":"RANDOM"}],"details":{"userId":"ann@corp.example"}}}
`)

func TestStricterMasksLeaveStructure(t *testing.T) {
	in, both := inputs{"s.jsonl": []byte(personal)}, redact.Masks{Random: true, Personal: true}
	for _, o := range []Options{{Masks: both}, {Masks: both, As: Markdown}, {Masks: both, Keep: rewrite.Metadata}} {
		r, text := in.export(t, o)
		for _, gone := range []string{nameless, "jdoe", "10.1.2.3", "ann@"} {
			if strings.Contains(strings.ReplaceAll(text, "jdoe-7b", ""), gone) {
				t.Errorf("%+v left %s in\n%s", o, gone, text)
			}
		}
		ids := 3
		if o.As == Markdown {
			ids = 1
		}
		if strings.Count(text, oddID) != ids || !strings.Contains(text, "jdoe-7b") {
			t.Errorf("%+v changed an id or the model:\n%s", o, text)
		}
		if !slices.Contains(r.Removed, exported.Removal{Kind: "random string", Secret: true, Count: 3}) {
			t.Errorf("%+v removed %v", o, r.Removed)
		}
	}
}

func TestPersonalMaskNamesFolders(t *testing.T) {
	other := strings.ReplaceAll(personal, oddID, "b")
	r, _ := inputs{"--srv-jdoe-app--/1.jsonl": []byte(personal), "--home-ann-x--/2.jsonl": []byte(other)}.export(t, Options{Masks: redact.Masks{Personal: true}})
	folders, err := os.ReadDir(*r.Output)
	must(t, err)
	if len(folders) != 2 || folders[0].Name() != "--home-[user]-x--" || folders[1].Name() != "--srv-[user]-app--" {
		t.Errorf("wrote %v", folders)
	}
}

func TestReviewNamesLinesOfWhatIsWritten(t *testing.T) {
	in := inputs{"s.jsonl": []byte(strings.ReplaceAll(personal, oddID+"s", "s1"))}
	for _, c := range []struct {
		o    Options
		want []int
	}{
		{Options{}, []int{3, 5}},
		{Options{As: Markdown}, []int{3, 5}},
		{Options{Keep: rewrite.Metadata}, nil},
		{Options{Masks: redact.Masks{Random: true}}, nil},
	} {
		r, _ := in.export(t, c.o)
		var lines []int
		for _, at := range r.StillRandom.Places {
			lines = append(lines, at.Line)
		}
		if !slices.Equal(lines, c.want) || r.StillRandom.Lines != int64(len(c.want)) {
			t.Errorf("%+v: got %+v, want lines %v", c.o, r.StillRandom, c.want)
		}
	}
}
