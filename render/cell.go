package render

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

// Cell is a typed value: screens show it short, and CSV shows it exactly. The
// zero Cell is blank.
type Cell struct {
	kind  kind
	tone  Tone
	color Color
	whole bool   // never wrapped
	mark  string // "~" or "≤", on screens only
	text  string
	key   string // stands for text in CSV, if set
	n, of int64
	x, to float64
	link  *Link
}

type kind uint8

const (
	kindBlank kind = iota
	kindUnknown
	kindText
	kindPlace
	kindTime
	kindClock
	kindBar
	kindCount // this kind and the rest are numeric
	kindTokens
	kindCost
	kindDuration
	kindBytes
	kindPercent
	kindRatio
	kindDecimal
)

// Blank is a cell with nothing in it.
func Blank() Cell { return Cell{} }

// Unknown is a value that was not recorded: "?" on screens, empty in CSV.
func Unknown() Cell { return Cell{kind: kindUnknown, tone: Dim} }

// Maybe is f(*v), or Unknown when v is nil.
func Maybe[T any](v *T, f func(T) Cell) Cell {
	if v == nil {
		return Unknown()
	}
	return f(*v)
}

// Text is any text, trusted or not.
func Text(s string) Cell { return Cell{kind: kindText, text: s} }

// Command is a command line. Like a Place, it is never wrapped among Facts, so
// that it can be pasted.
func Command(line string) Cell { return Cell{kind: kindText, text: line, whole: true} }

// Keyed is text that CSV holds as key, which scripts match on.
func Keyed(text, key string) Cell { return Cell{kind: kindText, text: text, key: key} }

// Textf is Text of a formatted string.
func Textf(format string, args ...any) Cell { return Text(fmt.Sprintf(format, args...)) }

// Bool is "true" or "false", for CSV.
func Bool(b bool) Cell { return Text(strconv.FormatBool(b)) }

// Count is a whole number: 12,345.
func Count(n int64) Cell { return Cell{kind: kindCount, n: n} }

// Int is Count for an int.
func Int(n int) Cell { return Count(int64(n)) }

// Tokens is a short count: 999, 1.3k, 12m, 1.2b.
func Tokens(n int64) Cell { return Cell{kind: kindTokens, n: n} }

// Bytes is a size in units of 1,024: 512 B, 1.5 KiB.
func Bytes(n int64) Cell { return Cell{kind: kindBytes, n: n} }

// Cost is an amount in dollars: $1,234.56, $0.0123.
func Cost(dollars float64) Cell { return measure(kindCost, dollars) }

// Duration is a length of time: 850ms, 12.3s, 4m 05s, 3h 12m, 2d 4h. CSV holds
// milliseconds.
func Duration(ms float64) Cell { return measure(kindDuration, ms) }

// Percent is a rate, where 1 is 100%. CSV holds the rate.
func Percent(rate float64) Cell { return measure(kindPercent, rate) }

// Decimal is a number that screens show with the given decimal places.
func Decimal(x float64, places int) Cell {
	c := measure(kindDecimal, x)
	c.n = int64(max(places, 0))
	return c
}

// Ratio is a rate that names its denominator: "4.2% (3 of 71)", or "n/a" when
// den is 0. CSV holds the rate.
func Ratio(num, den int64) Cell { return Cell{kind: kindRatio, n: num, of: den} }

// Time is a Unix time in milliseconds, shown to the minute; 0 is unknown.
func Time(ms int64) Cell { return instant(kindTime, ms) }

// Clock is the time of day of a Unix time in milliseconds; 0 is unknown.
func Clock(ms int64) Cell { return instant(kindClock, ms) }

// Bar draws a share from 0 to 1. It is never in CSV.
func Bar(share float64) Cell { return Span(0, share) }

// Span is a bar that starts at an offset; both ends run from 0 to 1.
func Span(from, to float64) Cell {
	return Cell{kind: kindBar, tone: Accent, x: unit(from), to: unit(to)}
}

func measure(k kind, x float64) Cell {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return Unknown()
	}
	return Cell{kind: k, x: x}
}

