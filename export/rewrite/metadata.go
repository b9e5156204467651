package rewrite

import (
	"bytes"
	"strconv"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"piscope/internal/decode"
	"piscope/internal/record"
	"piscope/internal/redact"
)

// maxName bounds a kept id or name, in bytes.
const maxName = 256

// metadata appends one line that holds only the allow-listed parts of raw, a
// header, entry or event. Nothing is copied unless a rule names its place and its type.
func (w *Rewriter) metadata(dst, raw []byte) []byte {
	m := &sieve{w: w, out: dst}
	m.object(gjson.ParseBytes(raw), func(o members) {
		switch w.s.Format {
		case record.JSONStream:
			m.streamEvent(o)
		case record.LoopTrace:
			m.loopEvent(o)
		case record.DebugExport:
			m.debugLine(o)
		default:
			m.entry(o)
		}
	})
	return append(m.out, '\n')
}

// A sieve writes the members that its callers ask for, each only if it has the
// type that they expect. Methods that take keys take them separated by spaces.
type sieve struct {
	w      *Rewriter
	out    []byte
	depth  int  // of objects
	inData bool // within an extension's data or details
}

// members is an object's. Of two with one name the last wins, as in JavaScript.
type members map[string]gjson.Result

func membersOf(v gjson.Result) members {
	o := members{}
	if v.IsObject() {
		v.ForEach(func(key, value gjson.Result) bool {
			o[key.Str] = value
			return true
		})
	}
	return o
}

func (m *sieve) quote(s string) { m.out = appendQuoted(m.out, s) }

func (m *sieve) key(key string) { m.out = append(appendQuoted(separated(m.out), key), ':') }

// put writes a value that is JSON already.
func (m *sieve) put(key, value string) {
	m.key(key)
	m.out = append(m.out, value...)
}

func (m *sieve) putString(key, value string) {
	m.key(key)
	m.quote(value)
}

func (m *sieve) putInt(key string, n int) { m.put(key, strconv.Itoa(n)) }

func (m *sieve) braces(fill func()) {
	m.out = append(m.out, '{')
	fill()
	m.out = append(m.out, '}')
}

func (m *sieve) object(v gjson.Result, rule func(members)) {
	const deepest = 64 // rules that call themselves follow the input
	outer := m.inData
	m.inData = outer || bytes.HasSuffix(m.out, []byte(`"data":`)) || bytes.HasSuffix(m.out, []byte(`"details":`))
	m.depth++
	m.braces(func() {
		if m.depth < deepest {
			rule(membersOf(v))
		}
	})
	m.depth--
	m.inData = outer
}

func (m *sieve) child(o members, key string, rule func(members)) {
	if o[key].IsObject() {
		m.key(key)
		m.object(o[key], rule)
	}
}

func putList[T any](m *sieve, key string, list []T, write func(T)) {
	m.put(key, "[")
	for _, item := range list {
		m.out = separated(m.out)
		write(item)
	}
	m.out = append(m.out, ']')
}

func itemsOf(list gjson.Result, keep func(gjson.Result) bool) (items []gjson.Result) {
	for _, item := range list.Array() {
		if keep(item) {
			items = append(items, item)
		}
	}
	return items
}

func isText(v gjson.Result) bool { return v.Type == gjson.String }

func (m *sieve) children(o members, key string, rule func(members)) {
	if o[key].IsArray() {
		putList(m, key, itemsOf(o[key], gjson.Result.IsObject), func(v gjson.Result) { m.object(v, rule) })
	}
}

// figures keeps numbers, flags and nulls.
func (m *sieve) figures(o members, keys string) {
	for key := range strings.FieldsSeq(keys) {
		if v, ok := o[key]; ok && v.Type != gjson.String && v.Type != gjson.JSON {
			m.put(key, v.Raw)
		}
	}
}

func (m *sieve) stringsBy(o members, keys string, clean func(string) string) {
	for key := range strings.FieldsSeq(keys) {
		if v, ok := o[key]; isText(v) {
			whole := m.w.o.Redactor
			if !m.inData && redact.Structural(key) {
				m.w.o.Redactor = whole.ForStructure()
			}
			m.putString(key, clean(v.Str))
			m.w.o.Redactor = whole
		} else if ok && v.Type != gjson.JSON {
			m.put(key, v.Raw)
		}
	}
}

// ids keeps single words: ids, times, statuses and the names of tools.
func (m *sieve) ids(o members, keys string) { m.stringsBy(o, keys, m.id) }

// names keeps the names of models and servers, which may have spaces.
func (m *sieve) names(o members, keys string) { m.stringsBy(o, keys, m.name) }

// files keeps the paths that link one session file to another, only as far
// as the link needs them.
func (m *sieve) files(o members, keys string) {
	const maxPath = 4096
	m.stringsBy(o, keys, func(s string) string {
		if m.w.hollowing == "" {
			s = linkPath(s, m.inData)
		}
		return bounded(m.w.Text(s), maxPath)
	})
}

// task replaces the name of a sub-agent's task, which is also that of its file.
func (m *sieve) task(s string) string {
	if m.w.hollowing != "" {
		return s
	}
	return m.id(Alias(s))
}

func (m *sieve) idList(o members, key string) {
	if o[key].IsArray() {
		putList(m, key, itemsOf(o[key], isText), func(v gjson.Result) { m.quote(m.id(v.Str)) })
	}
}

// id replaces prose with a digest, so that what was equal or distinct stays so.
func (m *sieve) id(s string) string {
	if strings.ContainsFunc(s, unicode.IsSpace) {
		return digest(m.w.Text(s))
	}
	return m.name(s)
}

func (m *sieve) name(s string) string { return bounded(m.w.Text(s), maxName) }

func bounded(s string, limit int) string {
	if len(s) > limit {
		return digest(s)
	}
	return s
}

func digest(s string) string { return "x" + keyDigest(s)[:16] }

// emptied keeps only the fact that a string was there.
func (m *sieve) emptied(o members, keys string) {
	for key := range strings.FieldsSeq(keys) {
		if v, ok := o[key]; isText(v) {
			m.put(key, `""`)
		} else if ok {
			m.put(key, "null")
		}
	}
}

// sized empties strings and records their lengths.
func (m *sieve) sized(o members, keys string) {
	for key := range strings.FieldsSeq(keys) {
		if isText(o[key]) {
			m.put(key, `""`)
			m.size(o, key, decode.TextUnits)
		}
	}
}

// size prefers the size that an earlier export recorded.
func (m *sieve) size(o members, key string, measure func([]byte) int) {
	if earlier := o[decode.SizePrefix+key]; earlier.Type == gjson.Number {
		m.put(decode.SizePrefix+key, earlier.Raw)
	} else if units := measure([]byte(o[key].Raw)); units > 0 {
		m.putInt(decode.SizePrefix+key, units)
		if key != "thinking" {
			m.w.removed(GoneText)
		}
	}
}
