package decode

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"piscope/internal/record"
	"piscope/internal/sessiontest"
)

const header = `{"type":"session","version":3,"id":"s","timestamp":"2026-03-01T09:00:00.000Z","cwd":"/app"}` + "\n"

func entryLine(id, text string) string {
	return `{"type":"message","id":"` + id + `","timestamp":"2026-03-01T09:00:01.000Z","message":{"role":"user","content":"` + text + `"}}`
}

func sample(turns int) []byte {
	s := sessiontest.New("s", "/app", time.Date(2026, 3, 1, 9, 0, 0, 0, time.UTC))
	for range turns {
		s.User("Why is <é語😀> \"{broken}\"? C:\\")
		s.Run(sessiontest.Reply{Thinking: "hm", Text: "Looking."}, sessiontest.Step{
			Tool: "read", Args: sessiontest.Object("path", "a<b>.go", "lines", []int{1, 2}),
			Result: sessiontest.Result{Text: strings.Repeat("\tif err := run(\"build\"); err != nil { return err }\n", 80)},
		})
		s.Usage("other", sessiontest.Sonnet.Price(1, 2, 3, 4))
	}
	return s.Bytes()
}

// A reading is what a file decodes to.
type reading struct {
	facts []string // every entry, without its line or spelling
	trace []string // id:line of each entry, then code:line of each problem
	err   error
}

func read(t *testing.T, file string, size, maxLine int) (got reading) {
	t.Helper()
	r, err := NewReader(strings.NewReader(file))
	if err != nil {
		t.Fatal(err)
	}
	r.size, r.maxLine = size, maxLine
	var d Decoder
	var problems []string
	for b, lines := new(Block), 0; got.err == nil; b.Reset() {
		got.err = r.Next(b)
		d.Decode(b)
		lines = b.Number(lines)
		for _, e := range b.Entries {
			got.trace = append(got.trace, fmt.Sprintf("%s:%d", e.ID, e.Line))
			got.facts = append(got.facts, facts(e))
		}
		for _, p := range b.Problems {
			problems = append(problems, fmt.Sprintf("%s:%d", p.Code, p.Line))
		}
	}
	got.trace = append(got.trace, problems...)
	return got
}

