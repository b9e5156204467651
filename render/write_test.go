package render

import (
	"errors"
	"io"
	"strings"
	"testing"
	"time"

	"piscope/internal/redact"
)

var everyFormat = []Format{FormatTable, FormatMarkdown, FormatCSV, FormatJSON}

// writeEverywhere writes text in every place that the format has for some.
func writeEverywhere(w io.Writer, text string, o Options) error {
	if o.Format == FormatJSON {
		return WriteJSON(w, o, struct{ Values map[string]string }{map[string]string{text: text}})
	}
	return WriteView(w, View{Title: text, Blocks: append(everyBlock(text), Prose{Text: text, Code: true})}, text, o)
}

func TestSecretsAreMaskedBeforeAnyCut(t *testing.T) {
	secret := "gh" + "p_" + strings.Repeat("Zq7x", 9)
	for _, format := range everyFormat {
		var out strings.Builder
		if err := writeEverywhere(&out, "see "+secret, Options{Format: format, Width: 40, Redactor: redact.New()}); err != nil {
			t.Fatal(err)
		}
		if got := out.String(); strings.Contains(strings.ToLower(got), "q7x") || !strings.Contains(got, "REDACTED") {
			t.Errorf("%s:\n%s", format, got)
		}
	}
}

func TestWriterErrorsAreReturned(t *testing.T) {
	r, w := io.Pipe()
	_ = r.Close()
	for _, format := range everyFormat {
		if err := writeEverywhere(w, "x", Options{Format: format}); !errors.Is(err, io.ErrClosedPipe) {
			t.Errorf("%s: got %v", format, err)
		}
	}
}

func TestCSV(t *testing.T) {
	table := &Table{Top: 1, Total: []Cell{Text("Total")}, Columns: []Column{
		{Name: "Tool name"}, {Name: "Cost", Key: "usd"}, {Name: "Share"}, {Name: "Hint", Only: ScreenOnly},
	}}
	table.Add(Text("  =1+1"), Cost(-0.5), Bar(1))
	table.Add(Text("a\r\nb\x1b"), Unknown())
	table.Add(Text("\tx"), Time(1000))
	table.Add(Keyed("shown", "key"), Place("=a.jsonl", 2))
	wantLines(t, renderBlocks(t, Options{Format: FormatCSV, Location: time.FixedZone("", 3600)}, table),
		"toolName,usd", "'  =1+1,-0.5", "\"a\nb␛\",", "' x,1970-01-01T01:00:01.000+01:00", "key,'=a.jsonl:2")

	empty := &Table{Columns: []Column{{Name: "ID"}, {}, {Name: "Hit %"}}}
	wantLines(t, renderBlocks(t, Options{Format: FormatCSV}, empty, table), "id,hitPercent")
}

func TestMarkdown(t *testing.T) {
	table := &Table{Heading: "Tools", Columns: []Column{{Name: "Name"}, {Name: "Cost"}}, Total: []Cell{Text("Total"), Cost(2)}}
	table.Add(Text("a|b"), Cost(2).Estimate())
	wantLines(t, renderBlocks(t, Options{Format: FormatMarkdown}, table, Prose{Text: "a\n==="}, Prose{Text: "```\nx", Code: true}),
		"## Tools", "", "| Name | Cost |", "| --- | ---: |", `| a\|b | ~$2.00 |`, "| **Total** | **$2.00** |", "",
		`> a\`, `> \===`, "", "````text", "```", "x", "````")

	for text, want := range map[string]string{
		"<b>&amp; ![a](b)":        `\<b\>\&amp; !\[a\](b)`,
		"snake_case _a_ *b* ~~c~": `snake_case \_a\_ \*b\* \~\~c\~`,
		"http://a.test www.a.b":   `http\://a.test www\.a.b`,
		"@name #12 $x$":           `@&#8203;name \#&#8203;12 \$x\$`,
		"    1. item":             `1\. item`,
		"- item":                  `\- item`,
	} {
		wantLines(t, renderBlocks(t, Options{Format: FormatMarkdown}, Note{Text: text}), want)
	}
}
