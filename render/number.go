package render

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Plural is a count with its noun: "1 session", "2 entries", "1,200 misses".
func Plural[N int | int64](n N, one string) string {
	noun := one + "s"
	switch last := len(one) - 1; {
	case n == 1 || one == "":
		noun = one
	case one == "child":
		noun = "children"
	case last > 0 && one[last] == 'y' && !strings.ContainsRune("aeiou", rune(one[last-1])):
		noun = one[:last] + "ies"
	case strings.ContainsRune("sxz", rune(one[last])), strings.HasSuffix(one, "ch"), strings.HasSuffix(one, "sh"):
		noun = one + "es"
	}
	return FormatCount(int64(n)) + " " + noun
}

// toFixed rounds as JavaScript does, so that figures match Pi's: an exact tie
// goes away from zero, where strconv would go to the even digit.
func toFixed(x float64, places int) string {
	// Ties are exactly the odd multiples of 2^-(places+1).
	if math.Mod(math.Ldexp(math.Abs(x), places+1), 2) == 1 {
		x = math.Nextafter(x, 2*x)
	}
	return strconv.FormatFloat(x, 'f', places, 64)
}

func oneDecimal(x float64) string { return strings.TrimSuffix(toFixed(x, 1), ".0") }

// groupDigits puts commas in the whole part of a decimal number.
func groupDigits(s string) string {
	end := strings.IndexByte(s, '.')
	if end < 0 {
		end = len(s)
	}
	for i := end - 3; i > 0 && s[i-1] != '-'; i -= 3 {
		s = s[:i] + "," + s[i:]
	}
	return s
}

// FormatCount is the screen text of Count.
func FormatCount(n int64) string { return groupDigits(strconv.FormatInt(n, 10)) }

// FormatTokens is the screen text of Tokens.
func FormatTokens(n int64) string {
	x := float64(n)
	switch size := math.Abs(x); {
	case size < 1000:
		return strconv.FormatInt(n, 10)
	case size < 999_950:
		return oneDecimal(x/1e3) + "k"
	case size < 999_950_000:
		return oneDecimal(x/1e6) + "m"
	default:
		return oneDecimal(x/1e9) + "b"
	}
}

// FormatCost is how every amount of dollars is worded: $1,234.56, $0.0123, -$1.23,
// <$0.0001. A test holds the HTML page's script to the same.
func FormatCost(x float64) string {
	switch {
	case x == 0:
		return "$0"
	case x < 0:
		return "-" + FormatCost(-x)
	case x < 0.0001:
		return "<$0.0001"
	case x < 0.99995:
		return "$" + toFixed(x, 4)
	default:
		return "$" + groupDigits(toFixed(x, 2))
	}
}

// formatDuration picks the unit after rounding, so "60.0s" never appears.
func formatDuration(ms float64) string {
	if ms < 0 {
		return "-" + formatDuration(-ms)
	}
	seconds, minutes, hours := math.Round(ms/1e3), math.Round(ms/60e3), math.Round(ms/3600e3)
	switch {
	case ms < 999.5:
		return toFixed(math.Abs(ms), 0) + "ms"
	case ms < 59_950:
		return toFixed(math.Round(ms/100)/10, 1) + "s"
	case seconds < 3600:
		return fmt.Sprintf("%dm %02ds", int(seconds)/60, int(seconds)%60)
	case minutes < 24*60:
		return fmt.Sprintf("%dh %02dm", int(minutes)/60, int(minutes)%60)
	default:
		return fmt.Sprintf("%.0fd %.0fh", math.Floor(hours/24), math.Mod(hours, 24))
	}
}

func formatBytes(n int64) string {
	const units = "KMGTPE"
	if -1024 < n && n < 1024 {
		return strconv.FormatInt(n, 10) + " B"
	}
	x, i := float64(n)/1024, 0
	for math.Abs(x) >= 1023.95 {
		x, i = x/1024, i+1
	}
	return oneDecimal(x) + " " + units[i:i+1] + "iB"
}

// FormatPercent does not round a few to none.
func FormatPercent(rate float64) string {
	s := toFixed(rate*100, 1)
	switch {
	case s == "0.0" && rate > 0:
		s = "<0.1"
	case s == "-0.0":
		s = "0.0"
	}
	return groupDigits(s) + "%"
}

func formatRatio(num, den int64) string {
	if den == 0 {
		return "n/a"
	}
	return FormatPercent(float64(num)/float64(den)) + " (" + FormatCount(num) + " of " + FormatCount(den) + ")"
}

// The widths of a bar, in terminal cells.
const (
	barMin = 6
	barMax = 20
)

// drawBar draws the stretch from..to of a track of the given width, without
// trailing spaces. It starts on a whole cell, as Unicode has eighths for the
// right edge only. Anything but an empty bar at the origin leaves a mark.
func drawBar(from, to float64, width int) string {
	if from == 0 && to == 0 {
		return ""
	}
	start := min(int(math.Round(from*float64(width))), width-1)
	eighths := int(math.Round((to - from) * float64(width) * 8))
	eighths = min(max(eighths, 1), (width-start)*8)
	bar := strings.Repeat(" ", start) + strings.Repeat("█", eighths/8)
	if part := eighths % 8; part > 0 {
		bar += string('█' + rune(8-part))
	}
	return bar
}
