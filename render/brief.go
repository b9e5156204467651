package render

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// A Brief shortens a cell for a terminal that is short of room. text is the
// cell's screen text, already masked.
type Brief func(text string, c Cell, o Options) string

// cramped reports whether fitting dropped or narrowed a column with a brief form.
func cramped(natural, fitted []*column) bool {
	return slices.ContainsFunc(natural, func(c *column) bool {
		whole := func(f *column) bool { return f.index == c.index && f.width == c.width }
		hasBriefForm := c.Short != "" || c.Brief != nil
		return hasBriefForm && !slices.ContainsFunc(fitted, whole)
	})
}

// BriefTime shows times in the given layout.
func BriefTime(layout string) Brief {
	return func(text string, c Cell, o Options) string {
		if c.kind != kindTime && c.kind != kindClock {
			return text
		}
		return time.UnixMilli(c.n).In(o.Location).Format(layout)
	}
}

// BriefAge shows how long ago a time was, in the units that --since takes.
func BriefAge(text string, c Cell, o Options) string {
	if c.kind != kindTime {
		return text
	}
	const day = 24 * time.Hour
	switch age := o.Now.Sub(time.UnixMilli(c.n)); {
	case age < -time.Minute: // another machine's clock, or no clock
		return BriefTime(time.DateOnly)(text, c, o)
	case age < time.Hour:
		return fmt.Sprintf("%dm", age/time.Minute)
	case age < 2*day:
		return fmt.Sprintf("%dh", age/time.Hour)
	case age < 100*day:
		return fmt.Sprintf("%dd", age/day)
	default:
		return fmt.Sprintf("%dw", age/(7*day))
	}
}

// BriefModel drops what the names of a family share.
func BriefModel(text string, _ Cell, _ Options) string {
	return strings.TrimPrefix(text[strings.LastIndexByte(text, '/')+1:], "claude-")
}
