package record

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"
)

// FuzzIndent takes the standard library as the judge.
func FuzzIndent(f *testing.F) {
	f.Add(` {"a":[1, {"b":"]\\\"{ ,:"},[ ],{}],"c":null}`)
	f.Add(`"a"`)
	for _, depth := range []int{deepestIndent - 1, deepestIndent, 9990} {
		f.Add(strings.Repeat("[", depth) + `{"a":1,"b":2}` + strings.Repeat("]", depth))
	}
	f.Fuzz(func(t *testing.T, text string) {
		got := Indent(text)
		var compact, again, want bytes.Buffer
		if json.Compact(&compact, []byte(text)) != nil {
			return
		}
		if json.Compact(&again, []byte(got)) != nil || again.String() != compact.String() {
			t.Fatalf("the value changed to %.500s", got)
		}
		if strings.Contains(got, "\n"+strings.Repeat(" ", 2*deepestIndent+1)) {
			t.Fatal("indented past the limit")
		}
		if !TooDeepToIndent(text) && (json.Indent(&want, compact.Bytes(), "", "  ") != nil || got != want.String()) {
			t.Fatalf("got\n%s\nwant\n%s", got, &want)
		}
	})
}
