package render

import (
	"bytes"
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"piscope/internal/redact"
)

// JSONLine returns v as one line of JSON, newline included. As in WriteJSON, nil
// slices and maps are empty, NaN and infinities are null, strings are masked,
// and characters that could command a terminal are escaped.
func JSONLine(v any, r *redact.Redactor) ([]byte, error) {
	return (&encoder{redactor: r}).line(v)
}

func (e *encoder) line(v any) ([]byte, error) {
	if e.value(reflect.ValueOf(v)); e.err != nil {
		return nil, e.err
	}
	return append(e.buf, '\n'), nil
}

// PageJSON is JSONLine for an HTML page: scrub follows masking, and fields tagged
// null:"zero" are left out when null, which keeps a page of events small.
func PageJSON(v any, r *redact.Redactor, scrub func(string) string) ([]byte, error) {
	return (&encoder{redactor: r, scrub: scrub, sparse: true}).line(v)
}

// WriteJSON writes one object with the keys of each struct in turn. A nil part has none.
func WriteJSON(w io.Writer, o Options, parts ...any) error {
	e := encoder{w: w, redactor: o.Redactor, indent: !o.Compact}
	seen := map[string]bool{}
	e.open('{')
	for _, part := range parts {
		v := reflect.Indirect(reflect.ValueOf(part))
		if !v.IsValid() {
			continue
		}
		for _, f := range typeOf(v.Type()).fields {
			if seen[f.name] {
				return fmt.Errorf("encoding JSON: the key %q occurs twice", f.name)
			}
			seen[f.name] = true
		}
		e.fields(v)
	}
	e.close('}')
	e.buf = append(e.buf, '\n')
	e.flush()
	return e.err
}

const (
	flushSize = 64 << 10
	maxDepth  = 20_000 // above the nesting that input may have; stops a cycle
	maxIndent = 64     // levels; deeper ones would make the output quadratic
)

// encoder follows encoding/json's tags and marshalers. That package cannot mask
// strings or write NaN and nil slices as needed here, short of copying the result.
// So that unknown is never "", 0 or a missing key, it also writes null for the zero
// value of a field tagged null:"zero", and for the fields of a nil embedded pointer.
type encoder struct {
	w        io.Writer // nil keeps everything in buf
	buf      []byte
	redactor *redact.Redactor
	scrub    func(string) string // if set, follows masking
	indent   bool
	sparse   bool // leaves out what null:"zero" makes null, to keep a page of events small
	depth    int
	fresh    bool // the open array or object is still empty
	err      error
}

func (e *encoder) flush() {
	if e.err == nil {
		_, e.err = e.w.Write(e.buf)
	}
	e.buf = e.buf[:0]
}

func (e *encoder) fail(err error) {
	if e.err == nil {
		e.err = fmt.Errorf("encoding JSON: %w", err)
	}
}

func (e *encoder) newline() {
	if e.indent {
		e.buf = append(e.buf, '\n')
		for range min(e.depth, maxIndent) {
			e.buf = append(e.buf, ' ', ' ')
		}
	}
}

func (e *encoder) open(bracket byte) {
	e.buf = append(e.buf, bracket)
	e.fresh = true
	if e.depth++; e.depth > maxDepth {
		e.fail(errors.New("the value is nested too deeply"))
	}
}

func (e *encoder) close(bracket byte) {
	if e.depth--; !e.fresh {
		e.newline()
	}
	e.buf = append(e.buf, bracket)
	e.fresh = false
}

// next starts an element or a member.
func (e *encoder) next() {
	if e.w != nil && len(e.buf) >= flushSize {
		e.flush()
	}
	if !e.fresh {
		e.buf = append(e.buf, ',')
	}
	e.fresh = false
	e.newline()
}

func (e *encoder) colon() {
	if e.buf = append(e.buf, ':'); e.indent {
		e.buf = append(e.buf, ' ')
	}
}

func (e *encoder) key(name string) {
	e.next()
	e.buf = appendQuoted(e.buf, name)
	e.colon()
}

func (e *encoder) text(s string) { e.buf = appendQuoted(e.buf, e.masked(s)) }

func (e *encoder) masked(s string) string {
	if s = e.redactor.String(s); e.scrub != nil {
		return e.scrub(s)
	}
	return s
}

func (e *encoder) null() { e.buf = append(e.buf, "null"...) }

func (e *encoder) value(v reflect.Value) {
	for v.Kind() == reflect.Pointer || v.Kind() == reflect.Interface {
		v = v.Elem()
	}
	switch kind := v.Kind(); {
	case e.err != nil:
	case !v.IsValid():
		e.null()
	case typeOf(v.Type()).custom:
		e.custom(v)
	case kind == reflect.String:
		e.text(v.String())
	case kind == reflect.Bool:
		e.buf = strconv.AppendBool(e.buf, v.Bool())
	case v.CanInt():
		e.buf = strconv.AppendInt(e.buf, v.Int(), 10)
	case v.CanUint():
		e.buf = strconv.AppendUint(e.buf, v.Uint(), 10)
	case v.CanFloat():
		e.float(v.Float(), v.Type().Bits())
	case kind == reflect.Struct:
		e.open('{')
		e.fields(v)
		e.close('}')
	case kind == reflect.Slice && v.Type().Elem() == reflect.TypeFor[byte]():
		e.text(string(v.Bytes())) // base64 would hide a secret from the mask
	case kind == reflect.Slice, kind == reflect.Array:
		e.open('[')
		for i := range v.Len() {
			e.next()
			e.value(v.Index(i))
		}
		e.close(']')
	case kind == reflect.Map:
		e.entries(v)
	default:
		e.fail(&json.UnsupportedTypeError{Type: v.Type()})
	}
}

