package scan

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"piscope/internal/record"
	"piscope/internal/sessiontest"
)

var start = time.Date(2026, 3, 1, 9, 0, 0, 0, time.UTC)

// talk adds turns of two entries and 110 tokens each, and returns the file.
func talk(s *sessiontest.Session, turns, promptBytes int) string {
	for range turns {
		s.User(strings.Repeat("x", promptBytes))
		s.Reply(sessiontest.Reply{Text: "Done.", Usage: sessiontest.Sonnet.Price(100, 10, 0, 0)})
	}
	return string(s.Bytes())
}

func session(id string) *sessiontest.Session { return sessiontest.New(id, "/app", start) }

// save writes the files and reads their headers.
func save(t testing.TB, files ...string) []*record.Session {
	t.Helper()
	dir := t.TempDir()
	var sessions []*record.Session
	for i, content := range files {
		name := fmt.Sprintf("%03d.jsonl", i)
		s := &record.Session{File: name, Path: filepath.Join(dir, name)}
		if err := os.WriteFile(s.Path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		sessions = append(sessions, s)
	}
	if err := errors.Join(ReadHeaders(t.Context(), sessions)...); err != nil {
		t.Fatal(err)
	}
	return sessions
}

// A result is everything that a run told its consumer and its caller.
type result struct {
	events   []string
	counted  int
	tokens   int64
	problems []record.Problem
}

func (r *result) Add(e *record.Entry) {
	marks := e.Marks
	marks.Setting, marks.Before = nil, nil // addresses differ between runs
	r.events = append(r.events, fmt.Sprintf("%v %s %+v %v", e.Position(), e.ID, marks, *e.Setting))
	if e.Counted() {
		r.counted++
	}
	for _, c := range e.Charges {
		r.tokens += c.Usage.Tokens()
	}
}

func (r *result) End(s *record.Session) { r.events = append(r.events, "end "+s.File) }

func (r *result) codes() string {
	var codes []string
	for _, p := range r.problems {
		codes = append(codes, fmt.Sprintf("%s:%d", p.Code, p.Line))
	}
	return strings.Join(codes, " ")
}

func run(t *testing.T, sessions []*record.Session, workers int) *result {
	t.Helper()
	r := new(result)
	var err error
	r.problems, err = Run(t.Context(), sessions, Options{Workers: workers}, r)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestWorkersDoNotChangeTheResult(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	var files []string
	var tokens int64
	for i := range 12 {
		s, turns := session(fmt.Sprint("s", i)), 1+r.IntN(80)
		file := talk(s, turns, r.IntN(20000))
		fork := s.Fork(fmt.Sprint("f", i), s.Leaf(), s.Now().Add(time.Hour))
		files = append(files, file+"torn\n", talk(fork, 1, 10), file)
		tokens += int64(turns+1) * 110
	}
	sessions := save(t, files...)
	one := run(t, sessions, 1)
	if one.tokens != tokens || len(one.problems) != 12 {
		t.Fatalf("got %d tokens and %s; want %d and 12 broken lines", one.tokens, one.codes(), tokens)
	}
	for i, p := range one.problems {
		if want := strings.Count(files[3*i], "\n"); p.Line != want || p.File != sessions[3*i].File {
			t.Errorf("got %+v, want line %d of %s", p, want, sessions[3*i].File)
		}
	}
	for range 3 {
		if !reflect.DeepEqual(run(t, sessions, 16), one) {
			t.Fatal("16 workers and 1 give different results")
		}
	}
}

// migrate gives a version 1 file ids, which Pi makes up anew for each copy.
func migrate(file, prefix string) string {
	lines := strings.Split(strings.TrimSpace(file), "\n")
	lines[0] = `{"version":3,` + lines[0][1:]
	parent := "null"
	for i := 1; i < len(lines); i++ {
		id := fmt.Sprintf(`"%s%d"`, prefix, i)
		lines[i] = fmt.Sprintf(`{"id":%s,"parentId":%s,%s`, id, parent, lines[i][1:])
		parent = id
	}
	return strings.Join(lines, "\n") + "\n"
}

func TestEachCallCountsOnce(t *testing.T) {
	old := sessiontest.NewV1("old", "/app", start, sessiontest.Sonnet)
	v1 := talk(old, 2, 10)
	longer := talk(old, 1, 10)
	v3 := talk(session("a"), 2, 10)
	sameIDs := talk(sessiontest.New("a", "/app", start.Add(time.Hour)), 2, 10)
	lastLine := func(file string) string { return strings.SplitAfter(file, "\n")[4] }
	for _, c := range []struct {
		name     string
		files    []string
		turns    int
		problems string
	}{
		{"version 1 copy", []string{v1, longer}, 3, ""},
		{"copy migrated", []string{v1, migrate(longer, "b")}, 3, ""},
		{"original migrated", []string{migrate(v1, "a"), longer}, 3, ""},
		{"both migrated", []string{migrate(v1, "a"), migrate(longer, "b")}, 3, ""},
		{"ids collide by chance", []string{v3, sameIDs}, 4, ""},
		{"times collide by chance", []string{v3, talk(session("b"), 2, 10)}, 4, ""},
		{"repeated line", []string{v3 + lastLine(v3)}, 2, "repeated-entry:6"},
		{"repeated version 1 line", []string{v1 + lastLine(v1)}, 2, "repeated-entry:6"},
	} {
		got := run(t, save(t, c.files...), 2)
		if got.counted != 2*c.turns || got.tokens != int64(110*c.turns) || got.codes() != c.problems {
			t.Errorf("%s: got %d entries, %d tokens, %q; want %d turns, %q", c.name, got.counted, got.tokens, got.codes(), c.turns, c.problems)
		}
	}
}

func TestDamagedTrees(t *testing.T) {
	// Each link is id>parent.
	for links, want := range map[string]string{
		"a> b>a c>a d>":  "",
		"b>a a>":         "missing-parent:2",
		"a> b>gone c>b":  "missing-parent:3",
		"a>a":            "cycle:2",
		"a>c b>a c>b":    "cycle:2",
		"a> b>a c>b b>a": "repeated-id:5",
		"a> b>a a>b":     "repeated-id:4",
	} {
		file := session("s").Bytes()
		for i, link := range strings.Fields(links) {
			id, parent, _ := strings.Cut(link, ">")
			file = fmt.Appendf(file, `{"type":"label","id":%q,"parentId":%q,"timestamp":"2026-03-01T09:00:0%d.000Z"}`+"\n", id, parent, i)
		}
		if got := run(t, save(t, string(file)), 2); got.codes() != want || got.counted != strings.Count(links, ">") {
			t.Errorf("%s: got %d entries and %q, want %q", links, got.counted, got.codes(), want)
		}
	}
}

func TestADamagedLineDoesNotCutTheContext(t *testing.T) {
	entry := func(id, parent string) string {
		return fmt.Sprintf(`{"type":"label","id":%q,"parentId":%q,"timestamp":"2026-03-01T09:00:00.000Z"}`+"\n", id, parent)
	}
	const fragment = `{"type":"label","id":"lost","par`
	for name, c := range map[string]struct {
		lines string
		want  parents
	}{
		"on its own line":     {entry("a", "") + fragment + "\n" + entry("b", "lost"), parents{-1, 0}},
		"on the child's line": {entry("a", "") + fragment + entry("b", "lost"), parents{-1, 0}},
		"with no damage":      {entry("a", "") + entry("b", "lost"), parents{-1, -1}},
		"damage further up":   {entry("a", "") + fragment + "\n" + entry("b", "a") + entry("c", "gone"), parents{-1, 0, -1}},
		"damage further down": {entry("a", "") + entry("b", "gone") + fragment + "\n" + entry("c", "b"), parents{-1, -1, 1}},
		"a jump after damage": {entry("a", "") + entry("b", "a") + fragment + "\n" + entry("c", "a"), parents{-1, 0, 0}},
		"a root after damage": {entry("a", "") + fragment + "\n" + entry("b", ""), parents{-1, -1}},
	} {
		var got parents
		if _, err := Run(t.Context(), save(t, string(session("s").Bytes())+c.lines), Options{}, &got); err != nil || !slices.Equal(got, c.want) {
			t.Errorf("%s: got parents %v and error %v, want %v", name, got, err, c.want)
		}
	}
}

type parents []int32

func (p *parents) Add(e *record.Entry) { *p = append(*p, e.Parent) }
func (*parents) End(*record.Session)   {}

func TestOrder(t *testing.T) {
	at := func(name string, created int64, parent string) *record.Session {
		return &record.Session{File: name, Path: "/moved/" + name, ID: "id", Created: created, ParentFile: parent}
	}
	want := []*record.Session{
		at("z_id.jsonl", 1, ""), at("backup.jsonl", 1, ""),
		at("parent.jsonl.gz", 9, ""), at("child.jsonl", 2, `C:\pi\parent.jsonl`),
		at("self.jsonl", 3, "self.jsonl"),
		at("loop2.jsonl", 5, "loop1.jsonl"), at("loop1.jsonl", 4, "loop2.jsonl"),
		at("a-undated.jsonl", 0, "gone.jsonl"),
	}
	r := rand.New(rand.NewPCG(3, 4))
	for range 20 {
		shuffled := slices.Clone(want)
		r.Shuffle(len(shuffled), reflect.Swapper(shuffled))
		if !slices.Equal(Order(shuffled), want) {
			t.Fatal("wrong order")
		}
	}
	if want[3].Parent != want[2] || want[4].Parent != nil || want[7].Parent != nil {
		t.Error("wrong parents")
	}
}

func TestCancellation(t *testing.T) {
	sessions := save(t, slices.Repeat([]string{talk(session("s"), 1, 10)}, 200)...)
	for _, workers := range []int{1, 16} {
		for _, after := range []int{1, len(sessions) - 1} {
			ctx, cancel := context.WithCancel(t.Context())
			blocks := 0
			_, err := Run(ctx, sessions, Options{Workers: workers, Progress: func(int64) {
				blocks++
				if blocks == after {
					cancel()
				}
			}})
			cancel()
			if !errors.Is(err, context.Canceled) || blocks != after {
				t.Errorf("%d workers cancelled after %d blocks: got %v after %d", workers, after, err, blocks)
			}
		}
	}
}

func TestFileChangesAfterItsHeaderIsRead(t *testing.T) {
	s := session("s")
	short, whole, long := talk(s, 1, 10), talk(s, 1, 10), talk(s, 1, 10)
	for _, c := range []struct {
		now, problems string
		tokens        int64
	}{{short, "unreadable:0", 110}, {long, "", 220}} {
		sessions := save(t, whole)
		if err := os.WriteFile(sessions[0].Path, []byte(c.now), 0o600); err != nil {
			t.Fatal(err)
		}
		got := run(t, sessions, 2)
		if got.tokens != c.tokens || got.codes() != c.problems || c.problems != "" && !strings.Contains(got.problems[0].Message, "shrank") {
			t.Errorf("got %d tokens and %v, want %d and %q", got.tokens, got.problems, c.tokens, c.problems)
		}
	}
}

func BenchmarkPipeline(b *testing.B) {
	var files []string
	var size int64
	for i := range 32 {
		files = append(files, talk(session(fmt.Sprint("s", i)), 200, 4000))
		size += int64(len(files[i]))
	}
	sessions := save(b, files...)
	b.SetBytes(size)
	b.ReportAllocs()
	for b.Loop() {
		if problems, err := Run(b.Context(), sessions, Options{}); err != nil || len(problems) > 0 {
			b.Fatal(problems, err)
		}
	}
}
