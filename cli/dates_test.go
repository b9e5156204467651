package cli

import (
	"cmp"
	"testing"
	"time"

	"piscope/analyze/spend"
)

func TestParseWhen(t *testing.T) {
	for _, c := range []struct{ zone, text, first, last string }{
		{"UTC", "30m", "2026-07-10 08:30:00", ""},
		{"UTC", "12h", "2026-07-09 21:00:00", ""},
		{"Asia/Tokyo", "7d", "2026-07-03 09:00:00", ""},
		{"UTC", "4w", "2026-06-12 09:00:00", ""},
		{"UTC", "2026-07-04", "2026-07-04 00:00:00", "2026-07-04 23:59:59.999"},
		{"Europe/Madrid", "2026-07-04T09:30", "2026-07-04 07:30:00", ""},
		{"Europe/Madrid", "2026-01-04 09:30:15", "2026-01-04 08:30:15", ""},
		{"Europe/Madrid", "2026-07-04T09:30Z", "2026-07-04 09:30:00", ""},
		{"UTC", "2026-07-04T09:30:00-04:00", "2026-07-04 13:30:00", ""},
		{"Europe/Madrid", "2026-03", "2026-02-28 23:00:00", "2026-03-31 21:59:59.999"},
		{"UTC", "2024-02", "2024-02-01 00:00:00", "2024-02-29 23:59:59.999"},
		{"UTC", "2025-12", "2025-12-01 00:00:00", "2025-12-31 23:59:59.999"},
		{"UTC", "today", "2026-07-10 00:00:00", "2026-07-10 23:59:59.999"},
		{"Pacific/Honolulu", "Today", "2026-07-09 10:00:00", "2026-07-10 09:59:59.999"},
		{"Asia/Tokyo", "yesterday", "2026-07-08 15:00:00", "2026-07-09 14:59:59.999"},
		// Days of 23 and 25 hours, and one that has no midnight.
		{"Europe/Madrid", "2026-03-29", "2026-03-28 23:00:00", "2026-03-29 21:59:59.999"},
		{"Europe/Madrid", "2026-10-25", "2026-10-24 22:00:00", "2026-10-25 22:59:59.999"},
		{"America/Sao_Paulo", "2018-11-04", "2018-11-04 03:00:00", "2018-11-05 01:59:59.999"},
	} {
		zone, err := time.LoadLocation(c.zone)
		if err != nil {
			t.Fatal(err)
		}
		const utc = "2006-01-02 15:04:05.999"
		first, last, err := parseWhen(c.text, testNow.In(zone))
		if err != nil || first.UTC().Format(utc) != c.first || last.UTC().Format(utc) != cmp.Or(c.last, c.first) {
			t.Errorf("%+v: got %v to %v, %v", c, first.UTC(), last.UTC(), err)
		}
	}
	for _, text := range []string{"", "d", "7", "-7d", "1.5h", "7y", "99999999999w", "2026-02-30", "2026-13", "tomorrow", "07/04/2026", "2026-07-04T25:00"} {
		if first, _, err := parseWhen(text, testNow); err == nil {
			t.Errorf("%q was read as %v", text, first)
		}
	}
}

func TestTimezoneDecidesTheDay(t *testing.T) {
	sh := historyShell(t, namedSession("one", "")) // 08:00 UTC on July 10
	for zone, day := range map[string]string{"local": "2026-07-10", "Asia/Tokyo": "2026-07-10", "Pacific/Honolulu": "2026-07-09"} {
		rows := runJSON[spend.UsageResult](t, sh, "usage", "--timezone", zone, "--since", day, "--until", day).Rows
		if len(rows) != 1 || rows[0].Key != day || rows[0].Tokens.Total != 110 {
			t.Errorf("%s: got %+v, want 110 tokens on %s", zone, rows, day)
		}
	}
	if out := sh.run(t, "usage", "--since", "1d", "--until", "2d"); out.Status != 1 {
		t.Errorf("a range that ends before it starts gave %+v", out)
	}
}
