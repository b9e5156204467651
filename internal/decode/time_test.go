package decode

import "testing"

func TestParseTime(t *testing.T) {
	const noon = 1783166400250 // 2026-07-04 12:00:00.250 UTC
	for text, want := range map[string]int64{
		"2026-07-04T12:00:00.250Z": noon, "2026-07-04 12:00:00.250Z": noon, "2026-07-04T14:00:00.25+0200": noon, "2026-07-04 07:00:00.25-05": noon,
		"2026-07-04T12:00:00": 0, "yesterday": 0, "1969-07-20T20:17:00Z": 0,
	} {
		if got := parseTime([]byte(text)); got != want {
			t.Errorf("%s: got %d, want %d", text, got, want)
		}
	}
}
