package decode

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"piscope/internal/record"
)

// An inspector checks all that a decoded value holds, and writes it out to be
// compared. It goes by reflection so that a new field is covered from the start.
type inspector struct {
	t   *testing.T
	out strings.Builder
}

// longValue is past any text that a fuzzer writes, but not the blanks of a recorded size.
const longValue = 1 << 14

func inspect(t *testing.T, value any) string {
	in := inspector{t: t}
	in.value("", reflect.ValueOf(value))
	return in.out.String()
}

func (in *inspector) value(name string, v reflect.Value) {
	switch v.Kind() {
	case reflect.Pointer:
		if !v.IsNil() {
			in.out.WriteString("&")
			in.value(name, v.Elem())
		}
	case reflect.Struct:
		in.fields(v)
	case reflect.Slice:
		if v.Type().Elem().Kind() == reflect.Uint8 {
			fmt.Fprintf(&in.out, "%d:%s", v.Len(), v.Bytes()[:min(v.Len(), longValue)])
			return
		}
		for i := range v.Len() {
			in.value(name, v.Index(i))
			in.out.WriteString(",")
		}
	case reflect.String:
		fmt.Fprintf(&in.out, "%d:%s", v.Len(), v.String()[:min(v.Len(), longValue)])
	case reflect.Int, reflect.Int64:
		// A retrospective's Timestamp is any date of JavaScript's.
		n := v.Int()
		negative := n < 0 && name != "Timestamp"
		isTime := name == "Time" || name == "Started" || name == "Created"
		if negative || isTime && n > maxTime {
			in.t.Fatalf("%s is %d", name, n)
		}
		fmt.Fprint(&in.out, v.Int())
	default:
		fmt.Fprint(&in.out, v)
	}
}

func (in *inspector) fields(v reflect.Value) {
	switch x := v.Interface().(type) {
	case record.Text:
		in.text(x)
	case record.JSON:
		in.json(x)
	case record.Cost:
		if sum := x.Input + x.Output + x.CacheRead + x.CacheWrite + x.Total; math.IsNaN(sum) || math.Abs(sum) > 5*record.MaxDollars {
			in.t.Fatalf("the cost is %+v", x)
		}
	case record.ToolDecl:
		if len(x.Schema) < longValue && !json.Valid([]byte(x.Schema)) {
			in.t.Fatalf("a tool's schema is not JSON: %q", x.Schema)
		}
	case record.Event:
		if len(x.Payload) > 0 && !json.Valid(x.Payload) || x.Duration < 0 {
			in.t.Fatalf("an event of %v ms has the payload %q", x.Duration, x.Payload)
		}
	}
	for i := range v.NumField() {
		if field := v.Field(i); !field.IsZero() && (field.Kind() != reflect.Slice || field.Len() > 0) {
			name := v.Type().Field(i).Name
			in.out.WriteString(" " + name + "=")
			in.value(name, field)
		}
	}
}

func (in *inspector) text(text record.Text) {
	if len(text.Raw) == 0 || len(text.Raw) > longValue {
		return
	}
	var want string
	if err := json.Unmarshal([]byte(`"`+string(text.Raw)+`"`), &want); err != nil {
		in.t.Fatalf("the text %q: %v", text.Raw, err)
	}
	if got := text.String(); utf8.Valid(text.Raw) && (got != want || text.Units != utf16Len(want)) {
		in.t.Fatalf("the text %q gives %q in %d units, want %q", text.Raw, got, text.Units, want)
	}
}

func (in *inspector) json(value record.JSON) {
	if len(value.Raw) == 0 || len(value.Raw) > longValue {
		return
	}
	if got := value.String(); !json.Valid(value.Raw) || !json.Valid([]byte(got)) {
		in.t.Fatalf("the value %q gives %q, which is not JSON", value.Raw, got)
	}
}

// A decoding is everything that a file gave, each part written out.
type decoding struct {
	entries, problems []string
	err               string
}

// decodeAll reads file in blocks of size bytes, and checks each entry and problem.
func decodeAll(t *testing.T, file string, format record.Format, size, maxLine int) (got decoding) {
	r, err := NewReader(strings.NewReader(file))
	if err != nil {
		return decoding{err: err.Error()}
	}
	r.size, r.maxLine = size, maxLine
	if r.framer != nil {
		r.framer.buf = r.framer.buf[:min(size, len(r.framer.buf))]
	}
	var d Decoder
	last, previous := lastLine(file), 1
	for b, lines := new(Block), 0; err == nil; b.Reset() {
		err = r.Next(b)
		b.Format = format
		d.Decode(b)
		lines = b.Number(lines)
		for i := range b.Entries {
			e := &b.Entries[i]
			outOfOrder := e.Line < previous || e.Line > last
			badJSON := format != record.DebugExport && !json.Valid(e.Raw)
			if outOfOrder || badJSON || e.Kind == "" || e.Duration < 0 {
				t.Fatalf("after line %d of %d comes, at line %d, a %q of %v ms: %q", previous, last, e.Line, e.Kind, e.Duration, e.Raw)
			}
			previous, got.entries = e.Line, append(got.entries, inspect(t, e))
		}
		got.problems = append(got.problems, checkProblems(t, b.Problems, last)...)
	}
	// The framer reports a block's long values before the decoder sees the rest.
	slices.Sort(got.problems)
	if !errors.Is(err, io.EOF) {
		got.err = err.Error()
	}
	return got
}

func checkProblems(t *testing.T, problems []record.Problem, last int) (written []string) {
	for _, p := range problems {
		if p.Line < 1 || p.Line > last || p.Code == "" || p.Message == "" {
			t.Fatalf("a file of %d lines has the problem %+v", last, p)
		}
		written = append(written, fmt.Sprint(p))
	}
	return written
}

func plainText(file string) string {
	r, err := PlainText(strings.NewReader(file))
	if err != nil {
		return ""
	}
	text, _ := io.ReadAll(r) // what comes before the damage is still read
	return string(text)
}

// lastLine is the highest line number that a file can have.
func lastLine(file string) int {
	switch text := plainText(file); {
	case isHTML([]byte(text)):
		return len(text) // its lines are values, of a byte or more
	case endsLinesWithCR([]byte(text[:min(len(text), peekSize)])):
		return 1 + strings.Count(text, "\r") + strings.Count(text, "\n")
	default:
		return 1 + strings.Count(text, "\n")
	}
}

// checkFile probes file, and decodes it in one block and in many.
func checkFile(t *testing.T, file string, format record.Format, size uint8, maxLine int) decoding {
	var s record.Session
	if err := Probe(strings.NewReader(file), &s); err == nil && s.HeaderLine > lastLine(file) {
		t.Fatalf("the header is at line %d of %d", s.HeaderLine, lastLine(file))
	}
	inspect(t, s)
	whole := decodeAll(t, file, format, min(len(file)+1, maxLine), maxLine)
	if parts := decodeAll(t, file, format, 1+int(size), maxLine); !reflect.DeepEqual(whole, parts) {
		// Where a line near twice the limit stops the file is settled only to a block.
		if !strings.Contains(whole.err+parts.err, "twice the limit") {
			t.Fatalf("in one block:\n%q\nin blocks of %d:\n%q", whole, 1+int(size), parts)
		}
	}
	return whole
}
