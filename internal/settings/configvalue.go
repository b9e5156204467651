package settings

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/tidwall/gjson"
)

// A configValue is a JSON value that remembers its file and its keys' order, so
// that files can be merged first and validated afterwards. Nil is an absent value.
type configValue struct {
	gjson.Result
	file    string
	source  []byte // the file's text
	depth   int    // how many more levels mean anything
	keys    []string
	members map[string]*configValue
}

// configDepth is how many levels mean anything. The deepest is a limit on a model's images.
const configDepth = 9

// parseConfigValue reads valid JSON. A repeated key keeps its first place and
// its last value, as in JavaScript.
func parseConfigValue(data []byte, file string) *configValue {
	return newConfigValue(gjson.ParseBytes(data), file, data, configDepth)
}

func newConfigValue(r gjson.Result, file string, source []byte, depth int) *configValue {
	v := &configValue{Result: r, file: file, source: source, depth: depth}
	if r.IsObject() && depth > 0 {
		r.ForEach(func(key, value gjson.Result) bool {
			v.set(key.Str, newConfigValue(value, file, source, depth-1))
			return true
		})
	}
	return v
}

// entries yields an object's members, or an array's items. Those are made only now,
// since one takes a hundred times the bytes that it may have in the file.
func (v *configValue) entries(yield func(*configValue) bool) {
	if v.IsArray() && v.depth > 0 {
		v.ForEach(func(_, item gjson.Result) bool { return yield(newConfigValue(item, v.file, v.source, v.depth-1)) })
	}
	for _, key := range v.keys {
		if !yield(v.members[key]) {
			return
		}
	}
}

func (v *configValue) line() int { return LineAt(v.source, int64(v.Index)) }

func (v *configValue) set(key string, member *configValue) {
	if v.members == nil {
		v.members = make(map[string]*configValue)
	}
	if v.members[key] == nil {
		v.keys = append(v.keys, key)
	}
	v.members[key] = member
}

// overlaid merges top over v, changing neither. Objects merge key by key and
// anything else replaces.
func (v *configValue) overlaid(top *configValue) *configValue {
	if top == nil {
		return v
	}
	if v == nil || !v.IsObject() || !top.IsObject() {
		return top
	}
	merged := &configValue{Result: top.Result, file: top.file, source: top.source, keys: slices.Clone(v.keys), members: maps.Clone(v.members)}
	for _, key := range top.keys {
		merged.set(key, v.members[key].overlaid(top.members[key]))
	}
	return merged
}

// orderedKeys is JavaScript's order: array indexes ascending, then the rest as
// written.
func (v *configValue) orderedKeys() []string {
	rank := func(key string) uint64 {
		if n, err := strconv.ParseUint(key, 10, 32); err == nil && strconv.FormatUint(n, 10) == key {
			return n
		}
		return math.MaxUint32
	}
	return slices.SortedStableFunc(slices.Values(v.keys), func(a, b string) int { return cmp.Compare(rank(a), rank(b)) })
}

func (v *configValue) member(key string) *configValue {
	if v == nil {
		return nil
	}
	return v.members[key]
}

func (v *configValue) isText() bool   { return v != nil && v.Type == gjson.String }
func (v *configValue) isNumber() bool { return v != nil && v.Type == gjson.Number }

// text is empty for anything but a string.
func (v *configValue) text() string {
	if !v.isText() {
		return ""
	}
	return v.Str
}

// texts reads an array of strings, and reports whether v is one.
func (v *configValue) texts() (list []string, ok bool) {
	if v == nil || !v.IsArray() {
		return nil, false
	}
	for _, item := range v.Array() {
		if item.Type != gjson.String {
			return nil, false
		}
		list = append(list, item.Str)
	}
	return list, true
}