func (e *encoder) float(x float64, bits int) {
	switch size := math.Abs(x); {
	case math.IsNaN(x) || math.IsInf(x, 0):
		e.null()
	case size != 0 && size < 1e-6 || size >= 1e21:
		e.buf = append(e.buf, strings.Replace(strconv.FormatFloat(x, 'e', -1, bits), "e-0", "e-", 1)...)
	default:
		e.buf = strconv.AppendFloat(e.buf, x, 'f', -1, bits)
	}
}

func (e *encoder) fields(v reflect.Value) {
	fields := typeOf(v.Type()).fields
	for i := range fields {
		f := &fields[i]
		fv, err := v.FieldByIndexErr(f.index)
		switch {
		case err != nil: // below a nil embedded pointer
			fv = f.unknown()
		case f.omits(fv):
			continue
		case f.nullZero && fv.IsZero():
			fv = reflect.Value{}
		}
		if e.sparse && f.nullZero && !fv.IsValid() {
			continue
		}
		e.key(f.name)
		e.value(fv)
	}
}

// entries writes a map in key order. Its keys are data, so they are masked, and
// those that masking makes equal are numbered.
func (e *encoder) entries(v reflect.Value) {
	type entry struct {
		key   string
		value reflect.Value
	}
	entries := make([]entry, 0, v.Len())
	for key, value := range v.Seq2() {
		entries = append(entries, entry{e.mapKey(key), value})
	}
	slices.SortFunc(entries, func(a, b entry) int { return strings.Compare(a.key, b.key) })
	seen := map[string]int{}
	e.open('{')
	for _, entry := range entries {
		key := e.masked(entry.key)
		if seen[key]++; seen[key] > 1 {
			key = fmt.Sprintf("%s (%d)", key, seen[key])
		}
		e.key(key)
		e.value(entry.value)
	}
	e.close('}')
}

func (e *encoder) mapKey(key reflect.Value) string {
	m, marshals := reflect.TypeAssert[encoding.TextMarshaler](key)
	switch {
	case key.Kind() == reflect.String:
		return key.String()
	case marshals:
		text, err := m.MarshalText()
		if err != nil {
			e.fail(err)
		}
		return string(text)
	case key.CanInt():
		return strconv.FormatInt(key.Int(), 10)
	case key.CanUint():
		return strconv.FormatUint(key.Uint(), 10)
	default:
		e.fail(&json.UnsupportedTypeError{Type: key.Type()})
		return ""
	}
}

// custom writes a value that has an encoding of its own.
func (e *encoder) custom(v reflect.Value) {
	if !v.CanAddr() {
		addressable := reflect.New(v.Type()).Elem()
		addressable.Set(v)
		v = addressable
	}
	if raw, ok := v.Addr().Interface().(*json.RawMessage); ok {
		switch {
		case len(*raw) == 0:
			e.null()
		case json.Valid(*raw):
			e.raw(e.redactor.JSON(*raw)) // arbitrary JSON, where a key can mark a secret
		default:
			e.text(string(*raw))
		}
		return
	}
	raw, err := json.Marshal(v.Addr().Interface())
	if err != nil {
		e.fail(err)
		return
	}
	e.raw(raw)
}

// raw lays out valid JSON, masking and escaping its strings.
func (e *encoder) raw(src []byte) {
	for i := 0; i < len(src); i++ {
		switch c := src[i]; c {
		case ' ', '\t', '\r', '\n':
		case '{', '[':
			e.open(c)
			if rest := bytes.TrimLeft(src[i+1:], " \t\r\n"); len(rest) > 0 && rest[0] != '}' && rest[0] != ']' {
				e.next()
			}
		case '}', ']':
			e.close(c)
		case ',':
			e.next()
		case ':':
			e.colon()
		case '"':
			start := i
			for i++; i < len(src) && src[i] != '"'; i++ {
				if src[i] == '\\' {
					i++
				}
			}
			var s string
			if err := json.Unmarshal(src[start:min(i+1, len(src))], &s); err != nil {
				e.fail(err)
			}
			e.text(s)
		default:
			e.buf = append(e.buf, c)
		}
	}
}

func appendQuoted(buf []byte, s string) []byte {
	buf = append(buf, '"')
	for _, r := range s {
		switch {
		case r == '"' || r == '\\':
			buf = append(buf, '\\', byte(r))
		case ' ' <= r && r <= '~':
			buf = append(buf, byte(r))
		case r == '\n':
			buf = append(buf, `\n`...)
		case r == '\r':
			buf = append(buf, `\r`...)
		case r == '\t':
			buf = append(buf, `\t`...)
		case isControl(r):
			buf = fmt.Appendf(buf, `\u%04x`, r)
		default:
			buf = utf8.AppendRune(buf, r)
		}
	}
	return append(buf, '"')
}