func instant(k kind, ms int64) Cell {
	if ms == 0 {
		return Unknown()
	}
	return Cell{kind: k, n: ms}
}

// unit clamps x to the range 0 to 1, with NaN as 0.
func unit(x float64) float64 {
	if x > 0 {
		return min(x, 1)
	}
	return 0
}

// Tone returns the cell with the given emphasis.
func (c Cell) Tone(t Tone) Cell { c.tone = t; return c }

// Color returns the cell in the given colour, which overrides its tone.
func (c Cell) Color(color Color) Cell { c.color = color; return c }

// Estimate marks the value with "~" on screens.
func (c Cell) Estimate() Cell { c.mark = "~"; return c }

// AtMost marks the value with "≤" on screens.
func (c Cell) AtMost() Cell { c.mark = "≤"; return c }

// Mark puts a sign, such as "≥", before the value on screens.
func (c Cell) Mark(sign string) Cell { c.mark = sign; return c }

// IsUnknown reports whether the value was not recorded.
func (c Cell) IsUnknown() bool { return c.kind == kindUnknown }

// String is the screen text, not yet masked or cleaned. It shows times in UTC;
// use In for another zone.
func (c Cell) String() string { return c.In(time.UTC) }

// In is String with times in the given zone.
func (c Cell) In(loc *time.Location) string {
	s := c.short(loc)
	absent := s == "" || s == "?" || s == "n/a"
	bound := c.numeric() && strings.Contains(s, "<")
	if absent || bound {
		return s // a mark would add nothing
	}
	return c.mark + s
}

func (c Cell) numeric() bool { return c.kind >= kindCount }

func (c Cell) short(loc *time.Location) string {
	switch c.kind {
	case kindUnknown:
		return "?"
	case kindTime:
		return time.UnixMilli(c.n).In(loc).Format("2006-01-02 15:04")
	case kindClock:
		return time.UnixMilli(c.n).In(loc).Format("15:04:05.000")
	case kindPlace:
		return Options{}.place(c)
	case kindBar:
		return drawBar(c.x, c.to, barMax)
	case kindCount:
		return FormatCount(c.n)
	case kindTokens:
		return FormatTokens(c.n)
	case kindCost:
		return FormatCost(c.x)
	case kindDuration:
		return formatDuration(c.x)
	case kindBytes:
		return formatBytes(c.n)
	case kindPercent:
		return FormatPercent(c.x)
	case kindRatio:
		return formatRatio(c.n, c.of)
	case kindDecimal:
		return groupDigits(toFixed(c.x, int(c.n)))
	default:
		return c.text
	}
}

// exact is the value for CSV, not yet masked or cleaned.
func (c Cell) exact(loc *time.Location) string {
	switch c.kind {
	case kindPlace:
		return Options{}.place(c)
	case kindTime, kindClock:
		return time.UnixMilli(c.n).In(loc).Format("2006-01-02T15:04:05.000Z07:00")
	case kindCount, kindTokens, kindBytes:
		return strconv.FormatInt(c.n, 10)
	case kindCost, kindDuration, kindPercent, kindDecimal:
		return strconv.FormatFloat(c.x, 'f', -1, 64)
	case kindRatio:
		if c.of == 0 {
			return ""
		}
		return strconv.FormatFloat(float64(c.n)/float64(c.of), 'f', -1, 64)
	default:
		return cmp.Or(c.key, c.text)
	}
}

// Place is a line of an input file, or the file alone if line is 0. Screens
// name the file as Options.Aliases says.
func Place(file string, line int) Cell {
	return Cell{kind: kindPlace, tone: Dim, whole: true, text: file, n: int64(line)}
}

// place is the screen text of a Place, not yet masked or cleaned.
func (o Options) place(c Cell) string {
	name, aliased := o.Aliases[c.text]
	saysNothing := name == "" && c.n == 0
	if !aliased || saysNothing {
		name = c.text
	}
	switch line := strconv.FormatInt(c.n, 10); {
	case c.n == 0:
		return name
	case name == "":
		return "line " + line
	default:
		return name + ":" + line
	}
}
