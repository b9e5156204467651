package render

import (
	"bytes"
	"cmp"
	jsonv1 "encoding/json"
	"fmt"
	"io"
	"maps"
	"math"
	"reflect"
	"slices"
	"sync"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"piscope/internal/redact"
)

// WriteJSON writes one object with the keys of each struct in turn; a nil part
// has none. Nil slices and maps are empty, NaN and infinities are null, strings
// are masked, and characters that could command a terminal are escaped. So that
// unknown is never "", 0 or a missing key, the zero value of a field tagged
// null:"zero" is null, as are the fields of a nil embedded pointer.
func WriteJSON(w io.Writer, o Options, parts ...any) error {
	var structs []reflect.Value
	taken := map[string]bool{}
	for _, part := range parts {
		v := reflect.Indirect(reflect.ValueOf(part))
		if !v.IsValid() {
			continue
		}
		for _, key := range JSONKeys(v.Type()) {
			if taken[key.Name] {
				return fmt.Errorf("encoding JSON: the key %q occurs twice", key.Name)
			}
			taken[key.Name] = true
		}
		structs = append(structs, v)
	}
	p := newJSONPolicy()
	p.redactor = o.Redactor
	options := p.options
	if !o.Compact {
		options = json.JoinOptions(options, jsontext.WithIndent("  "))
	}
	return p.object(jsontext.NewEncoder(w, options), structs...)
}

// JSONLine returns v, by the rules of WriteJSON, as one line with its newline.
func JSONLine(v any, r *redact.Redactor) ([]byte, error) {
	p, _ := linePolicies.Get().(*jsonPolicy)
	defer linePolicies.Put(p)
	p.redactor = r
	return p.line(v)
}

// linePolicies keeps, from one line to the next, what the library learns about types.
var linePolicies = sync.Pool{New: func() any { return newJSONPolicy() }}

// PageJSON is JSONLine for an HTML page: scrub follows masking, and fields tagged
// null:"zero" are left out when null, which keeps a page of events small.
func PageJSON(v any, r *redact.Redactor, scrub func(string) string) ([]byte, error) {
	p := newJSONPolicy()
	p.redactor, p.scrub, p.sparse = r, scrub, true
	return p.line(v)
}

// A jsonPolicy sees each value before the library encodes it. A pass over the
// finished JSON could not tell the keys that are data from those of a struct.
type jsonPolicy struct {
	redactor *redact.Redactor
	scrub    func(string) string // if set, follows masking
	sparse   bool
	options  json.Options
}

func newJSONPolicy() *jsonPolicy {
	p := new(jsonPolicy)
	p.options = json.JoinOptions(
		json.WithMarshalers(json.MarshalToFunc(p.value)),
		jsontext.PreserveRawStrings(true),  // keeps writeString's escapes
		jsontext.AllowDuplicateNames(true), // arbitrary JSON may have them
	)
	return p
}

func (p *jsonPolicy) line(v any) ([]byte, error) {
	line, err := json.Marshal(v, p.options)
	return append(line, '\n'), err
}

// value is given a pointer to every value, and skips those that need no rule.
func (p *jsonPolicy) value(enc *jsontext.Encoder, pointer any) error {
	switch v := pointer.(type) {
	case *jsonv1.RawMessage:
		return p.raw(enc, *v)
	case *jsonv1.Number:
		return p.raw(enc, []byte(*v))
	case *[]byte:
		return writeString(enc, p.masked(string(*v))) // base64 would hide a secret from the mask
	}
	switch v := reflect.ValueOf(pointer).Elem(); v.Kind() {
	case reflect.String:
		return writeString(enc, p.field(enc, v))
	case reflect.Float32, reflect.Float64:
		if !finite(v.Float()) {
			return enc.WriteToken(jsontext.Null)
		}
	case reflect.Map:
		return p.entries(enc, v)
	case reflect.Func:
		return sequence(enc, v)
	case reflect.Struct:
		if _, ok := pointer.(interface{ isTuple() }); ok {
			return tuple(enc, v)
		}
		if slices.ContainsFunc(JSONKeys(v.Type()), JSONKey.needsNull) {
			return p.object(enc, v)
		}
	}
	return json.SkipFunc
}

// field masks the string that enc is about to write. Types of their own are
// fixed sets of words, which like ids keep clear of a listed word.
func (p *jsonPolicy) field(enc *jsontext.Encoder, v reflect.Value) string {
	s := p.redactor.String(v.String())
	if s != v.String() && (v.Type() != reflect.TypeFor[string]() || structural(enc.StackPointer().LastToken())) {
		s = p.redactor.ForStructure().String(v.String())
	}
	return p.scrubbed(s)
}

func structural(key string) bool {
	return redact.Structural(key) || slices.Contains([]string{"schema", "format", "status", "code", "day", "time", "created", "category", "span"}, key)
}

func (p *jsonPolicy) masked(s string) string { return p.scrubbed(p.redactor.String(s)) }

