package sessiontest

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func newSession() *Session {
	return New("s1", "/home/dev/app", time.Date(2026, 7, 1, 8, 0, 0, 0, time.UTC))
}

// text returns a text of n simulated tokens.
func text(n int) string { return strings.Repeat("abc", n) }

func TestJSONEscapesLikeJavaScript(t *testing.T) {
	got := string(Object("z", "<&>é\u2028\u2029\n", "a", `\u2028`, "n", 9e-7))
	want := `{"z":"<&>é` + "\u2028\u2029" + `\n","a":"\\u2028","n":9e-7}`
	if got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestSavedFile(t *testing.T) {
	s, dir := newSession(), t.TempDir()
	user := s.User("hi")
	reply := s.Reply(Reply{Text: "yes", Usage: Haiku.Price(1e6, 2e6, 0, 4e6), Duration: 2 * time.Second})
	name, err := s.Save(dir)
	if err != nil {
		t.Fatal(err)
	}
	if want := filepath.Join(dir, "--home-dev-app--", "2026-07-01T08-00-00-000Z_s1.jsonl"); name != want {
		t.Errorf("saved as %s, want %s", name, want)
	}
	want := strings.NewReplacer("USER", user, "REPLY", reply).Replace(
		`{"type":"session","version":3,"id":"s1","timestamp":"2026-07-01T08:00:00.000Z","cwd":"/home/dev/app"}
{"type":"message","id":"USER","parentId":null,"timestamp":"2026-07-01T08:00:00.000Z","message":{"role":"user","content":[{"type":"text","text":"hi"}],"timestamp":1782892800000}}
{"type":"message","id":"REPLY","parentId":"USER","timestamp":"2026-07-01T08:00:02.000Z","message":{"role":"assistant","content":[{"type":"text","text":"yes"}],"api":"anthropic-messages","provider":"anthropic","model":"claude-sonnet-4-6","usage":{"input":1000000,"output":2000000,"cacheRead":0,"cacheWrite":4000000,"totalTokens":7000000,"cost":{"input":1,"output":10,"cacheRead":0,"cacheWrite":5,"total":16}},"stopReason":"stop","timestamp":1782892800000,"durationMs":2000}}
`)
	if got, err := os.ReadFile(name); err != nil || string(got) != want {
		t.Errorf("got %s (error %v), want %s", got, err, want)
	}
}

func TestSimulatedCache(t *testing.T) {
	// Each case follows a prompt of 100 + 50 tokens and a reply of 10, and ends with a prompt of 20.
	tests := []struct {
		name               string
		between            func(s *Session, first, second string)
		input, read, write int
	}{
		{"hit", func(*Session, string, string) {}, 3, 150, 30},
		{"idle", func(s *Session, _, _ string) { s.Wait(6 * time.Minute) }, 3, 0, 180},
		{"warmed", func(s *Session, _, _ string) { s.Wait(4 * time.Minute); s.Warm(); s.Wait(4 * time.Minute) }, 3, 160, 20},
		{"model", func(s *Session, _, _ string) { s.Model(Opus) }, 3, 0, 180},
		{"free writes", func(s *Session, _, _ string) { s.Model(Codex) }, 183, 0, 0},
		{"edit", func(s *Session, _, second string) { s.Edit(second, text(5)) }, 3, 100, 35},
		{"drop", func(s *Session, _, second string) { s.Edit(second, "") }, 3, 100, 30},
		{"branch", func(s *Session, first, _ string) { s.BranchTo(first) }, 3, 100, 20},
		{"branch summary", func(s *Session, first, _ string) { s.BranchSummary(first, Summary{Text: text(7)}) }, 3, 100, 27},
		{"compaction", func(s *Session, _, second string) { s.Compact(second, Summary{Text: text(7)}) }, 3, 0, 87},
		{"compaction of all", func(s *Session, _, _ string) { s.Compact("", Summary{Text: text(7)}) }, 3, 0, 27},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			s := newSession()
			first, second := s.User(text(100)), s.User(text(50))
			s.Reply(Reply{Text: text(10)})
			tt.between(s, first, second)
			s.User(text(20))
			if u := s.request(0); u.Input != tt.input || u.CacheRead != tt.read || u.CacheWrite != tt.write {
				t.Errorf("input, read, write = %d, %d, %d; want %d, %d, %d", u.Input, u.CacheRead, u.CacheWrite, tt.input, tt.read, tt.write)
			}
		})
	}
}

func TestToolChangeLosesCache(t *testing.T) {
	s := newSession()
	s.System(System{Tools: []Tool{{Name: "read"}, {Name: "edit"}}})
	s.User(text(100))
	s.Reply(Reply{Text: "ok"})
	s.System(System{Remove: []string{"edit"}})
	if u := s.request(0); u.CacheRead != 0 {
		t.Errorf("read %d tokens from the cache, want 0", u.CacheRead)
	}
}

func TestRunWaitsForTheSlowest(t *testing.T) {
	s := newSession()
	s.Run(Reply{Duration: time.Second},
		Step{Tool: "a", Result: Result{Duration: 3 * time.Second}},
		Step{Tool: "b", Result: Result{Duration: 2 * time.Second}})
	if n := bytes.Count(s.Bytes(), []byte(`"2026-07-01T08:00:04.000Z"`)); n != 2 {
		t.Errorf("%d entries at 4 s, want both results:\n%s", n, s.Bytes())
	}
}

func TestForkCopiesOnePath(t *testing.T) {
	s := newSession()
	root := s.User("root")
	s.User("abandoned")
	s.BranchTo(root)
	kept := s.User("kept")
	s.User("later")
	from := strings.Split(string(s.Bytes()), "\n")
	want := `{"type":"session","version":3,"id":"s2","timestamp":"2026-07-01T09:00:00.000Z","cwd":"/home/dev/app",` +
		`"parentSession":"/home/dev/.pi/agent/sessions/--home-dev-app--/2026-07-01T08-00-00-000Z_s1.jsonl"}` +
		"\n" + from[1] + "\n" + from[3] + "\n"
	if got := string(s.Fork("s2", kept, s.Now().Add(time.Hour)).Bytes()); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}
