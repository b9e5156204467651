package cli

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"piscope/internal/sessiontest"
)

// allocatedBy stands in for time and memory, which a test cannot measure reliably.
// It counts the whole process, so its test must not be parallel.
func allocatedBy(run func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	run()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

// Indented in full, each of these values takes 50 MB.
func TestCostlyDeepValues(t *testing.T) {
	const depth = 5000
	deep := json.RawMessage(strings.Repeat("[", depth) + strings.Repeat("]", depth))
	s := turnsSession("deep", 0)
	s.Custom("supi-debug-event", sessiontest.Object("id", 1, "timestamp", 5, "source", "a", "level", "info", "category", "c", "message", "m", "data", deep))
	for _, key := range []string{"a", "b"} {
		s.System(sessiontest.System{Content: "A rule.", Tools: []sessiontest.Tool{{Name: "t", Parameters: sessiontest.Object(key, deep)}}})
		s.Reply(sessiontest.Reply{Calls: []sessiontest.Call{s.Call("t", sessiontest.Object(key, deep))}, Usage: sessiontest.Sonnet.Price(10, 10, 0, 0)})
	}
	path := saveSessions(t, t.TempDir(), s)[0]
	for _, line := range []string{
		"timeline IN --event 1", "show IN:2", "show IN --full --json", "events IN --detail", "resources IN --changes --detail",
		"check IN --update --golden OUT.json", "export IN -o OUT.md", "report IN --detail -o OUT.html",
	} {
		var out outcome
		bytes := allocatedBy(func() { out = runLine(t.Context(), t, line+" --workers 1", path, nil) })
		if out.Status != 0 || len(out.Stdout) > 1<<20 || bytes > 48<<20 {
			t.Errorf("%s: status %d, %d bytes printed and %d allocated\n%s", line, out.Status, len(out.Stdout), bytes, out.Stderr)
		}
	}
}

// bomb is a small gzip file of start, and then so many MiB of spaces.
func bomb(t *testing.T, start string, mib int) string {
	pack := func(text string) string {
		var packed bytes.Buffer
		w := gzip.NewWriter(&packed)
		if _, err := io.WriteString(w, text); err != nil || w.Close() != nil {
			t.Fatal("cannot compress")
		}
		return packed.String()
	}
	return pack(start) + strings.Repeat(pack(strings.Repeat(" ", 1<<20)), mib)
}

func TestCostlyCompressedSmallFiles(t *testing.T) {
	t.Parallel()
	session := saveSessions(t, t.TempDir(), turnsSession("one", 1))[0]
	for _, c := range []struct {
		file, start, line string
		limit, status     int
	}{
		{"settings.json", "{}", "doctor SESSION", 8, 0},
		{"models.json", "{}", "context SESSION", 8, 0},
		{"auth.json", "{}", "export SESSION -o out.jsonl", 8, 0},
		{"secrets", "a-long-secret", "stats SESSION --secrets-file FILE", 8, exitError},
		{"golden.json", "{}", "check SESSION --golden FILE", 64, exitError},
		{"evidence.json", `{"filters":{},"records":[]}`, "retros FILE", 64, exitError},
		{"list.json", `[{"observedStatus":"stale","state":{"runtimeId":"a"}},`, "tree FILE", 64, exitError},
	} {
		dir := t.TempDir()
		file := putFile(t, filepath.Join(dir, c.file), bomb(t, c.start, pick(testing.Short(), c.limit+1, 600)))
		args := strings.Fields(strings.NewReplacer("SESSION", session, "FILE", file).Replace(c.line))
		out := shell{}.run(t, append(args, "--agent-dir", dir)...)
		if want := fmt.Sprintf("over the limit of %d MiB", c.limit); out.Status != c.status || !strings.Contains(out.Stderr+out.Stdout, want) {
			t.Errorf("%s: status %d, want %d and %q\n%s", c.file, out.Status, c.status, want, out.Stderr)
		}
	}
}

func TestCostlyTinyCosts(t *testing.T) {
	t.Parallel()
	text := string(turnsSession("tiny", 3).Bytes())
	parts := regexp.MustCompile(`"cost":\{[^}]*\}`)
	for _, tiny := range []string{"1e-320", "1e-29"} {
		for _, cost := range []string{`{"input":TINY,"total":1000}`, `{"input":1000,"output":TINY,"total":TINY}`} {
			changed := parts.ReplaceAllString(text, `"cost":`+strings.ReplaceAll(cost, "TINY", tiny))
			out := shell{}.ok(t, "usage", mustAnswer(t, changed), "--json")
			if warned := strings.Contains(out.Stdout, "bad-usage"); warned != (tiny == "1e-320") {
				t.Errorf("%s in %s: warned is %v", tiny, cost, warned)
			}
		}
	}
}

func TestCostlyListsOfEmptyRecords(t *testing.T) {
	for _, c := range []struct{ command, start, want string }{
		{"retros", `{"filters":{},"records":[`, "over 2000000 commas"},
		{"tree", `[{"observedStatus":"stale","state":{"runtimeId":"a"}},`, "over 1000 of its records"},
	} {
		file := putFile(t, filepath.Join(t.TempDir(), "list.json"), c.start+strings.Repeat("{},", 1<<20))
		if out := (shell{}).run(t, c.command, file); out.Status != exitError || !strings.Contains(out.Stderr, c.want) {
			t.Errorf("%s: status %d\n%.500s", c.command, out.Status, out.Stderr)
		}
	}
}

// Each call of a wide reply keeps a key of its own, though ids repeat and results come last first.
func TestCostlyWideReply(t *testing.T) {
	const calls = 3000
	s := turnsSession("wide", 0)
	batch := make([]sessiontest.Call, calls)
	for i := range batch {
		batch[i] = s.Call("read", sessiontest.Object("path", "a.go"))
		batch[i].ID = fmt.Sprint("call", i/3)
	}
	s.Reply(sessiontest.Reply{Calls: batch, Usage: sessiontest.Sonnet.Price(10, 10, 0, 0)})
	for _, call := range slices.Backward(batch) {
		s.Result(call, sessiontest.Result{Text: "ok"})
	}
	keys := make(map[string]bool)
	rows := shell{}.ok(t, "facts", "calls", saveSessions(t, t.TempDir(), s)[0], "--format", "csv").Stdout
	for _, row := range slices.Collect(strings.Lines(rows))[1:] {
		key, rest, _ := strings.Cut(row, ",")
		if keys[key] || !strings.Contains(rest, ",ok,") {
			t.Fatalf("repeated or unanswered: %s", row)
		}
		keys[key] = true
	}
	if len(keys) != calls {
		t.Errorf("%d rows", len(keys))
	}
}
