package render

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func renderBlocks(t testing.TB, o Options, blocks ...Block) string {
	t.Helper()
	var out strings.Builder
	var v View
	v.Add(blocks...)
	if err := WriteView(&out, v, "", o); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func wantLines(t *testing.T, got string, lines ...string) {
	t.Helper()
	if want := strings.Join(lines, "\n") + "\n"; got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

// everyBlock puts text in every place that takes some.
func everyBlock(text string) []Block {
	facts := &Facts{Heading: text}
	facts.Add(text, Text(text), Count(1))
	table := &Table{Heading: text, Top: 1, More: text, Total: []Cell{Text(text)}, Columns: []Column{
		{Name: "A", Fit: CutEnd}, {Name: "B", Fit: CutStart}, {Name: "C", Fit: Wrap}, {Name: text, Drop: 1}, {},
	}}
	table.Group(text)
	table.Add(Text(text), Text(text), Text(text).Tone(Bad), Count(5), Bar(0.5))
	table.Add(Text(text))
	return []Block{
		table, facts, Note{Text: text}, Prose{Heading: text, Text: text}, &Table{Empty: text},
		Beside{Left: Lines{Heading: text, Rows: [][]Cell{{Text(text).Color(RGB(1, 2, 3))}}}, Right: facts},
	}
}

func TestTableLayout(t *testing.T) {
	table := &Table{Top: 2, More: "use --all", Columns: []Column{{Name: "tool_name"}, {Name: "Calls"}, {Name: "x", Only: CSVOnly}}}
	table.Group("Built in")
	table.Add(Text("  read"), Count(1200))
	table.Add(Text("bash"), Unknown())
	table.Add(Text("edit"), Count(1))
	table.Total = []Cell{Text("Total"), Count(1201)}
	wantLines(t, renderBlocks(t, Options{}, table),
		"tool_name  Calls",
		"────────────────",
		"Built in",
		"  read     1,200",
		"bash           ?",
		"… 1 more · use --all",
		"────────────────",
		"Total      1,201")
	table.Tail, table.Top, table.Total = true, 1, nil
	wantLines(t, renderBlocks(t, Options{}, table),
		"tool_name  Calls", "────────────────", "… 2 more · use --all", "Built in", "edit           1")
	if got := renderBlocks(t, Options{AllRows: true}, table); strings.Contains(got, "more") || !strings.Contains(got, "read") {
		t.Errorf("AllRows hid rows:\n%s", got)
	}
}

func TestWideCharactersAlign(t *testing.T) {
	const family = "👨\u200d👩\u200d👧"
	table := &Table{Columns: []Column{{}, {}}}
	for _, s := range []string{"abcd", "日本", family, "e\u0301", "❤\ufe0f", ""} {
		table.Add(Text(s), Count(1))
	}
	wantLines(t, renderBlocks(t, Options{}, table),
		"abcd  1", "日本  1", family+"    1", "e\u0301     1", "❤\ufe0f    1", "      1")
}

func TestNarrowTableDropsThenCuts(t *testing.T) {
	table := &Table{Columns: []Column{{Name: "Path", Fit: CutStart}, {Name: "Low", Drop: 1}, {Name: "High", Drop: 2}}}
	table.Add(Text("/home/someone/project/src/main.go"), Count(1), Count(2))
	wantLines(t, renderBlocks(t, Options{Width: 25}, table),
		"Path                  Low", strings.Repeat("─", 25), "…/src/main.go           1")
}

func TestFactsWrapAtSeparators(t *testing.T) {
	facts := &Facts{}
	facts.Add("Tokens", Text("12k in · 3k out · 1m cache read"))
	facts.Add("Cost", Cost(2), Blank(), Text("recorded"))
	wantLines(t, renderBlocks(t, Options{Width: 32}, facts),
		"Tokens  12k in · 3k out", "        1m cache read", "Cost    $2.00 recorded")
}

func TestBeside(t *testing.T) {
	b := Beside{Left: Lines{Rows: [][]Cell{{Text("ab"), Text("cd")}}}, Right: Lines{Rows: [][]Cell{{Text("one")}, {Text("two")}}}}
	wantLines(t, renderBlocks(t, Options{Width: 11}, b), "abcd    one", "        two")
	wantLines(t, renderBlocks(t, Options{Width: 9}, b), "abcd  one", "      two")
	wantLines(t, renderBlocks(t, Options{Width: 8}, b), "abcd", "", "one", "two")
}

func TestAnyTextFitsAndStaysText(t *testing.T) {
	pieces := []string{"word", " ", "  ", " · ", "日本語", "👩\u200d💻", "\x1b]0;x\a", "\n", "\t", "\u009b", "\u202e", "\xff", "\x00", "/a/long/path"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		text := "x"
		for range random.IntN(30) {
			text += pieces[random.IntN(len(pieces))]
		}
		o := Options{Width: 30 + random.IntN(100)}
		plain := renderBlocks(t, o, everyBlock(text)...)
		for line := range strings.SplitSeq(plain, "\n") {
			if TextWidth(line) > o.Width || strings.HasSuffix(line, " ") ||
				strings.ContainsAny(line, "\x1b\a\t\x00\u009b\u202e") || strings.ToValidUTF8(line, "") != line {
				t.Fatalf("width %d, text %q: bad line %q", o.Width, text, line)
			}
		}
		o.Color = true
		parts := strings.Split(renderBlocks(t, o, everyBlock(text)...), "\x1b[")
		for i := 1; i < len(parts); i++ {
			_, parts[i], _ = strings.Cut(parts[i], "m")
		}
		if got := strings.Join(parts, ""); len(parts) == 1 || got != plain {
			t.Fatalf("colour is missing or changed the layout:\n%s\nwant:\n%s", got, plain)
		}
	}
}

func BenchmarkTerminalTable(b *testing.B) {
	table := &Table{Columns: []Column{{Name: "Name", Fit: CutEnd}, {Name: "Tokens"}, {Name: "Cost"}, {}}}
	for i := range 10_000 {
		table.Add(Textf("session %d", i), Tokens(int64(i)*977), Cost(float64(i)/7), Bar(float64(i)/1e4))
	}
	for b.Loop() {
		renderBlocks(b, Options{Width: 80}, table)
	}
}
