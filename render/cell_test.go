package render

import (
	"math"
	"testing"
	"time"
)

func TestCellText(t *testing.T) {
	const at = 1783157405123 // 2026-07-04 09:30:05.123 UTC
	for _, c := range []struct {
		cell        Cell
		screen, csv string
	}{
		{Count(-123456), "-123,456", "-123456"},
		{Tokens(999), "999", "999"},
		{Tokens(1000), "1k", "1000"},
		{Tokens(1150), "1.1k", "1150"},
		{Tokens(1250).Estimate(), "~1.3k", "1250"},
		{Tokens(999_949), "999.9k", "999949"},
		{Tokens(999_950), "1m", "999950"},
		{Tokens(2_500_000_000), "2.5b", "2500000000"},
		{Cost(0), "$0", "0"},
		{Cost(0.00002), "<$0.0001", "0.00002"},
		{Cost(-0.00002).Estimate(), "-<$0.0001", "-0.00002"},
		{Cost(0.5).AtMost(), "≤$0.5000", "0.5"},
		{Cost(0.99999), "$1.00", "0.99999"},
		{Cost(-1234.125), "-$1,234.13", "-1234.125"},
		{Cost(math.NaN()).Estimate(), "?", ""},
		{Duration(850), "850ms", "850"},
		{Duration(12_340), "12.3s", "12340"},
		{Duration(59_990), "1m 00s", "59990"},
		{Duration(245_000), "4m 05s", "245000"},
		{Duration(11_520_000), "3h 12m", "11520000"},
		{Duration(187_200_000), "2d 4h", "187200000"},
		{Bytes(1536), "1.5 KiB", "1536"},
		{Bytes(1<<20 - 1), "1 MiB", "1048575"},
		{Percent(0.123), "12.3%", "0.123"},
		{Percent(0.0001), "<0.1%", "0.0001"},
		{Ratio(1, 8), "12.5% (1 of 8)", "0.125"},
		{Ratio(0, 0), "n/a", ""},
		{Decimal(1234.56, 1), "1,234.6", "1234.56"},
		{Time(at), "2026-07-04 09:30", "2026-07-04T09:30:05.123Z"},
		{Clock(at), "09:30:05.123", "2026-07-04T09:30:05.123Z"},
		{Time(0), "?", ""},
		{Maybe(nil, Count), "?", ""},
		{Maybe(new(int64(0)), Count), "0", "0"},
		{Bar(0.125), "██▌", ""},
		{Bar(math.NaN()), "", ""},
		{Span(0.1, 0.2), "  ██", ""},
	} {
		if screen, csv := c.cell.String(), c.cell.exact(time.UTC); screen != c.screen || csv != c.csv {
			t.Errorf("got %q and %q, want %q and %q", screen, csv, c.screen, c.csv)
		}
	}
}

func TestPlural(t *testing.T) {
	for one, want := range map[string]string{"entry": "2 entries", "day": "2 days", "miss": "2 misses", "branch": "2 branches"} {
		if got := Plural(2, one); got != want || Plural(1, one) != "1 "+one {
			t.Errorf("%s: got %q and %q", one, Plural(1, one), got)
		}
	}
}

func TestClean(t *testing.T) {
	if got, want := Clean("a\r\nb\tc\x1b[2J\x7f\u009b\u202e\xff日"), "a b c␛[2J␡���日"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
