package report

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"piscope/analyze/window"
	"piscope/internal/record"
	"piscope/render"
)

func contextOf(capacity, system, messages int64) window.ContextResult {
	r := window.ContextResult{
		Total: system + messages, Tokenizer: "chars/4", PromptRecorded: true, Buffer: new(int64(16384)),
		Categories: []window.CategorySize{{ID: "system", Tokens: &system}, {ID: "tools"}, {ID: "messages", Tokens: &messages}},
	}
	if capacity > 0 {
		r.Window, r.Free = &capacity, new(max(capacity-r.Total-*r.Buffer, 0))
	}
	return r
}

func contextAt60(t *testing.T, r window.ContextResult) string {
	t.Helper()
	var out strings.Builder
	err := render.WriteView(&out, Context(r, ContextOptions{}), "", render.Options{Width: 60})
	text := out.String()
	tooWide := slices.ContainsFunc(strings.Split(text, "\n"), func(line string) bool { return render.TextWidth(line) > 60 })
	if err != nil || strings.Contains(text, "…") || tooWide {
		t.Fatalf("does not fit 60 columns (error %v):\n%s", err, text)
	}
	return text
}

func TestContextGrid(t *testing.T) {
	for name, c := range map[string]struct {
		window, system, messages int64
		want                     map[string]int
	}{
		"a tiny part has no cell": {200_000, 10, 50_000, map[string]int{"messages": 25, "free": 67, "buffer": 8}},
		"tiny parts share a cell": {200_000, 300, 200, map[string]int{"system": 1, "free": 91, "buffer": 8}},
		"halves do not round up":  {200_000, 3200, 3000, map[string]int{"system": 2, "messages": 1, "free": 89, "buffer": 8}},
		"wide":                    {1_000_000, 10_000, 50_000, map[string]int{"system": 2, "messages": 10, "free": 185, "buffer": 3}},
		"overfull":                {200_000, 40_000, 360_000, map[string]int{"system": 10, "messages": 90}},
		"into the buffer":         {200_000, 10_000, 180_000, map[string]int{"system": 5, "messages": 90, "buffer": 5}},
		"unknown window":          {0, 1000, 3000, map[string]int{"system": 25, "messages": 75}},
		"nothing":                 {0, 0, 0, nil},
	} {
		r, got := contextOf(c.window, c.system, c.messages), map[string]int{}
		for _, id := range slices.Concat(ContextGrid(r)...) {
			got[id]++
		}
		if !maps.Equal(got, c.want) {
			t.Errorf("%s: cells = %v, want %v", name, got, c.want)
		}
		contextAt60(t, r)
	}
}

func TestContextSaysWhatIsUnknown(t *testing.T) {
	r := contextOf(0, 1000, 3000)
	r.Estimated, r.OnDemand, r.TokenizerFailure = true, []string{"docs"}, new("exit status 1")
	text := contextAt60(t, r)
	for _, want := range []string{"~4k tokens", "estimated", "--window N", "not recorded", "No tool of docs is declared", "exit status 1"} {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in:\n%s", want, text)
		}
	}
	if strings.Contains(text, "Free space") || strings.Contains(text, "buffer") {
		t.Errorf("shows parts of an unknown window:\n%s", text)
	}
}

func TestCategoriesHaveDistinctGlyphs(t *testing.T) {
	categories := append(record.DefaultCategories(),
		record.Category{ID: "a", Label: "Style"}, record.Category{ID: "b", Label: "Style"}, record.Category{ID: "c", Label: "规则"})
	seen := map[string]bool{}
	for id, glyph := range newContextKey(categories).glyphs {
		if seen[glyph.String()] || render.TextWidth(glyph.String()) != 1 {
			t.Errorf("%s has the glyph %q", id, glyph.String())
		}
		seen[glyph.String()] = true
	}
}

func TestGrowthChartKeepsPeaksAndCompactions(t *testing.T) {
	for _, n := range []int{1, 2, 13, 49, 50, 51, 999, 100_000} {
		g := &window.GrowthResult{Points: slices.Repeat([]window.GrowthPoint{{Tokens: 100}}, n), CompactedSince: true}
		g.Points[n/2] = window.GrowthPoint{Tokens: 180_400, Compacted: true}
		r := contextOf(200_000, 1, 1)
		r.Growth = g
		text := contextAt60(t, r)
		_, top, _ := strings.Cut(text, "180.4k ┤")
		top, _, _ = strings.Cut(top, "\n")
		if !strings.Contains(top, "█") || strings.Count(text, "▲") != 3 || !strings.Contains(text, " "+render.FormatCount(int64(n))+"\n") {
			t.Errorf("%d requests: the peak, a compaction or the last request is missing:\n%s", n, text)
		}
	}
}

func TestContextSaysWhereAnUnrecordedPromptIs(t *testing.T) {
	for want, r := range map[string]window.ContextResult{
		"The total leaves them out":                    {Estimated: true},
		"whatever the estimate of the messages misses": {Unattributed: 45_000},
		"so it is too high":                            {},
	} {
		if got := strings.Join(strings.Fields(contextAt60(t, r)), " "); !strings.Contains(got, want) {
			t.Errorf("no %q in %q", want, got)
		}
	}
}

func TestContextSaysWhyItsSizesAreSmaller(t *testing.T) {
	r := contextOf(200000, 0, 3000)
	r.PromptRecorded, r.Unattributed = false, 2000
	if text := strings.Join(strings.Fields(contextAt60(t, r)), " "); !strings.Contains(text, "`why` often shows them larger") {
		t.Errorf("no word of the difference in: %s", text)
	}
}
