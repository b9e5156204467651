package render

import (
	"encoding/json"
	"io"
	"strings"
	"testing"
	"time"

	"piscope/internal/redact"
)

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
	want, err := json.MarshalIndent(r, "", "  ")
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	if err := WriteJSON(&out, Options{}, r); err != nil {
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
	line, err = PageJSON(rows, nil, nil)
	if err != nil {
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

func TestJSONHidesFieldsByKeyAndNotByGoName(t *testing.T) {
	type Inner struct {
		Kind string `json:"innerKind" null:"zero"`
		Old  int    `json:"size"`
	}
	line, err := JSONLine(struct {
		Inner
		Kind string `json:"kind"`
		Size int    `json:"size"`
	}{Inner{"", 1}, "a", 2}, nil)
	if err != nil {
		t.Fatal(err)
	}
	wantLines(t, string(line), `{"innerKind":null,"kind":"a","size":2}`)
}

func TestJSONMasksEveryKindOfText(t *testing.T) {
	type name string
	a, b := "gh"+"p_"+strings.Repeat("Zq7x", 9), "gh"+"p_"+strings.Repeat("Yr8w", 9)
	line, err := JSONLine([]any{name(a), &a, []byte(a), map[name]int{name(a): 1, name(b): 2}, json.RawMessage(`["` + a + `"]`)}, nil)
	if err != nil {
		t.Fatal(err)
	}
	wantLines(t, strings.ReplaceAll(string(line), redact.Mask, "*"), `["*","*","*",{"*":2,"* (2)":1},["*"]]`)
}

func TestJSONOfTheDeepestInputStaysSmall(t *testing.T) {
	const depth = 10_000
	raw := json.RawMessage(strings.Repeat("[", depth) + "7" + strings.Repeat("]", depth))
	var out strings.Builder
	if err := WriteJSON(&out, Options{}, struct{ Data json.RawMessage }{raw}); err != nil {
		t.Fatal(err)
	}
	got := out.String()
	if !json.Valid([]byte(got)) || strings.Count(got, "[") != depth || len(got) > 10*len(raw) {
		t.Errorf("got %d bytes with %d brackets, want valid JSON with %d", len(got), strings.Count(got, "["), depth)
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
		if err := WriteJSON(io.Discard, Options{}, struct{ Rows []row }{rows}); err != nil {
			b.Fatal(err)
		}
	}
}
