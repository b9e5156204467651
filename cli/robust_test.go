package cli

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"
	"unicode/utf8"

	"piscope/internal/sessiontest"
)

// robustLines uses every command that reads sessions. IN stands for the input,
// and OUT starts the name of a file to write.
var robustLines = []string{
	"overview IN", "stats IN", "stats IN --json", "sessions IN", "tree IN", "usage IN --by day,model", "usage IN --by thinking,agent --work",
	"why IN --all", "why IN --json", "context IN --all --detail --growth", "context IN --growth --json",
	"whatif IN", "whatif IN --json --compact-at 1k --cap-results 10 --use-model openai/gpt-5.3-codex",
	"resources IN --prompt", "resources IN --changes --detail", "cache IN", "cache IN --json",
	"tools IN", "tools IN --errors --json", "mcp IN", "mcp IN --calls --json", "doctor IN",
	"timeline IN --detail", "timeline IN --format jsonl", "timeline IN --format chrome", "traces IN",
	"search the IN", "search --regex . IN --json", "search --failed x IN --format csv",
	"limits IN", "limits IN --json",
	"review IN", "review IN --json", "review IN -A --format csv",
	"status IN", "show IN --budget 3000",
	"show IN", "show IN --full --json", "show IN --list --sort cost",
	"check IN --update --golden OUT.json", "diff IN IN", "diff IN --split 2026-07-05", "retros IN", "events IN --detail",
	"export IN -o OUT.jsonl", "export IN -o OUT.jsonl --keep metadata", "export IN -o OUT.md",
	"report IN --detail -o OUT.html", "facts requests IN", "facts calls IN", "facts sessions IN",
}

func TestRobustLinesUseEveryCommand(t *testing.T) {
	for _, c := range commands() {
		if c.name != "completion" && c.name != "browse" && !slices.ContainsFunc(robustLines, func(line string) bool { return strings.HasPrefix(line, c.name+" ") }) {
			t.Errorf("robustLines has no line for %s", c.name)
		}
	}
}

// runLine runs one of robustLines, and checks what holds for any input: an
// answer or a message, valid text, and a whole output or none.
func runLine(ctx context.Context, t *testing.T, line, input string, change func(*Env)) outcome {
	t.Helper()
	var stdout, stderr strings.Builder
	env := shell{}.env(t, &stdout, &stderr)
	if change != nil {
		change(&env)
	}
	args := strings.Fields(line)
	for i := range args {
		args[i] = strings.Replace(args[i], "IN", input, 1)
	}
	status := Run(ctx, args, env)
	out := outcome{stdout.String(), stderr.String(), status}
	if status != 0 && !strings.HasPrefix(out.Stderr, "piscope: ") {
		t.Errorf("%s: status %d and no message", line, status)
	}
	if text := out.Stdout + out.Stderr; !utf8.ValidString(text) || strings.Contains(text, "NaN") || strings.Contains(text, "+Inf") {
		t.Errorf("%s: not valid text and numbers:\n%.2000s", line, text)
	}
	if status == 0 && strings.HasSuffix(line, "--json") && out.Stdout != "" && !json.Valid([]byte(out.Stdout)) {
		t.Errorf("%s: not JSON:\n%.2000s", line, out.Stdout)
	}
	left, err := os.ReadDir(env.Home)
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range left {
		if unwanted := status != 0 && !strings.Contains(out.Stderr, "writing the output"); unwanted || !strings.HasPrefix(file.Name(), "OUT") {
			t.Errorf("%s: status %d left %s behind", line, status, file.Name())
		}
	}
	return out
}

// mustAnswer runs every line on a file. Each must succeed and leave it as it was.
func mustAnswer(t *testing.T, text string) (path string) {
	t.Helper()
	path = putFile(t, filepath.Join(t.TempDir(), "in.jsonl"), text)
	for _, line := range robustLines {
		out := runLine(t.Context(), t, line, path, nil)
		// traces takes only folders, events refuses a list that may be short, and check a golden of damaged input.
		refused := strings.HasPrefix(line, "traces") || strings.Contains(out.Stderr, "events may be missing") || strings.Contains(out.Stderr, "OUT.json was not written")
		if out.Status != 0 && !refused {
			t.Errorf("%s: status %d\n%s", line, out.Status, out.Stderr[max(0, len(out.Stderr)-400):])
		}
	}
	if fileText(t, path) != text {
		t.Error("the input changed")
	}
	return path
}

