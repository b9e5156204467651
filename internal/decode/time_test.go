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

func TestClockAgreesWithParseTime(t *testing.T) {
	var c clock
	for _, text := range []string{
		"2026-07-04T12:00:00.250Z", "2026-07-04T12:00:59.999Z", "2026-07-04T12:00:60.000Z", "2026-07-04T12:00:1x.000Z", "2026-07-04T12:01:00.000Z",
		"2026-02-30T12:01:05.000Z", "2026-02-30T12:01:06.000Z", "1970-01-01T00:00:01.000Z", "1970-01-01T00:00:02.000Z", "2026-07-04T12:01:00Z",
	} {
		if got, want := c.parse([]byte(text)), parseTime([]byte(text)); got != want {
			t.Errorf("%s: got %d, want %d", text, got, want)
		}
	}
}
