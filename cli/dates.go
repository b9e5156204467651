package cli

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"piscope/analyze"
	"piscope/internal/scan"
)

// filter reads the flags in now's zone.
func (f filterFlags) filter(now time.Time) (scan.Filter, error) {
	filter := scan.Filter{Model: f.Model}
	if f.Since != "" {
		start, _, err := parseWhen(f.Since, now)
		if err != nil {
			return filter, fmt.Errorf("--since: %w", err)
		}
		filter.Since = max(start.UnixMilli(), 1) // 0 would mean no limit
	}
	if f.Until != "" {
		_, end, err := parseWhen(f.Until, now)
		if err != nil {
			return filter, fmt.Errorf("--until: %w", err)
		}
		filter.Until = max(end.UnixMilli(), 1)
		if filter.Until < filter.Since {
			return filter, fmt.Errorf("--since %s is after --until %s", f.Since, f.Until)
		}
	}
	return filter, nil
}

// parseWhen returns the first and last millisecond that text stands for: a
// month or a day is the whole of it, and anything else one instant.
func parseWhen(text string, now time.Time) (first, last time.Time, err error) {
	if age, ok := parseAge(text); ok {
		return now.Add(-age), now.Add(-age), nil
	}
	date, err := time.Parse(time.DateOnly, text)
	switch strings.ToLower(text) {
	case "today":
		date, err = analyze.DateOf(now), nil
	case "yesterday":
		date, err = analyze.DateOf(now).AddDate(0, 0, -1), nil
	}
	if err == nil {
		first, last = analyze.WholeDays(date, 1, now.Location())
		return first, last, nil
	}
	if month, err := time.Parse("2006-01", text); err == nil {
		first, last = analyze.WholeMonth(month, now.Location())
		return first, last, nil
	}
	for _, clock := range []string{"15:04:05Z07:00", "15:04Z07:00", "15:04:05", "15:04"} {
		if t, err := time.ParseInLocation("2006-01-02T"+clock, strings.Replace(text, " ", "T", 1), now.Location()); err == nil {
			return t, t, nil
		}
	}
	return first, last, fmt.Errorf("%q is not a date (2026-07-04), a month (2026-07), a date-time (2026-07-04T09:30), today, yesterday or an age (30m, 12h, 7d, 4w)", text)
}

// parseAge reads a whole number of seconds, minutes, hours, days or weeks. A
// day is 24 hours.
func parseAge(text string) (time.Duration, bool) {
	if text == "" {
		return 0, false
	}
	const day = 24 * time.Hour
	unit := map[byte]time.Duration{'s': time.Second, 'm': time.Minute, 'h': time.Hour, 'd': day, 'w': 7 * day}[text[len(text)-1]]
	n, err := strconv.ParseUint(text[:len(text)-1], 10, 63)
	if err != nil || unit == 0 || n > uint64(36500*day/unit) {
		return 0, false
	}
	return time.Duration(n) * unit, true
}

// An ageFlag is a length of time: an age as --since takes it, or a finer one such as 1m30s.
type ageFlag time.Duration

// UnmarshalText parses an age.
func (f *ageFlag) UnmarshalText(text []byte) error {
	age, ok := parseAge(string(text))
	if !ok {
		var err error
		age, err = time.ParseDuration(string(text))
		if err != nil || age < 0 {
			return fmt.Errorf("expected an age such as 90s, 10m or 2h, not %q", text)
		}
	}
	*f = ageFlag(age)
	return nil
}
