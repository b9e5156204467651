package rewrite

import (
	"bytes"
	"fmt"

	"github.com/tidwall/gjson"

	"piscope/internal/decode"
	"piscope/internal/record"
)

// descendant is the allow-list for the records of programs derived from Pi.
func (m *sieve) descendant(o members) {
	switch record.Kind(o["type"].Str) {
	case decode.OmpSideCall:
		m.ids(o, "purpose")
		m.names(o, "provider model")
		m.child(o, "usage", m.usage)
	case decode.OpenClawReset:
		m.ids(o, "firstKeptEntryId")
	case decode.GajaeEntryPatch:
		m.ids(o, "entryId targetId")
		m.messageAt(o, "message")
		m.child(o, "patch", func(o members) { m.messageAt(o, "message") })
	case decode.PrimeChildUsage:
		m.ids(o, "targetId")
		m.child(o, "childUsage", m.usage)
		m.child(o, "aggregateUsage", m.usage)
	}
}

// evicted keeps the sizes of what gajae-code moved out of the file. A path may name an
// argument, so a serial number replaces what follows its block.
func (m *sieve) evicted(o members) {
	m.key("payloads")
	m.braces(func() {
		serial := 0
		o["payloads"].ForEach(func(path, payload gjson.Result) bool {
			if block, ok := decode.EvictedBlock(path.Str); ok {
				m.key(fmt.Sprintf("message.content.%d.%d", block, serial))
				m.object(payload, func(o members) { m.figures(o, "originalChars") })
				serial++
			}
			return true
		})
	})
}

// withoutPin drops oh-my-pi's credential pin, whose hash links sessions to an
// account. An empty entry keeps its place, since the next names it as its parent.
func (w *Rewriter) withoutPin(raw []byte) []byte {
	if !bytes.Contains(raw, []byte(decode.OmpCredentialPin)) {
		return raw
	}
	o := membersOf(gjson.ParseBytes(raw))
	if record.Kind(o["type"].Str) != decode.OmpCredentialPin {
		return raw
	}
	w.removed("credential pin")
	empty := []byte(`{"type":"custom","customType":"removed"`)
	for _, key := range []string{"id", "parentId", "timestamp"} {
		if v := o[key]; v.Exists() {
			empty = append(empty, `,"`+key+`":`+v.Raw...)
		}
	}
	return append(empty, '}')
}