// turnTokens is what each addTurn is billed for.
const turnTokens = 1100

// addTurn appends a prompt, a call and its result, and returns the result's id.
func addTurn(s *sessiontest.Session) string {
	s.User("next")
	call := s.Call("read", sessiontest.Object("path", "a.go"))
	s.Reply(sessiontest.Reply{Calls: []sessiontest.Call{call}, Usage: sessiontest.Sonnet.Price(1000, 100, 0, 0)})
	return s.Result(call, sessiontest.Result{Text: "package a"})
}

func turnsSession(id string, turns int) *sessiontest.Session {
	s := sessiontest.New(id, "/home/dev/app", testNow.Add(-time.Hour))
	for range turns {
		addTurn(s)
	}
	return s
}

// wantRequests checks how many requests are counted, and that a warning is given.
func wantRequests(t *testing.T, input string, requests int, warning string) {
	t.Helper()
	out := shell{}.ok(t, "facts", "requests", input)
	if got := strings.Count(out.Stdout, "\n") - 1; got != requests || !strings.Contains(out.Stderr, warning) {
		t.Errorf("%d requests, want %d and a warning with %q\n%s", got, requests, warning, out.Stderr)
	}
}

func TestRobustDamagedFiles(t *testing.T) {
	t.Parallel()
	s := turnsSession("damaged", 2)
	good, leaf := string(s.Bytes()), s.Leaf()
	user := func(id, parent, text string) string {
		return fmt.Sprintf(`{"type":"message","id":"%s","parentId":"%s","message":{"role":"user","content":"%s"}}`+"\n", id, parent, text)
	}
	s.User("look", sessiontest.Image{Data: strings.Repeat("QUJD", 100_000), MimeType: "image/png"})
	var zipped bytes.Buffer
	zip := gzip.NewWriter(&zipped)
	if _, err := io.WriteString(zip, good); err != nil || zip.Flush() != nil {
		t.Fatal("cannot compress")
	}
	const depth = 100_000
	for name, c := range map[string]struct{ text, warning string }{
		"image":         {string(s.Bytes()), ""},
		"long line":     {good + user("a", leaf, strings.Repeat("some words ", 30_000)), ""},
		"cut gzip":      {zipped.String(), "cut off"},
		"brackets":      {good + strings.Repeat("[", depth) + "\n", "in.jsonl:8"},
		"deep value":    {good + `{"type":"custom","data":` + strings.Repeat("[", depth) + strings.Repeat("]", depth) + "}\n", "in.jsonl:8"},
		"cycle":         {good + user("a", "b", "x") + user("b", "a", "y") + user("c", "c", "z"), "loops"},
		"repeated id":   {good + user(leaf, leaf, "again"), "id of an earlier"},
		"invalid UTF-8": {strings.NewReplacer("next", "a\xff\xc3", "read", "r\xe2\x82", "sonnet", `\ud800`+"\xfe", "app", "\x80").Replace(good), ""},
	} {
		t.Run(name, func(t *testing.T) { wantRequests(t, mustAnswer(t, c.text), 2, c.warning) })
	}
}

// replaceValues puts a wrong value in place of about one in every few values of
// a JSON document, at any depth. It may also give a text a wrong recorded size.
func replaceValues(r *rand.Rand, value any, wrong []string, every int) any {
	pick := func() any { return json.RawMessage(wrong[r.IntN(len(wrong))]) }
	replace := func(v any) any {
		if r.IntN(every) == 0 {
			return pick()
		}
		return replaceValues(r, v, wrong, every)
	}
	switch v := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			v[key] = replace(v[key])
			if r.IntN(4*every) == 0 {
				v["piscope:"+key] = pick()
			}
		}
	case []any:
		for i := range v {
			v[i] = replace(v[i])
		}
	}
	return value
}

