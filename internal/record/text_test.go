package record

import (
	"encoding/json"
	"testing"
	"unicode/utf16"
	"unicode/utf8"
)

// FuzzText holds decoding to that of the standard library.
func FuzzText(f *testing.F) {
	for _, raw := range []string{"", `a\b\f\n\r\t\"\\\/z`, `\u00e9é\ud83d\ude00`, `\ud800\u0062`, `\ude00\ud83d`} {
		f.Add(raw)
	}
	f.Fuzz(func(t *testing.T, raw string) {
		var want string
		if !utf8.ValidString(raw) || json.Unmarshal([]byte(`"`+raw+`"`), &want) != nil {
			return
		}
		if got := (Text{Raw: []byte(raw)}).String(); got != want || Units(got) != len(utf16.Encode([]rune(want))) {
			t.Errorf("got %q of %d units, want %q", got, Units(got), want)
		}
	})
}
