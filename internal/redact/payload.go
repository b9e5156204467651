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
	b := blanker{in: compact.Bytes(), out: make([]byte, 0, compact.Len()), omitted: omitted}
	b.value(keepValue)
	return b.out
}

// A treatment is what becomes of the values in a part of a document.
type treatment uint8

const (
	keepValue treatment = iota
	maskValue
	omitText
)

// A blanker copies valid, compact JSON. Compact has bounded its depth.
type blanker struct {
	in, out []byte
	omitted []string
}

func (b *blanker) value(t treatment) {
	if c := b.in[0]; c == '{' || c == '[' {
		b.container(t)
		return
	}
	switch token := b.scalar(); {
	case t == maskValue:
		b.out = append(b.out, `"`+Mask+`"`...)
	case t == omitText && token[0] == '"':
		b.out = append(b.out, `"`+Omitted+`"`...)
	default:
		b.out = append(b.out, token...)
	}
}

func (b *blanker) container(t treatment) {
	object := b.punctuation() == '{'
	for b.in[0] != '}' && b.in[0] != ']' {
		inner := t
		if object {
			key := b.scalar()
			b.out = append(b.out, key...)
			b.punctuation()
			if t != maskValue {
				inner = b.under(key, t)
			}
		}
		b.value(inner)
		if b.in[0] == ',' {
			b.punctuation()
		}
	}
	b.punctuation()
}

// under is the treatment of the value of a quoted key.
func (b *blanker) under(key []byte, outer treatment) treatment {
	name := string(key[1 : len(key)-1])
	if strings.Contains(name, `\`) {
		_ = json.Unmarshal(key, &name) // the document is valid
	}
	switch {
	case HeadersKey(name):
		return maskValue
	case slices.Contains(b.omitted, name):
		return omitText
	}
	return outer
}

func (b *blanker) punctuation() byte {
	c := b.in[0]
	b.in, b.out = b.in[1:], append(b.out, c)
	return c
}

// scalar takes a string, number or literal from the input.
func (b *blanker) scalar() []byte {
	n := 1
	if b.in[0] == '"' {
		for ; b.in[n] != '"'; n++ {
			if b.in[n] == '\\' {
				n++
			}
		}
		n++
	} else {
		n = bytes.IndexAny(b.in, ",]}")
		if n < 0 {
			n = len(b.in)
		}
	}
	token := b.in[:n]
	b.in = b.in[n:]
	return token
}