func facts(e Entry) string {
	var content []any
	for _, b := range e.Blocks {
		content = append(content, b.Kind, b.Text.String(), b.Text.Units, b.CallID, b.Tool, b.Args.Units)
	}
	e.Line, e.Raw, e.Blocks = 0, nil, nil
	return fmt.Sprintf("%+v %v", e, content)
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func gzipped(s string) string {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	must(io.WriteString(w, s))
	must(0, w.Close())
	return b.String()
}

func inUTF16(s string, order binary.ByteOrder) string {
	return string(must(binary.Append(nil, order, utf16.Encode([]rune(s)))))
}

func savedForms(clean string) map[string]string {
	lines := strings.Split(strings.TrimSpace(clean), "\n")
	indent := func(s string) string {
		var b bytes.Buffer
		must(0, json.Indent(&b, []byte(s), "", "  "))
		return b.String() + "\n"
	}
	var pretty, sorted strings.Builder
	for _, line := range lines {
		pretty.WriteString(indent(line))
		var value any
		must(0, json.Unmarshal([]byte(line), &value))
		must(0, json.NewEncoder(&sorted).Encode(value))
	}
	array, crlf := "["+strings.Join(lines, ",")+"]", strings.ReplaceAll(clean, "\n", "\r\n")
	return map[string]string{
		"BOM": utf8BOM + clean, "CRLF": crlf, "gzip": gzipped(clean),
		"UTF-16LE": inUTF16(utf8BOM+crlf, binary.LittleEndian), "UTF-16BE": inUTF16(utf8BOM+clean, binary.BigEndian),
		"UTF-16 unmarked": inUTF16(clean, binary.LittleEndian),
		"pretty":          pretty.String(), "array": array, "pretty array": indent(array), "sorted keys": sorted.String(),
		"no final newline": strings.TrimSpace(clean), "blank lines": "\n" + strings.ReplaceAll(clean, "\n", "\n \t\n\n"),
		"all at once": gzipped(inUTF16(utf8BOM+strings.ReplaceAll(indent(array), "\n", "\r\n"), binary.LittleEndian)),
	}
}

func TestSavedFormsGiveTheSameEntries(t *testing.T) {
	clean := string(sample(10))
	want := read(t, clean, blockSize, MaxLine)
	if len(want.facts) != 40 || len(want.trace) != 40 {
		t.Fatalf("the clean file gives %v, want 40 entries", want.trace)
	}
	for name, file := range savedForms(clean) {
		for _, size := range []int{100, blockSize} {
			got := read(t, file, size, MaxLine)
			if !slices.Equal(got.facts, want.facts) || len(got.trace) != 40 || !errors.Is(got.err, io.EOF) {
				t.Errorf("%s in blocks of %d differs: %v, %v", name, size, got.trace, got.err)
			}
		}
		var s record.Session
		if err := Probe(strings.NewReader(file), &s); err != nil || s.ID != "s" {
			t.Errorf("%s: Probe gives id %q, %v", name, s.ID, err)
		}
	}
}

func TestDamageAndLineNumbers(t *testing.T) {
	const limit = 400
	a, b := entryLine("a", "hi"), entryLine("b", `} \"{ \\`)
	torn := a[:len(a)-4]
	sized := func(n int) string { return entryLine("x", strings.Repeat("x", n-len(entryLine("x", "")))) }
	for _, c := range []struct{ name, file, want string }{
		{"blank lines", header + "\n" + a + "\r\n\r\n\n" + b, "a:3 b:6"},
		{"torn", header + torn + "\n" + b + "\n", "b:3 broken-line:2"},
		{"torn then whole", header + torn + b + "\n", "b:2 broken-line:2"},
		{"whole then torn", header + b + torn + "\n", "b:2 broken-line:2"},
		{"joined", header + a + b + "\n", "a:2 b:2 broken-line:2"},
		{"cut", header + b + "\n" + torn, "b:2 cut-line:3"},
		{"joined files", header + a + "\n" + utf8BOM + header + b, "a:2 b:4"},
		{"not entries", header + "42\n{}\n" + a, "a:4 not-an-entry:2 not-an-entry:3"},
		{"at the limit", header + sized(limit) + "\n" + a, "x:2 a:3"},
		{"past the limit", header + sized(limit+1) + "\n" + a + "\n" + b, "a:3 b:4 line-too-long:2"},
		{"last past the limit", header + a + "\n" + sized(limit+1), "a:2 line-too-long:3"},
		{"framed", "[\n" + a + ",\n\n" + b + "\n]", "a:2 b:4"},
		{"framed and cut", "[\n" + b + ",\n" + torn, "b:2 cut-line:3"},
		{"framed and torn", "[\n  " + torn + "\n  " + b + "\n]", "b:3 broken-line:2"},
		{"framed at the limit", "[\n" + sized(limit) + ",\n" + a + "]", "x:2 a:3"},
		{"framed past the limit", "[\n" + sized(limit+1) + ",\n" + a + "]", "a:3 line-too-long:2"},
		{"framed split number", "[\n" + `{"type":"usage","id":"u","usage":{"input":1 2}}` + ",\n" + a + "]", "a:3 broken-line:2"},
	} {
		for size := 1; size <= limit; size++ {
			got := read(t, c.file, size, limit)
			if trace := strings.Join(got.trace, " "); trace != c.want || !errors.Is(got.err, io.EOF) {
				t.Errorf("%s in blocks of %d: got %q, %v; want %q", c.name, size, trace, got.err, c.want)
				break
			}
		}
	}
}

func TestEndlessLineStopsTheFile(t *testing.T) {
	a, endless := entryLine("a", "hi"), entryLine("x", strings.Repeat("x", 5000))
	for _, file := range []string{header + a + "\n" + endless, "[\n" + a + ",\n" + endless} {
		got := read(t, file, 64, 400)
		if len(got.facts) != 1 || !strings.Contains(got.err.Error(), "twice the limit") {
			t.Errorf("%.10q: got %v, %v", file, got.trace, got.err)
		}
	}
}

func TestTooDeepLineIsSkipped(t *testing.T) {
	got := read(t, header+strings.Repeat("[", MaxDepth+1)+"\n"+entryLine("a", "hi"), blockSize, MaxLine)
	if !slices.Equal(got.trace, []string{"a:3", "too-deep:2"}) {
		t.Errorf("got %v", got.trace)
	}
}

func TestProbeRefusals(t *testing.T) {
	for file, want := range map[string]string{
		`{"kind":"header","version":4,"id":"s"}`: "format 4",
		"Dear diary,\n":                          "not JSON",
		"":                                       "no entries",
		utf8BOM + "\r\n":                         "no entries",
		`{"name":"app"}`:                         "no session header",
	} {
		err := Probe(strings.NewReader(file), new(record.Session))
		if refusal, ok := errors.AsType[*FormatError](err); !ok || !strings.Contains(refusal.Reason, want) {
			t.Errorf("%q: got %v, want a refusal with %q", file, err, want)
		}
	}
}

func TestProbeFindsAHeaderAfterOtherRecords(t *testing.T) {
	long := strings.Repeat("x", 3*peekSize)
	title := `{"type":"title","title":"` + long + `"}` + "\n"
	for before, line := range map[string]int{"": 1, "[warn] starting\n\n": 3, title + title: 3} {
		want := record.Session{
			ID: "s", Version: 3, Cwd: "/app", HeaderLine: line,
			Created:    time.Date(2026, 3, 1, 9, 0, 0, 0, time.UTC).UnixMilli(),
			FirstEntry: time.Date(2026, 3, 1, 9, 0, 1, 0, time.UTC).UnixMilli(),
		}
		if strings.HasPrefix(before, title) {
			want.Title = long
		}
		var got record.Session
		if err := Probe(strings.NewReader(before+header+entryLine("a", "hi")), &got); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("after %.20q: got %+v, %v", before, got, err)
		}
	}
}

func BenchmarkDecode(b *testing.B) {
	file := sample(500)
	b.SetBytes(int64(len(file)))
	b.ReportAllocs()
	var d Decoder
	var block Block
	for b.Loop() {
		entries := 0
		for r, err := NewReader(bytes.NewReader(file)); err == nil; block.Reset() {
			err = r.Next(&block)
			d.Decode(&block)
			entries += len(block.Entries)
		}
		if entries != 2000 {
			b.Fatalf("decoded %d entries, want 2000", entries)
		}
	}
}
