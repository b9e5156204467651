package limits

import (
	"cmp"
	"strconv"
	"strings"
	"time"
)

const (
	resetDay = 24 * time.Hour
	// resetHorizon is further off than any limit resets. It keeps a wild number from overflowing.
	resetHorizon = 400 * resetDay

	resetUnit = `milliseconds?|ms|seconds?|secs?|s|minutes?|mins?|m|hours?|hrs?|h|days?|d|weeks?|秒|分钟?|个?小时|天`
	// resetLength is such as "2h37m22.7s" or "1 day, 3 hours and 5 minutes".
	resetLength = `((?:(?:\d+(?:\.\d+)? ?|an? |one )(?:` + resetUnit + `)(?:,? and |, | )?)+)`
	resetCue    = `(?:reset|again|retry|wait|refresh|renew|resume|available|access|until)`
	resetMonth  = `(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*`
	resetClock  = `(?:\d\d?(?::\d\d){1,2}(?:\.\d+)?(?: ?[ap]m)?|\d\d? ?[ap]m|midnight)(?: ?(?:z\b|(?:utc|gmt)(?:[+-]\d\d?(?::?\d\d)?)?|[+-]\d\d:?\d\d|\(\w+(?:/\w+)*\)|[ecmp][sd]?t\b))?`
	resetDate   = `(?:\d{4}[-/]\d\d?[-/]\d\d?|(?:[a-z]{3}, )?\d\d? ` + resetMonth + `(?: \d{4})?|` + resetMonth + ` \d\d?(?:st|nd|rd|th)?(?:,? \d{4})?|tomorrow|(?:mon|tues|wednes|thurs|fri|satur|sun)day)`
	resetMoment = `(` + resetDate + `(?:(?:t|,? at |,? )` + resetClock + `)?|` + resetClock + `)`
)

var (
	resetEpoch  = refusalPattern(`(?i)(?:resets?[_ -]?(?:at|time)?\W{1,4}|limit reached\|)(\d{13}|\d{10})\b`)
	resetStated = refusalPattern(`(?i)`+resetCue+`\w*(?: time)?\W{1,4}(?:(?:at|on|after|by|is) )?`+resetMoment, `(?:将[在于]|重置时间\W{0,3}) ?`+resetMoment)
	resetAfter  = refusalPattern(`(?i)`+resetCue+`\w*\W{1,4}(?:(?:in|after|for|about|approximately|around)\W{1,3})*`+resetLength+`(?:[^a-z]|$)`,
		`requested `+resetLength+`retry delay`, resetLength+`[之以]?后`)
	// resetField is a bare number, of seconds unless its name ends in ms.
	resetField = refusalPattern(`(?i)(?:(?:retry[_ -]?after|resets?[_-](?:in|after))[_-]?(ms|seconds)?|reset_seconds)["']?\s*[:=]\s*["']?(\d+(?:\.\d+)?)(?:[^\d.:-]|\.?$)`)
	resetPart  = refusalPattern(`(\d+(?:\.\d+)?|\ban?\b|one) ?(` + resetUnit + `)`)
	resetZone  = refusalPattern(`(?:UTC|GMT)([+-])(\d)$`)
)

// resetTime is when a message says that a limit lifts.
type resetTime struct {
	told  bool          // wait is known
	wait  time.Duration // from the failure
	at    time.Time
	words string
}

// readReset prefers an instant to a wait, which is rounded and counts from a little before the failure was saved.
func readReset(text string, failed time.Time) resetTime {
	var at time.Time
	var words string
	if m := resetEpoch().FindStringSubmatch(text); m != nil {
		ms, _ := strconv.ParseInt((m[1] + "000")[:13], 10, 64)
		at = time.UnixMilli(ms)
	} else if m := resetStated().FindStringSubmatch(text); m != nil {
		words = cmp.Or(m[1:]...)
		at = resetInstant(words)
	}
	switch wait := at.Sub(failed); {
	case at.IsZero():
	case failed.IsZero():
		return resetTime{at: at}
	case wait > -time.Minute && wait < resetHorizon: // clocks differ a little
		return resetTime{told: true, wait: wait, at: at}
	}
	wait, told := resetWait(text)
	if !told || failed.IsZero() {
		return resetTime{told: told, wait: wait, words: words}
	}
	return resetTime{told: true, wait: wait, at: failed.Add(wait)}
}

