package redact

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
)

// Omitted stands for the text of a streaming delta.
const Omitted = "[left out: a delta can hold part of a secret]"

// Payload is JSON for the payload of an event. It also masks every value under
// a "headers" key, and leaves out "delta" text, where a secret may be split
// into pieces that match no pattern.
func (r *Redactor) Payload(raw []byte) []byte {
	return r.JSON(blank(raw, "delta"))
}

// UnfinishedPayload is Payload for an event that repeats a message or a result
// as far as it has come, which may be to the middle of a secret.
func (r *Redactor) UnfinishedPayload(raw []byte) []byte {
	return r.JSON(blank(raw, "delta", "partial", "partialResult", "content"))
}

// WithoutHeaders is raw as compact JSON with every value under a "headers" key
// masked, and nothing else. It is for searching, not for showing.
func WithoutHeaders(raw []byte) []byte { return blank(raw) }

// HeadersKey reports whether a key is "headers", "responseHeaders" or the like.
func HeadersKey(name string) bool {
	const suffix = "headers"
	return strings.EqualFold(name[max(len(name)-len(suffix), 0):], suffix)
}

// blank also leaves out the text under the omitted keys. It withholds anything but valid JSON, since its headers cannot be found.
func blank(raw []byte, omitted ...string) []byte {
	var compact bytes.Buffer
	if json.Compact(&compact, bytes.TrimPrefix(raw, []byte("\ufeff"))) != nil {
		return []byte("null")
	}
	s, out := compact.String(), make([]byte, 0, compact.Len())
	// open has the treatment of the document and of each open container, next that of the next value.
	open, next := []treatment{keepValue}, keepValue
	for i := 0; i < len(s); {
		token := tokenAt(s, i)
		i += len(token)
		switch c := token[0]; {
		case c == '{', c == '[':
			open = append(open, next)
		case c == '}', c == ']':
			open = open[:len(open)-1]
		case c == ',':
			next = open[len(open)-1]
		case c == ':':
		case at(s, i) == ':':
			next = next.under(jsonEscapes.decode(token[1:len(token)-1]), omitted)
		case next == maskValue:
			token = `"` + Mask + `"`
		case next == omitText && c == '"':
			token = `"` + Omitted + `"`
		}
		out = append(out, token...)
	}
	return out
}

// tokenAt returns the token at i of valid, compact JSON.
func tokenAt(s string, i int) string {
	if s[i] == '"' {
		return s[i : stringEnd(s, i)+1]
	}
	return s[i:max(i+1, skip(s, i, inScalar))]
}

// A treatment is what becomes of the values in a part of a document.
type treatment uint8

const (
	keepValue treatment = iota
	maskValue
	omitText
)

// under is the treatment of a key's value in an object of treatment t.
func (t treatment) under(key string, omitted []string) treatment {
	switch {
	case t == maskValue, HeadersKey(key):
		return maskValue
	case slices.Contains(omitted, key):
		return omitText
	}
	return t
}
