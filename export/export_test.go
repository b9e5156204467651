package export

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"piscope/analyze"
	"piscope/analyze/exported"
	"piscope/export/rewrite"
	"piscope/internal/record"
	"piscope/internal/safefile"
	"piscope/internal/scan"
	"piscope/internal/sessiontest"
)

// shapeless is a secret that only its surroundings give away.
const shapeless = "plum" + "Tree81" + "walks"

// inputs is the content of files, by name.
type inputs map[string][]byte

func (in inputs) save(t *testing.T) (sessions []*record.Session) {
	t.Helper()
	dir := t.TempDir()
	for name, data := range in {
		path := filepath.Join(dir, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o700))
		must(t, os.WriteFile(path, data, 0o600))
		sessions = append(sessions, &record.Session{File: path, Path: path, Size: int64(len(data))})
	}
	for _, err := range scan.ReadHeaders(t.Context(), sessions) {
		must(t, err)
	}
	return sessions
}

// export writes the conversation as JSONL unless o says otherwise, and returns
// the text of the first file.
func (in inputs) export(t *testing.T, o Options) (exported.Result, string) {
	t.Helper()
	dir := t.TempDir()
	o.Output, o.Files = filepath.Join(dir, "out"), safefile.Options{Cwd: dir}
	o.As, o.Keep = cmp.Or(o.As, JSONL), cmp.Or(o.Keep, rewrite.Conversation)
	o.Zone, o.Closing = time.UTC, func(analyze.Spend, bool) string { return "" }
	r, err := New(in.save(t), Env{Home: "/home/dev", Abs: filepath.Clean, Workers: 4}).Write(t.Context(), o)
	must(t, err)
	text, err := os.ReadFile(*r.Files[0].Output)
	must(t, err)
	return r, string(text)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestLearnsAcrossFilesAndFromThinking(t *testing.T) {
	early, late := sessiontest.Numbered(1, "log in with "+shapeless+" please"), sessiontest.Numbered(2, "hello")
	late.Reply(sessiontest.Reply{Thinking: "DB_PASSWORD=" + shapeless, Text: "ok"})
	for _, kind := range []Kind{JSONL, Markdown} {
		r, text := inputs{"early.jsonl": early.Bytes(), "late.jsonl": late.Bytes()}.export(t, Options{As: kind})
		if strings.Contains(text, shapeless) || !strings.Contains(text, "log in with") || r.Learned != 1 {
			t.Errorf("%s: learned %d and wrote\n%s", kind, r.Learned, text)
		}
	}
}

func TestDoesNotLearnIDs(t *testing.T) {
	s := sessiontest.Numbered(1, "hello")
	id := s.Leaf()
	s.User("DB_PASSWORD=" + id + "\nDB_PASSWORD=cacheWrite1h\nDB_PASSWORD=ab1Cd2")
	r, text := inputs{"in.jsonl": s.Bytes()}.export(t, Options{})
	if r.Learned != 0 || strings.Count(text, `"`+id+`"`) != 2 {
		t.Errorf("learned %d and wrote\n%s", r.Learned, text)
	}
}

func TestKeepsOrderAcrossBatches(t *testing.T) {
	var texts []string
	for i := range 60 {
		texts = append(texts, fmt.Sprint(i, strings.Repeat(" word", 5000)))
	}
	data := sessiontest.Numbered(1, texts...).Bytes()
	_, text := inputs{"in.jsonl": data}.export(t, Options{})
	_, got, _ := strings.Cut(text, "\n")
	if _, want, _ := strings.Cut(string(data), "\n"); got != want {
		t.Error("entries with nothing to remove were changed or reordered")
	}
}

func TestNames(t *testing.T) {
	s := sessiontest.Numbered(1, "hello")
	r, _ := inputs{s.RelPath(): s.Bytes(), "a.jsonl": s.Bytes(), "a.json": s.Bytes()}.export(t, Options{})
	var got []string
	for _, file := range r.Files {
		_, err := os.Stat(*file.Output)
		must(t, err)
		got = append(got, filepath.ToSlash(strings.TrimPrefix(*file.Output, *r.Output)))
	}
	slices.Sort(got)
	if want := []string{"/--~-app--/" + s.FileName(), "/a.jsonl", "/copy-2/a.jsonl"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestRescanFindsWhatWasMissed(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out")
	must(t, os.WriteFile(path, []byte(strings.Repeat(`{"text": "clean"}`+"\n", 20_000)+`{"text":"`+shapeless+`"}`), 0o600))
	for _, kind := range []Kind{JSONL, Markdown} {
		x := New([]*record.Session{{File: "in"}}, Env{Literals: []string{shapeless}})
		x.o.As = kind
		if err := x.rescan(t.Context(), []string{path}); err == nil || !strings.HasPrefix(err.Error(), "line 20001 ") {
			t.Errorf("%s: %v", kind, err)
		}
	}
}

func TestWritesADebugExportLineOnce(t *testing.T) {
	data, err := os.ReadFile("../fixtures/traces/debug-export-20260709-133900.jsonl")
	must(t, err)
	_, text := inputs{"in.jsonl": data}.export(t, Options{})
	if got, want := strings.Count(text, "\n"), strings.Count(string(data), "\n"); got != want {
		t.Errorf("wrote %d lines for %d", got, want)
	}
}

func TestMetadataCountsWhatWent(t *testing.T) {
	s := sessiontest.Numbered(1, "DB_PASSWORD="+shapeless)
	s.Reply(sessiontest.Reply{Thinking: "hm", Text: "ok"})
	for _, kind := range []Kind{JSONL, Markdown} {
		r, _ := inputs{"in.jsonl": s.Bytes()}.export(t, Options{As: kind, Keep: rewrite.Metadata})
		counts := map[string]int64{}
		for _, removal := range r.Removed {
			counts[removal.Kind] = removal.Count
		}
		if counts["assignment"] != 1 || counts["thinking"] != 1 || counts["text"] != 3 {
			t.Errorf("%s: removed %v", kind, counts)
		}
	}
}

func TestKeepsAVersion1CompactionOnItsEntry(t *testing.T) {
	message := func(second string) string {
		return `{"type":"message","timestamp":"2026-01-01T00:00:` + second + `.000Z","message":{"role":"user","content":"hi"}}`
	}
	early, kept := message("01"), message("02")
	// Pi counts the header and the repeat, but not the broken line.
	data := strings.Join([]string{
		`{"type":"session","id":"s1","timestamp":"2026-01-01T00:00:00.000Z","cwd":"/srv/app"}`,
		early, early, `{"type":"mess`, kept, kept,
		`{"type":"compaction","timestamp":"2026-01-01T00:00:03.000Z","summary":"s","firstKeptEntryIndex":3,"tokensBefore":9}`,
	}, "\n")
	for _, keep := range []rewrite.Keep{rewrite.Conversation, rewrite.Metadata} {
		_, text := inputs{"in.jsonl": []byte(data + "\n")}.export(t, Options{Keep: keep})
		lines := strings.Split(strings.TrimSpace(text), "\n")
		if len(lines) != 4 || !strings.Contains(lines[2], ":02.000Z") || !strings.Contains(lines[3], `"firstKeptEntryIndex":2,`) {
			t.Errorf("%s: wrote %q", keep, lines)
		}
	}
}

func TestKeepsTheConversationWholeAcrossADamagedLine(t *testing.T) {
	data := strings.Join([]string{
		`{"type":"session","version":3,"id":"s1","timestamp":"2026-01-01T00:00:00.000Z","cwd":"/srv/app"}`,
		`{"type":"message","id":"0000000a","parentId":null,"timestamp":"2026-01-01T00:00:01.000Z","message":{"role":"user","content":"hi"}}`,
		`{"type":"message","id":"0000000b","parentId":"0000000a","time`,
		`{"type":"message","id":"0000000c","parentId":"0000000b","timestamp":"2026-01-01T00:00:03.000Z","message":{"role":"user","content":"on"}}`,
	}, "\n")
	if _, text := (inputs{"in.jsonl": []byte(data + "\n")}).export(t, Options{Keep: rewrite.Conversation}); !strings.Contains(text, `"id":"0000000c","parentId":"0000000a"`) {
		t.Errorf("wrote %s", text)
	}
}

func TestTranscriptCallsAFailedMCPCallAnError(t *testing.T) {
	// The adapter reports the failure in its details, and isError stays false.
	data := append(sessiontest.Numbered(1, "hello").Bytes(), `{"type":"message","id":"0a0b0c0d","parentId":null,"timestamp":"2026-06-01T10:00:00.000Z",`+
		`"message":{"role":"toolResult","toolCallId":"c","toolName":"mcp","content":[],"isError":false,`+
		`"details":{"mode":"call","server":"db","error":"call_failed"}}}`+"\n"...)
	if _, text := (inputs{"in.jsonl": data}).export(t, Options{As: Markdown}); !strings.Contains(text, "### Error · mcp") {
		t.Errorf("wrote\n%s", text)
	}
}