// resetInstant is zero unless words have a year, a time and an offset from UTC.
func resetInstant(words string) time.Time {
	text := resetZone().ReplaceAllString(strings.ToUpper(words), "${1}0$2")
	text = strings.NewReplacer(" AT ", " ", "/", "-", "UTC+", "+", "UTC-", "-", "GMT+", "+", "GMT-", "-", "(UTC)", "Z", "UTC", "Z", "GMT", "Z").Replace(text)
	for _, date := range []string{"2006-1-2T", "2006-1-2 ", "Mon, 2 Jan 2006 ", "Jan 2, 2006 ", "January 2, 2006 "} {
		for _, clock := range []string{"15:04:05", "15:04", "3:04 PM"} {
			for _, zone := range []string{"Z07:00", " Z07:00", "Z0700", " Z0700", "Z07", " Z07"} {
				if at, err := time.Parse(date+clock+zone, text); err == nil {
					return at
				}
			}
		}
	}
	return time.Time{}
}

func resetWait(text string) (time.Duration, bool) {
	if m := resetAfter().FindStringSubmatch(text); m != nil {
		return resetDuration(cmp.Or(m[1:]...))
	}
	if m := resetField().FindStringSubmatch(text); m != nil {
		return resetDuration(m[2] + cmp.Or(m[1], "s"))
	}
	return 0, false
}

// resetDuration adds up the parts of a resetLength.
func resetDuration(length string) (time.Duration, bool) {
	var sum float64
	for _, m := range resetPart().FindAllStringSubmatch(strings.ToLower(length), -1) {
		n, err := strconv.ParseFloat(m[1], 64)
		if m[1][0] > '9' { // a, an, one
			n = 1
		} else if err != nil {
			return 0, false
		}
		sum += n * float64(resetUnitLength(m[2]))
	}
	if sum >= float64(resetHorizon) {
		return 0, false
	}
	return time.Duration(sum).Round(time.Millisecond), true
}

func resetUnitLength(unit string) time.Duration {
	if unit == "ms" || strings.HasPrefix(unit, "milli") {
		return time.Millisecond
	}
	switch []rune(unit)[0] {
	case 's', '秒':
		return time.Second
	case 'm', '分':
		return time.Minute
	case 'd', '天':
		return resetDay
	case 'w':
		return 7 * resetDay
	}
	return time.Hour
}

var (
	saidCountedSpan = refusalPattern(`\b(\d{1,3}|five|seven) ?(?:(hours?|hrs?|h|days?|d)\b|(个?小时|天))`)
	saidNamedSpan   = refusalPattern(`(hourly|per ?hour|hour allocated|每小时)`,
		`(daily|per ?day|today|day allocated|\b[rt]pd\b|每日|每天|今日|当日|日限额)`,
		`(weekly|per ?week|this week|week allocated|每周|本周|周限额)`,
		`(monthly|per ?month|this month|month allocated|每月|本月|月度|月限额)`)
	saidSpanLengths = []time.Duration{time.Hour, resetDay, 7 * resetDay, 30 * resetDay}
	// An offer or a price names a window that was not hit.
	saidOffer = refusalPattern(`\b(upgrade|subscribe|to unlock|to get)\b[^.]*`, `\$[\d.]+ per month`)
	// Codex's headers give the minutes of its two windows, and how much of each is used.
	saidFullWindow = refusalPattern(`(?i)(x-codex-\w+-)used-percent\W+100\b`)
	saidNumber     = refusalPattern(`^\W+(\d{1,5})\b`)
)

// span is the window that the message names. A wait is not one.
func (s said) span() time.Duration {
	if m := saidFullWindow().FindStringSubmatch(s.whole); m != nil {
		_, rest, _ := strings.Cut(strings.ToLower(s.whole), strings.ToLower(m[1])+"window-minutes")
		if n := saidNumber().FindStringSubmatch(rest); n != nil {
			span, _ := resetDuration(n[1] + "m")
			return span
		}
	}
	words := saidOffer().ReplaceAllString(resetAfter().ReplaceAllString(s.words, " "), "")
	if m := saidCountedSpan().FindStringSubmatch(words); m != nil {
		span, _ := resetDuration(strings.NewReplacer("five", "5", "seven", "7").Replace(m[0]))
		return span
	}
	var shortest time.Duration
	for _, m := range saidNamedSpan().FindAllStringSubmatch(words, -1) {
		for i, length := range saidSpanLengths {
			if m[i+1] != "" && (shortest == 0 || length < shortest) {
				shortest = length
			}
		}
	}
	return shortest
}
