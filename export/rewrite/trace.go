package rewrite

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"

	"github.com/tidwall/gjson"

	"piscope/internal/record"
)

func eventType(line string) string {
	return cmp.Or(gjson.Get(line, "type").Str, gjson.Get(line, "payload.type").Str, "unknown")
}

// eventMember deals with the members of an event that hold text which was split
// or cut before it could be masked.
func (c *copier) eventMember(p place, key string) (handled, kept bool) {
	if p.zone != structure {
		return false, false
	}
	own := p.level == 0 // of Pi's event object, which a loop trace wraps
	if c.w.s.Format == record.LoopTrace {
		own = p.level == 1
	}
	switch {
	case key == "summary" && p.level == 0 && !own:
		c.w.note(goneSummary)
	case key == "partial", key == "partialResult":
		c.w.note(gonePartial)
	case key == "delta":
		c.w.note(goneDelta)
	case key == "assistantMessageEvent":
		c.only(goneDelta, "type", "contentIndex")
		return true, true
	case key == "message" && own && c.partialMessage():
		c.only(gonePartial, "role")
		return true, true
	default:
		return false, false
	}
	c.skip()
	return true, false
}

// partialMessage reports whether the event's message, which comes next, is still being streamed.
func (c *copier) partialMessage() bool {
	if c.event != "message_start" {
		return c.event == "message_update"
	}
	return c.peek() == '{' && gjson.Get(c.in[c.i:], "role").Str == string(record.Assistant)
}

// only writes the next object with no members but those named.
func (c *copier) only(kind string, keys ...string) {
	if c.peek() != '{' {
		c.skip()
		c.write("null")
		return
	}
	c.i++
	c.write("{")
	dropped := false
	for c.peek() != '}' {
		if key := c.skip(); slices.Contains(keys, unquote(key)) {
			c.separate()
			c.write(key + ":")
			c.value(place{zone: structure, level: 2, label: true, reach: nothing})
		} else {
			c.skip()
			dropped = true
		}
	}
	c.i++
	c.write("}")
	if dropped {
		c.w.note(kind)
	}
}

// debugLine masks a line of a debug export. An item of the Markdown variant
// that is not JSON stays an item, which reads back as it did.
func (w *Rewriter) debugLine(dst, raw []byte) []byte {
	if item := bytes.TrimPrefix(raw, []byte("- ")); json.Valid(item) {
		return w.line(dst, item)
	}
	return append(append(dst, w.plainText(string(raw), textRules{})...), '\n')
}
