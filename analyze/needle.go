package analyze

import (
	"bytes"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// A Needle is the text of --search. It is found whatever its case. Look for it
// only in masked text, or a match would confirm a guess at a secret.
type Needle struct {
	plain  string
	stored []byte // as spelled inside a JSON string
}

// NewNeedle ignores white space around the text.
func NewNeedle(text string) Needle {
	plain := strings.ToLower(strings.TrimSpace(text))
	quoted, _ := jsontext.AppendQuote(nil, plain) // which has replaced any invalid UTF-8
	return Needle{plain, quoted[1 : len(quoted)-1]}
}

// Empty reports whether there is nothing to look for.
func (n Needle) Empty() bool { return n.plain == "" }

// In reports whether text holds the needle.
func (n Needle) In(text string) bool { return strings.Contains(strings.ToLower(text), n.plain) }

// InJSON is In for compact JSON, where quotes and backslashes are also found as they were typed.
func (n Needle) InJSON(value []byte) bool {
	value = bytes.ToLower(value)
	return bytes.Contains(value, []byte(n.plain)) || bytes.Contains(value, n.stored)
}
