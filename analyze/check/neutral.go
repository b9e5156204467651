package check

import (
	"regexp"
	"strings"
	"sync"

	"piscope/internal/record"
)

// machinePath matches an absolute path after its first group. One name after a
// slash is not enough, as /compact is a command. A path goes on past a space if
// the next word holds a slash, as in C:\Program Files\pi.
var machinePath = sync.OnceValue(func() *regexp.Regexp {
	const (
		stops = `\s"'<>()` + "`"
		name  = `[^/\\` + stops + `]+`
		root  = `(?:file:///|~[/\\]|[A-Za-z]:[/\\]|\\\\` + name + `\\|/` + name + `/)`
		rest  = `(?:[^` + stops + `]*[^.,:;` + stops + `])?`
	)
	return regexp.MustCompile(`(^|[\s"'>(\[=` + "`" + `])` + root + rest + `(?: [\pL\d][\pL\d_-]*[/\\]` + rest + `)*`)
})

// calendarDate matches a date, with its weekday and time, after its first group.
// A date that ends a name, as that of a model, is wording.
var calendarDate = sync.OnceValue(func() *regexp.Regexp {
	const (
		weekday = `(?:(?:Mon|Tues?|Wed(?:nes)?|Thu(?:rs)?|Fri|Sat(?:ur)?|Sun)(?:day)?,? )?`
		month   = `(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*`
		day     = `\d\d?(?:st|nd|rd|th)?`
		date    = `(?:\d{4}-\d\d-\d\d|\d{4}/\d\d/\d\d|\d\d?[/.]\d\d?[/.]\d{4}|` + month + ` ` + day + `,? \d{4}|` + day + ` ` + month + `,? \d{4})`
		zone    = `(?:Z|[+-]\d\d:?\d\d| (?:GMT|UTC)(?:[+-][\d:]*\d)?| [A-Z]{1,3}T\b)?`
		clock   = `(?:(?:T|,? | at )\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?:[ \x{202f}][AP]M)?` + zone + `)?`
	)
	return regexp.MustCompile(`(^|[^\w.-])` + weekday + date + clock)
})

// neutral takes out of a text what differs between machines and between days.
func neutral(text, workspace string) string {
	text = strings.ReplaceAll(text, "\r\n", "\n")
	if len(workspace) > 1 { // it may hold spaces, or be one name such as /app
		spellings := regexp.QuoteMeta(workspace) + "|" + regexp.QuoteMeta(record.SlashPath(workspace))
		if whole, err := regexp.Compile(`(^|[^\w./-])(?:` + spellings + `)($|[^\w-])`); err == nil { // not for invalid UTF-8
			text = whole.ReplaceAllString(text, "${1}/the/workspace${2}")
		}
	}
	text = machinePath().ReplaceAllString(text, "${1}<path>")
	return calendarDate().ReplaceAllString(text, "${1}<date>")
}