func TestRobustWrongValues(t *testing.T) {
	t.Parallel()
	kinds := map[string][]string{
		"types":   {"null", "true", "7", `""`, `"x"`, "[]", "{}", `[null,1,"x",[],{}]`, `{"type":1,"text":[]}`},
		"numbers": {"-1", "-1e300", "1e300", "1e999", "1e-300", "0.5", "999999999999", "9223372036854775807", "-9223372036854775808"},
	}
	files, err := filepath.Glob(filepath.Join(repoRoot(t), "fixtures", "agent", "sessions", "*", "*.jsonl"))
	if err != nil || len(files) == 0 {
		t.Fatalf("no fixtures: %v", err)
	}
	for name, wrong := range kinds {
		for _, every := range []int{5, 20} {
			t.Run(fmt.Sprint(name, every), func(t *testing.T) {
				r := rand.New(rand.NewPCG(1, uint64(every)))
				text := turnsSession("wrong", 1).Bytes()
				for _, file := range files {
					for _, line := range slices.Collect(strings.Lines(fileText(t, file)))[1:] {
						text = append(append(text, sessiontest.JSON(replaceValues(r, decodeJSON[any](t, line), wrong, every))...), '\n')
					}
				}
				mustAnswer(t, string(text))
			})
		}
	}
}

func TestRobustRetrospectivesWithoutAKey(t *testing.T) {
	s := turnsSession("retros", 1)
	for i := range 20 {
		data := sessiontest.Object("status", "completed", "text", fmt.Sprint("Note ", i), "runKey", []any{nil, fmt.Sprint("run ", i)}[i%2])
		s.Custom("supi-debug-event", sessiontest.Object("id", i, "source", "agent", "category", "agent-run-retrospective", "data", data))
	}
	shell{}.ok(t, "export", saveSessions(t, t.TempDir(), s)[0], "--keep", "metadata", "-o", "out.jsonl")
}

func TestRobustPromptChangesAreLinear(t *testing.T) {
	allocated := func(line, path string) uint64 {
		return allocatedBy(func() { runLine(t.Context(), t, line+" --workers 1", path, nil) })
	}
	session := func(changes int) string {
		s := turnsSession("prompts", 0)
		for i := range changes {
			name := fmt.Sprint("part", i)
			s.System(sessiontest.System{Content: "A rule.", Sections: []sessiontest.Section{{Name: name, Text: name}}, Tools: []sessiontest.Tool{{Name: name}}})
			s.Reply(sessiontest.Reply{Text: "ok", Usage: sessiontest.Sonnet.Price(0, 10, 0, 5000)})
		}
		return saveSessions(t, t.TempDir(), s)[0]
	}
	small, large := session(150), session(600)
	for _, line := range []string{"cache IN", "context IN --all", "resources IN --changes --detail"} {
		if a, b := allocated(line, small), allocated(line, large); b > 6*a {
			t.Errorf("%s: 4 times the changes take %d bytes, up from %d", line, b, a)
		}
	}
}

func TestRobustRearrangedChain(t *testing.T) {
	t.Parallel()
	const turns = 150
	r, s := rand.New(rand.NewPCG(1, 2)), turnsSession("chain", 0)
	var results []string
	for range turns {
		results = append(results, addTurn(s))
		switch target := results[r.IntN(len(results))]; r.IntN(5) {
		case 0:
			s.BranchTo(target)
		case 1:
			s.Edit(target, "")
		case 2:
			s.Edit(target, "shorter")
		case 3:
			s.System(sessiontest.System{Content: target})
		}
	}
	path := mustAnswer(t, string(s.Bytes()))
	why := runJSON[struct{ Tokens struct{ Total int } }](t, shell{}, "why", path)
	if why.Tokens.Total != turns*turnTokens {
		t.Errorf("%d tokens, want %d", why.Tokens.Total, turns*turnTokens)
	}
}

