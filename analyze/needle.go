package analyze

import (
	"bytes"
	"encoding/json"
	"strings"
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
	if plain == "" {
		return Needle{}
	}
	var quoted bytes.Buffer
	enc := json.NewEncoder(&quoted)
	enc.SetEscapeHTML(false)
	_ = enc.Encode(plain) // a string always encodes
	return Needle{plain, quoted.Bytes()[1 : quoted.Len()-len("\"\n")]}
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
