package report

import (
	"io"
	"math"
	"strings"
	"testing"

	"piscope/render"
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
	if err := Write(&out, Document{Command: "x", Scope: "all", Result: &result}, render.Options{Format: render.FormatJSON, Compact: true}); err != nil {
		t.Fatal(err)
	}
	want := `{"schema":"piscope/x/1","scope":"all","tokens":5,"rows":[],"by":{},"cost":null,` +
		`"rates":[null,null],"text":"<a>\u001b\u007f\u009b\u2028\u202e�","debugExports":[],"formatNotes":[],"warnings":[]}` + "\n"
	if got := out.String(); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestJSONRefusesReservedKeys(t *testing.T) {
	result := struct {
		Scope string `json:"scope"`
	}{}
	if err := Write(io.Discard, Document{Result: result}, render.Options{Format: render.FormatJSON}); err == nil {
		t.Error("a second scope key was accepted")
	}
}