func TestRobustUntidyFolder(t *testing.T) {
	const files = 40
	dir := t.TempDir()
	for i := range files {
		saveSessions(t, dir, turnsSession(fmt.Sprint("small-", i), 1))
	}
	for link, target := range map[string]string{"up": ".", "a.jsonl": "b.jsonl", "b.jsonl": "a.jsonl", "dead.jsonl": "nowhere", "device.jsonl": os.DevNull} {
		if err := os.Symlink(target, filepath.Join(dir, link)); err != nil {
			if runtime.GOOS == "windows" {
				t.Skip("symbolic links need a privilege:", err)
			}
			t.Fatal(err)
		}
	}
	if err := os.Chmod(putFile(t, filepath.Join(dir, "locked.jsonl"), "locked"), 0); err != nil {
		t.Fatal(err)
	}
	for _, line := range robustLines {
		runLine(t.Context(), t, line, dir, nil)
	}
	wantRequests(t, dir, files, "a.jsonl: skipped")
}

// A hookContext calls a function whenever a command looks for an interrupt,
// which lets a test act at many points within a run.
type hookContext struct {
	context.Context
	hook func()
}

func (c hookContext) Err() error            { c.hook(); return c.Context.Err() }
func (c hookContext) Done() <-chan struct{} { c.hook(); return c.Context.Done() }

// atStep returns a context that calls act at its nth use.
func atStep(ctx context.Context, n int32, act func()) context.Context {
	var uses atomic.Int32
	return hookContext{ctx, func() {
		if uses.Add(1) == n {
			act()
		}
	}}
}

func TestRobustFileChangesWhileRead(t *testing.T) {
	t.Parallel()
	text, longer := turnsSession("live", 5).Bytes(), turnsSession("live", 9).Bytes()
	path := filepath.Join(t.TempDir(), "in.jsonl")
	for name, change := range map[string]func() error{
		"grows":    func() error { return os.WriteFile(path, longer, 0o600) },
		"shrinks":  func() error { return os.Truncate(path, int64(len(text)/2)) },
		"vanishes": func() error { return os.Remove(path) },
	} {
		t.Run(name, func(t *testing.T) {
			for _, line := range robustLines {
				for _, step := range []int32{2, 6} {
					putFile(t, path, string(text))
					runLine(atStep(t.Context(), step, func() { _ = change() }), t, line, path, nil)
				}
			}
		})
	}
}

func TestRobustInterrupt(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	file := saveSessions(t, dir, turnsSession("one", 3), turnsSession("two", 3))[0]
	for _, line := range append([]string{"export IN -o OUT"}, robustLines...) {
		input := file
		if strings.HasSuffix(line, "OUT") {
			input = dir
		}
		for step, status := int32(1), exitInterrupted; status == exitInterrupted; step += 1 + step/2 {
			ctx, cancel := context.WithCancel(t.Context())
			status = runLine(atStep(ctx, step, cancel), t, line, input, nil).Status
			cancel()
			if status != exitInterrupted && (status != 0 || step == 1) && !strings.HasPrefix(line, "traces") {
				t.Errorf("%s: status %d when interrupted at step %d", line, status, step)
			}
		}
	}
}

type refusingWriter struct{ err error }

func (w refusingWriter) Write([]byte) (int, error) { return 0, w.err }

func TestRobustOutputFails(t *testing.T) {
	s := turnsSession("one", 3)
	s.System(sessiontest.System{Content: "A rule."})
	path := saveSessions(t, t.TempDir(), s)[0]
	for _, line := range robustLines {
		if strings.HasPrefix(line, "traces") {
			line = "traces"
		}
		full := runLine(t.Context(), t, line, path, func(e *Env) { e.Stdout = refusingWriter{syscall.ENOSPC} })
		if full.Status != exitError || !strings.Contains(full.Stderr, syscall.ENOSPC.Error()) {
			t.Errorf("%s on a full disk: status %d\n%s", line, full.Status, full.Stderr)
		}
		closed := runLine(t.Context(), t, line, path, func(e *Env) { e.Stdout = refusingWriter{syscall.EPIPE} })
		if closed.Status != 0 || closed.Stderr != "" {
			t.Errorf("%s on a closed pipe: status %d\n%s", line, closed.Status, closed.Stderr)
		}
	}
}
