package rewrite

import (
	"bytes"
	"encoding/json"
	"slices"
	"testing"
	"time"
	"unicode/utf8"

	"piscope/internal/decode"
	"piscope/internal/record"
	"piscope/internal/sessiontest"
)

// entriesOf decodes a file of one format. Each block is new, so its entries may be kept.
func entriesOf(file []byte, format record.Format) (entries []record.Entry) {
	var d decode.Decoder
	for r, err := decode.NewReader(bytes.NewReader(file)); err == nil; {
		b := &decode.Block{Format: format}
		err = r.Next(b)
		d.Decode(b)
		for i := range b.Entries {
			entries = append(entries, b.Entries[i].Entry)
		}
	}
	return entries
}

// usagesOf lists all the spend that entries record, in order.
func usagesOf(entries []record.Entry) (all []record.Usage) {
	for i := range entries {
		e := &entries[i]
		usages := []*record.Usage{&e.Usage}
		for j := range e.Runs {
			usages = append(usages, &e.Runs[j].Usage)
		}
		if e.Retro != nil {
			usages = append(usages, e.Retro.Usage, e.Retro.TaskUsage)
		}
		for _, u := range usages {
			if u != nil && *u != (record.Usage{}) {
				all = append(all, *u)
			}
		}
	}
	return all
}

// FuzzRewriter checks that whatever decodes is written, at both levels, as
// lines of valid JSON that read back with the same usage.
func FuzzRewriter(f *testing.F) {
	formats := []record.Format{record.SessionFile, record.JSONStream, record.LoopTrace, record.DebugExport}
	s := sessiontest.Varied(time.Date(2026, 3, 1, 9, 0, 0, 0, time.UTC))
	s.User(`{"thinking":"a"} data:a;base64,QQ== /home/ann/a password=` + "zq81kfw7")
	debug := `{"type":"session","session":{"assistantUsage":{"input":1,"cost":0.5},"cacheWarmUsage":{"usage":{"cacheRead":3}}}}`
	for i, file := range [][]byte{s.Bytes(), s.Stream(), s.LoopTrace(), []byte(debug)} {
		for n, e := range entriesOf(file, formats[i]) {
			if i == 0 || e.HasUsage {
				f.Add(slices.Clone(e.Raw), uint8(i), uint8(n))
			}
		}
	}
	f.Fuzz(func(t *testing.T, file []byte, kind, maxString uint8) {
		format := formats[int(kind)%len(formats)]
		entries := entriesOf(file, format)
		// The items of a debug export in Markdown are not JSON, and Supports turns that variant down.
		if format == record.DebugExport && slices.ContainsFunc(entries, func(e record.Entry) bool { return e.Raw[0] == '-' }) {
			return
		}
		for _, keep := range []Keep{Conversation, Metadata} {
			w := New(&record.Session{Format: format, Cwd: "/home/ann/app"}, Options{Keep: keep, MaxString: int(maxString)})
			var out []byte
			for i := range entries {
				// An export passes a line that stands for several entries once.
				if shared := format == record.DebugExport && i > 0 && entries[i].Line == entries[i-1].Line; !shared || !bytes.Equal(entries[i].Raw, entries[i-1].Raw) {
					out = w.Entry(out, entries[i].Raw)
				}
			}
			for line := range bytes.Lines(out) {
				if !json.Valid(line) || !utf8.Valid(line) {
					t.Fatalf("%s: wrote %q, which is not JSON", keep, line)
				}
			}
			if got, want := usagesOf(entriesOf(out, format)), usagesOf(entries); !slices.Equal(got, want) {
				t.Fatalf("%s: %s\nbecame\n%swith the usage %v, want %v", keep, file, out, got, want)
			}
		}
	})
}
