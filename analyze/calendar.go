package analyze

import "time"

// A Calendar names the periods that times fall in. Times are epoch milliseconds,
// and 0, which is unknown, has the name "". It remembers the last day, because
// formatting a date for every entry would cost more than decoding it.
type Calendar struct {
	Zone *time.Location

	number int64 // of that day, counted from the epoch in Zone
	last   periods
}

type periods struct{ day, week, month string }

// Hour is the start of the hour on the clock, as in 2026-07-04T09:00.
func (c *Calendar) Hour(ms int64) string {
	if ms == 0 {
		return ""
	}
	return time.UnixMilli(ms).In(c.Zone).Format("2006-01-02T15:00")
}

// Day is the date, as in 2026-07-04.
func (c *Calendar) Day(ms int64) string { return c.periods(ms).day }

// Week is the date of the week's Monday.
func (c *Calendar) Week(ms int64) string { return c.periods(ms).week }

// Month is the year and month, as in 2026-07.
func (c *Calendar) Month(ms int64) string { return c.periods(ms).month }

func (c *Calendar) periods(ms int64) periods {
	if ms == 0 {
		return periods{}
	}
	t := time.UnixMilli(ms).In(c.Zone)
	_, offset := t.Zone()
	const daySeconds = 24 * 3600
	if number := (t.Unix()+int64(offset)+daySeconds)/daySeconds - 1; number != c.number || c.last.day == "" {
		date := time.Unix(number*daySeconds, 0).UTC()
		monday := date.AddDate(0, 0, -(int(date.Weekday())+6)%7)
		c.number, c.last = number, periods{date.Format(time.DateOnly), monday.Format(time.DateOnly), date.Format("2006-01")}
	}
	return c.last
}

// DateOf is t's date as midnight in UTC, where every day has 24 hours.
func DateOf(t time.Time) time.Time {
	return time.Date(t.Year(), t.Month(), t.Day(), 0, 0, 0, 0, time.UTC)
}

// WholeDays is the first and last millisecond in zone of so many days from date.
func WholeDays(date time.Time, days int, zone *time.Location) (first, last time.Time) {
	return StartOfDay(date, zone), StartOfDay(date.AddDate(0, 0, days), zone).Add(-time.Millisecond)
}

// WholeMonth is WholeDays for the month that t is in.
func WholeMonth(t time.Time, zone *time.Location) (first, last time.Time) {
	date := DateOf(t).AddDate(0, 0, 1-t.Day())
	return WholeDays(date, date.AddDate(0, 1, -1).Day(), zone)
}

// StartOfDay is when date begins in zone, also where the clocks skip midnight.
func StartOfDay(date time.Time, zone *time.Location) time.Time {
	t := time.Date(date.Year(), date.Month(), date.Day(), 0, 0, 0, 0, zone)
	if t.Day() != date.Day() {
		_, t = t.ZoneBounds()
	}
	return t
}

// A Period is a range of times in milliseconds, both ends included.
type Period struct {
	Since int64 `json:"since"`
	Until int64 `json:"until"`
}

// Holds reports whether the time t is in the period.
func (p Period) Holds(t int64) bool { return t >= p.Since && t <= p.Until }

// Length is in milliseconds.
func (p Period) Length() int64 { return p.Until - p.Since + 1 }
