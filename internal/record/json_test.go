package record

import "testing"

func TestJSONIsSpelledAsJavaScriptWould(t *testing.T) {
	for raw, want := range map[string]string{
		`{ "a b" : [1.0, 9e-06, -0, true, null] }`: `{"a b":[1,0.000009,0,true,null]}`,
		`"\u00e9\ud83d\ude00\/\u003c 1.0"`:         `"é😀/< 1.0"`,
		`"\u000a\u0022\\\u0001\uD800x"`:            `"\n\"\\\u0001\ud800x"`,
	} {
		if got := (JSON{Raw: []byte(raw)}).String(); got != want {
			t.Errorf("%s: got %s, want %s", raw, got, want)
		}
	}
}
