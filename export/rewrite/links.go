package rewrite

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"piscope/internal/decode"
	"piscope/internal/record"
)

// Amends reports whether an entry of this kind only changes its target.
func Amends(kind record.Kind) bool {
	return kind == record.ContextEdit || kind == decode.PrimeChildUsage
}

// WithoutRepeats returns a version 1 compaction that allows for the entries at these rising indexes being left out.
func WithoutRepeats(raw []byte, repeats []int) []byte {
	const key = "firstKeptEntryIndex"
	index := int(gjson.GetBytes(raw, key).Int())
	if gone, _ := slices.BinarySearch(repeats, index-1); gone > 0 {
		return withMember(raw, key, strconv.Itoa(index-gone))
	}
	return raw
}

// WithKept returns a compaction with another first kept entry.
func WithKept(raw []byte, id string) []byte {
	return withMember(raw, "firstKeptEntryId", string(appendQuoted(nil, id)))
}

// WithParent returns an entry with another parent, or with none for an empty id. A root stays one.
func WithParent(raw []byte, id string) []byte {
	if old := gjson.GetBytes(raw, "parentId").Str; old == "" || old == id {
		return raw
	}
	if id == "" {
		return withMember(raw, "parentId", "null")
	}
	return withMember(raw, "parentId", string(appendQuoted(nil, id)))
}

func withMember(raw []byte, key, value string) []byte {
	e := splice{s: string(raw)}
	if old := gjson.Get(e.s, key); old.Index > 0 {
		e.replace(old.Index, old.Index+len(old.Raw), value)
	}
	return []byte(e.result())
}

// itemID is the second part of a call's id on OpenAI's Responses API. The API
// refuses it without the reasoning that came with it, which an export leaves out.
var itemID = regexp.MustCompile(`\|(?:fc|ctc)_[\w-]*`)

// callID writes the id of a call without that part, and reports whether it had one.
func (c *copier) callID(p place, key string) (written bool) {
	isID := key == "id" || key == "toolCallId" || key == "parentToolCallId"
	if !isID || c.w.s.Trace || p.zone != structure && p.zone != spine || c.peek() != '"' {
		return false
	}
	end := closingQuote(c.in, c.i+1, 0) + 1
	token := c.in[c.i:end]
	if !strings.Contains(token, "|") || !itemID.MatchString(token) {
		return false
	}
	c.i = end
	c.write(itemID.ReplaceAllString(token, ""))
	return true
}