func (p *jsonPolicy) scrubbed(s string) string {
	if p.scrub != nil {
		return p.scrub(s)
	}
	return s
}

// object writes the fields of structs as one object, with null for what is unknown.
func (p *jsonPolicy) object(enc *jsontext.Encoder, structs ...reflect.Value) error {
	if err := enc.WriteToken(jsontext.BeginObject); err != nil {
		return err
	}
	for _, v := range structs {
		keys := JSONKeys(v.Type())
		for i := range keys {
			value, present := keys[i].valueIn(v)
			spared := p.sparse && keys[i].nullZero && value == nil
			if !present || spared {
				continue
			}
			if err := writeMember(enc, keys[i].Name, value); err != nil {
				return err
			}
		}
	}
	return enc.WriteToken(jsontext.EndObject)
}

// Tuple is embedded first in a struct to have that written as an array of the others.
type Tuple struct{}

func (Tuple) isTuple() {}

func tuple(enc *jsontext.Encoder, v reflect.Value) error {
	err := enc.WriteToken(jsontext.BeginArray)
	for i := 1; i < v.NumField() && err == nil; i++ {
		switch field := v.Field(i); { // a page has many numbers, and they need no mask
		case field.CanInt():
			err = enc.WriteToken(jsontext.Int(field.Int()))
		case field.CanFloat() && finite(field.Float()):
			err = enc.WriteToken(jsontext.Float(field.Float()))
		default:
			err = json.MarshalEncode(enc, field.Interface())
		}
	}
	return cmp.Or(err, enc.WriteToken(jsontext.EndArray))
}

func finite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }

// sequence writes an iter.Seq as an array, so that a long list need not be held in memory.
func sequence(enc *jsontext.Encoder, v reflect.Value) error {
	if err := enc.WriteToken(jsontext.BeginArray); err != nil {
		return err
	}
	for item := range v.Seq() {
		if err := json.MarshalEncode(enc, item.Interface()); err != nil {
			return err
		}
	}
	return enc.WriteToken(jsontext.EndArray)
}

// entries writes a map in key order. Its keys are data, so they are masked, and
// those that masking makes equal are numbered.
func (p *jsonPolicy) entries(enc *jsontext.Encoder, v reflect.Value) error {
	values := make(map[string]any, v.Len())
	for key, value := range v.Seq2() {
		values[fmt.Sprint(key)] = value.Interface()
	}
	if err := enc.WriteToken(jsontext.BeginObject); err != nil {
		return err
	}
	seen := map[string]int{}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		name := p.masked(key)
		seen[name]++
		if n := seen[name]; n > 1 {
			name = fmt.Sprintf("%s (%d)", name, n)
		}
		if err := writeMember(enc, name, values[key]); err != nil {
			return err
		}
	}
	return enc.WriteToken(jsontext.EndObject)
}

// raw writes arbitrary JSON, where a key can mark a secret, and anything else as a string.
func (p *jsonPolicy) raw(enc *jsontext.Encoder, raw []byte) error {
	if len(raw) == 0 {
		return enc.WriteToken(jsontext.Null)
	}
	dec := jsontext.NewDecoder(bytes.NewBuffer(p.redactor.JSON(raw)), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	again := p.redactor.ForStructure() // JSON has masked the other literals, outside the structure
	for {
		token, err := readToken(dec)
		switch {
		case err != nil:
		case token.Kind() == '"':
			err = writeString(enc, p.scrubbed(again.String(token.String())))
		default:
			err = enc.WriteToken(token)
		}
		if err != nil || dec.StackDepth() == 0 {
			return err
		}
	}
}

// deepestRaw is how far arbitrary JSON keeps its shape. Indentation grows with the
// square of the depth, and the library stops at the 10,000 levels that input may have.
const deepestRaw = 200

// readToken gives an array or object that is nested too deeply as a string of its JSON.
func readToken(dec *jsontext.Decoder) (jsontext.Token, error) {
	kind := dec.PeekKind()
	opens := kind == '[' || kind == '{'
	if !opens || dec.StackDepth() < deepestRaw {
		return dec.ReadToken()
	}
	value, err := dec.ReadValue()
	return jsontext.String(string(value)), err
}

func writeMember(enc *jsontext.Encoder, name string, value any) error {
	if err := writeString(enc, name); err != nil {
		return err
	}
	if value == nil {
		return enc.WriteToken(jsontext.Null)
	}
	return json.MarshalEncode(enc, value)
}

// writeString also escapes the controls that JSON lets through.
func writeString(enc *jsontext.Encoder, s string) error {
	if printableASCII(s) {
		return enc.WriteToken(jsontext.String(s))
	}
	quoted, _ := jsontext.AppendQuote(nil, s) // it reports invalid UTF-8, having replaced it
	escaped := enc.AvailableBuffer()
	for _, r := range string(quoted) {
		if isControl(r) {
			escaped = fmt.Appendf(escaped, `\u%04x`, r)
		} else {
			escaped = utf8.AppendRune(escaped, r)
		}
	}
	return enc.WriteValue(escaped)
}
