package withdrawn

import (
	"bytes"

	"github.com/tidwall/gjson"

	"piscope/export/rewrite"
	"piscope/internal/record"
)

// eachEmbedded calls use with each withdrawn text among the session's entries that
// an event of a trace carries, as one that holds the whole context does.
func eachEmbedded(e *record.Entry, use func(string)) {
	if e.Event == nil {
		return
	}
	payload := e.Event.Payload
	if !bytes.Contains(payload, []byte(`"excludeFromContext"`)) && !bytes.Contains(payload, []byte(`"`+record.ContextEdit+`"`)) {
		return
	}
	contents := map[string]gjson.Result{} // by id; an edit follows its target
	var walk func(v gjson.Result, depth int)
	walk = func(v gjson.Result, depth int) {
		const deepest = 6 // each level parses what it holds again
		if v.Type != gjson.JSON || depth > deepest {
			return
		}
		switch {
		case v.IsArray():
		case v.Get("excludeFromContext").Bool():
			use(v.Get("command").Str)
			use(v.Get("output").Str)
		case record.Kind(v.Get("type").Str) == record.Message:
			contents[v.Get("id").Str] = v.Get("message.content")
		case record.Kind(v.Get("type").Str) == record.ContextEdit:
			for _, block := range contents[v.Get("targetId").Str].Array() { // a string is a list of itself
				use(block.Str)
				use(block.Get("text").Str)
				rewrite.Strings([]byte(block.Get("arguments").Raw), use)
			}
		}
		v.ForEach(func(_, item gjson.Result) bool {
			walk(item, depth+1)
			return true
		})
	}
	walk(gjson.ParseBytes(payload), 0)
}
