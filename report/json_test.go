package report

import (
	"encoding/json"
	"io"
	"math"
	"strings"
	"testing"
	"time"
)

func TestJSONDocument(t *testing.T) {
	result := struct {
		Tokens int            `json:"tokens"`
		Rows   []int          `json:"rows"`
		By     map[string]int `json:"by"`
		Cost   *float64       `json:"cost"`
		Rates  []float64      `json:"rates"`
		Text   string         `json:"text"`
	}{Tokens: 5, Rates: []float64{math.NaN(), math.Inf(1)}, Text: "<a>\x1b\x7f\u009b\u2028\u202e\xff"}
	var out strings.Builder
	if err := Write(&out, Document{Command: "x", Scope: "all", Result: &result}, Options{Format: FormatJSON, Compact: true}); err != nil {
		t.Fatal(err)
	}
	wantLines(t, out.String(), `{"schema":"piscope/x/1","scope":"all","tokens":5,"rows":[],"by":{},"cost":null,`+
		`"rates":[null,null],"text":"<a>\u001b\u007f\u009b\u2028\u202e�","debugExports":[],"formatNotes":[],"warnings":[]}`)
}

func TestJSONAgreesWithTheStandardLibrary(t *testing.T) {
	type inner struct{ Shadowed, Promoted int }
	type result struct {
		inner
		Shadowed string
		Skipped  int       `json:"-"`
		Empty    []int     `json:"empty,omitempty"`
		Zero     time.Time `json:"zero,omitzero"`
		Kept     *int      `json:"kept,omitempty"`
		Values   []any
	}
	r := result{inner: inner{1, 2}, Shadowed: "a\"\\\n", Kept: new(0), Values: []any{
		nil, true, uint8(7), 1e-7, 1e21, float32(0.1), json.Number("12"), time.Unix(5, 0).UTC(), [2]int{1, 2},
		map[int]string{10: "a", 2: "b"}, json.RawMessage(`{"a": [1, {}, [ ], "x\"y"], "b":null}`), json.RawMessage(nil),
	}}
	want, err := json.MarshalIndent(struct {
		Schema string `json:"schema"`
		Scope  string `json:"scope"`
		result
		Exports  []int `json:"debugExports"`
		Notes    []int `json:"formatNotes"`
		Warnings []int `json:"warnings"`
	}{"piscope/x/1", "", r, []int{}, []int{}, []int{}}, "", "  ")
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	if err := Write(&out, Document{Command: "x", Result: r}, Options{Format: FormatJSON}); err != nil {
		t.Fatal(err)
	}
	wantLines(t, out.String(), string(want))
}

func TestJSONWritesUnknownAsNull(t *testing.T) {
	type Work struct {
		Cost int   `json:"cost"`
		Rows []int `json:"rows"`
	}
	type row struct {
		Tool string `json:"tool" null:"zero"`
		Line int    `json:"line" null:"zero"`
		*Work
	}
	rows := []row{{}, {"read", 3, &Work{}}}
	line, err := JSONLine(rows, nil)
	if err != nil {
		t.Fatal(err)
	}
	wantLines(t, string(line), `[{"tool":null,"line":null,"cost":null,"rows":[]},{"tool":"read","line":3,"cost":0,"rows":[]}]`)
	if line, err = (&encoder{sparse: true}).line(rows); err != nil {
		t.Fatal(err)
	}
	wantLines(t, string(line), `[{"cost":null,"rows":[]},{"tool":"read","line":3,"cost":0,"rows":[]}]`)
}

func TestJSONLineEscapesRawValues(t *testing.T) {
	line, err := JSONLine([]json.RawMessage{[]byte("{\n\"k\u009b\": \"\u202e\"}"), []byte("{broken")}, nil)
	if err != nil {
		t.Fatal(err)
	}
	wantLines(t, string(line), `[{"k\u009b":"\u202e"},"{broken"]`)
}

func TestJSONRefusesReservedKeys(t *testing.T) {
	result := struct {
		Scope string `json:"scope"`
	}{}
	if err := Write(io.Discard, Document{Result: result}, Options{Format: FormatJSON}); err == nil {
		t.Error("a second scope key was accepted")
	}
}

func BenchmarkJSON(b *testing.B) {
	type row struct {
		ID, Model, Path string
		Input, Output   int64
		Cost            float64
	}
	rows := make([]row, 50_000)
	for i := range rows {
		rows[i] = row{"0a1b2c3d", "provider/model-4", "/home/someone/project/main.go", int64(i), 200, float64(i) / 7}
	}
	for b.Loop() {
		if err := Write(io.Discard, Document{Result: struct{ Rows []row }{rows}}, Options{Format: FormatJSON}); err != nil {
			b.Fatal(err)
		}
	}
}
