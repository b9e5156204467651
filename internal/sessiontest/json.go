package sessiontest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
)

// JSON encodes v as JavaScript's JSON.stringify does: compact, with <, >, &,
// U+2028 and U+2029 left as they are.
func JSON(v any) json.RawMessage {
	var buf bytes.Buffer
	enc := json.NewEncoder(&buf)
	enc.SetEscapeHTML(false)
	if err := enc.Encode(v); err != nil {
		panic(fmt.Sprintf("sessiontest: %v", err))
	}
	out := bytes.TrimSuffix(buf.Bytes(), []byte{'\n'})
	if !bytes.Contains(out, []byte(`\u202`)) {
		return out
	}
	// Matching an escaped backslash first keeps the literal text \u2028 intact.
	return []byte(strings.NewReplacer(`\\`, `\\`, `\u2028`, "\u2028", `\u2029`, "\u2029").Replace(string(out)))
}

// Object builds a JSON object from alternating keys and values, in that order.
func Object(pairs ...any) json.RawMessage {
	out := []byte{'{'}
	for i := 0; i < len(pairs); i += 2 {
		key, value := pairs[i].(string), pairs[i+1]
		if i > 0 {
			out = append(out, ',')
		}
		out = append(append(append(out, JSON(key)...), ':'), JSON(value)...)
	}
	return append(out, '}')
}

func nullIfEmpty(s string) *string {
	if s == "" {
		return nil
	}
	return &s
}
