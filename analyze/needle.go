package analyze

import (
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"piscope/internal/record"
)

// A Needle is the text of --search. It is found whatever its case, Unicode form and colours.
// Look for it only in masked text, or a match would confirm a guess at a secret.
type Needle struct {
	plain  string
	stored string // as spelled inside a JSON string
}

// NewNeedle ignores white space around the text.
func NewNeedle(text string) Needle {
	plain := record.Folded(strings.TrimSpace(text)).Text
	quoted, _ := jsontext.AppendQuote(nil, plain) // which has replaced any invalid UTF-8
	return Needle{plain, string(quoted[1 : len(quoted)-1])}
}

// Empty reports whether there is nothing to look for.
func (n Needle) Empty() bool { return n.plain == "" }

// In reports whether text holds the needle.
func (n Needle) In(text string) bool { return strings.Contains(record.Folded(text).Text, n.plain) }

// InJSON is In for compact JSON, where quotes and backslashes are also found as they were typed.
func (n Needle) InJSON(value []byte) bool {
	text := record.Folded(escapedColours.Replace(string(value))).Text
	return strings.Contains(text, n.plain) || strings.Contains(text, n.stored)
}

var escapedColours = strings.NewReplacer(`\\`, `\\`, `\u001b`, "\x1b", `\u001B`, "\x1b")
