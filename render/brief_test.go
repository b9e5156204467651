package render

import (
	"strings"
	"testing"
	"time"
)

func TestBriefFormsAreUsedOnlyWhenShortOfRoom(t *testing.T) {
	now := time.Date(2026, 7, 10, 9, 0, 0, 0, time.UTC)
	table := &Table{Columns: []Column{{Name: "Last activity", Short: "Ago", Brief: BriefAge}, {Name: "Messages", Short: "Msgs", Drop: 1}}}
	table.Add(Time(now.Add(-72*time.Hour).UnixMilli()), Count(7))
	wantLines(t, renderBlocks(t, Options{Width: 26, Now: now}, table),
		"Last activity     Messages", strings.Repeat("─", 26), "2026-07-07 09:00         7")
	wantLines(t, renderBlocks(t, Options{Width: 25, Now: now}, table), "Ago  Msgs", strings.Repeat("─", 9), "3d      7")
}

func TestBriefAge(t *testing.T) {
	o := Options{Now: time.Date(2026, 7, 10, 9, 0, 0, 0, time.UTC), Location: time.UTC}
	for age, want := range map[time.Duration]string{
		0: "0m", 59 * time.Minute: "59m", 47 * time.Hour: "47h", 48 * time.Hour: "2d", 140 * 24 * time.Hour: "20w", -24 * time.Hour: "2026-07-11",
	} {
		if got := BriefAge("", Time(o.Now.Add(-age).UnixMilli()), o); got != want {
			t.Errorf("%v ago is %q, want %q", age, got, want)
		}
	}
}

func TestPlacesUseAliases(t *testing.T) {
	o := Options{Aliases: map[string]string{"many.jsonl": "7c1e", "only.jsonl": ""}}
	for want, c := range map[string]Cell{
		"7c1e:12": Place("many.jsonl", 12), "line 12": Place("only.jsonl", 12),
		"only.jsonl": Place("only.jsonl", 0), "other.jsonl:3": Place("other.jsonl", 3),
	} {
		if got := o.Screen(c); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestPathsWrapBetweenTheirParts(t *testing.T) {
	facts := new(Facts)
	facts.Add("At", Text("/home/someone/project/main.go:7"))
	wantLines(t, renderBlocks(t, Options{Width: 24}, facts), "At  /home/someone/", "    project/main.go:7")
}

func TestMarkdownKeepsWhatATerminalCuts(t *testing.T) {
	table := &Table{Columns: []Column{{Name: "Name", Fit: CutEnd, Max: 6}}}
	table.Add(Text("a rather long name"))
	wantLines(t, renderBlocks(t, Options{Format: FormatMarkdown}, table), "| Name |", "| --- |", "| a rather long name |")
}
