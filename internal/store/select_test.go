package store

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"piscope/internal/record"
	st "piscope/internal/sessiontest"
)

// A home is a new directory, which is also the working one, and the variables that are set.
type home struct {
	t    *testing.T
	dir  string
	vars map[string]string
}

func newHome(t *testing.T) home { return home{t, t.TempDir(), map[string]string{}} }

const usualFolder = ".pi/agent/sessions"

func (h home) put(name, text string) {
	h.t.Helper()
	path := filepath.Join(h.dir, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
		h.t.Fatal(err)
	}
}

func (h home) save(folder string, sessions ...*st.Session) {
	h.t.Helper()
	for _, s := range sessions {
		h.put(filepath.Join(folder, s.RelPath()), string(s.Bytes()))
	}
}

func (h home) open(o Options) *Store {
	o.Cwd, o.Home, o.Getenv = h.dir, h.dir, func(name string) string { return h.vars[name] }
	s := Open(o)
	h.t.Cleanup(func() {
		if err := s.Close(); err != nil {
			h.t.Error(err)
		}
	})
	return s
}

// selected words what a request gives: the ids in order, with a relative's in brackets, or the kind of error.
func selected(t *testing.T, s *Store, req Request) string {
	t.Helper()
	sel, err := s.Select(t.Context(), req)
	if _, ok := errors.AsType[*NotFoundError](err); ok {
		return "not found"
	}
	if _, ok := errors.AsType[*AmbiguousError](err); ok {
		return "ambiguous"
	}
	if err != nil {
		t.Fatal(err)
	}
	var ids []string
	for _, session := range sel.Sessions {
		if session.OutOfScope {
			ids = append(ids, "("+session.ID+")")
		} else {
			ids = append(ids, session.ID)
		}
	}
	return strings.Join(ids, " ")
}

func started(id, cwd string, hoursAgo time.Duration) *st.Session {
	s := st.New(id, cwd, st.Now.Add(-hoursAgo*time.Hour))
	s.User("Start " + id)
	return s
}

func TestWhereTheHistoryIs(t *testing.T) {
	h := newHome(t)
	var o Options
	// Each step adds a setting that outranks all those before it.
	expect := func(folder string) {
		t.Helper()
		id := strings.ReplaceAll(folder, "/", "-")
		h.save(folder, started(id, "/w", 1))
		if got := selected(t, h.open(o), Request{}); got != id {
			t.Errorf("want the one session in %s, got %q", folder, got)
		}
	}
	expect(usualFolder)
	h.vars["PI_CODING_AGENT_DIR"] = "~/by-variable"
	expect("by-variable/sessions")
	o.AgentDir = "by-flag"
	expect("by-flag/sessions")
	h.put("by-flag/settings.json", `{"sessionDir": "~/global"}`)
	expect("global")
	h.put(".pi/settings.json", "\ufeff{\"sessionDir\": \"project\"}\r\n")
	expect("project")
	h.vars["PI_CODING_AGENT_SESSION_DIR"] = "variable"
	expect("variable")
	o.SessionsDirs = []string{"flag"}
	expect("flag")
}

func TestTargets(t *testing.T) {
	h := newHome(t)
	for i, c := range [][2]string{{"abc", "Twin"}, {"abc111", "Twin"}, {"abd222", "Fix the build"}} {
		s := started(c[0], "/w", time.Duration(9-i))
		s.Name(c[1])
		h.save(usualFolder, s)
	}
	h.put("all.jsonl", string(started("first", "/w", 2).Bytes())+string(started("second", "/w", 1).Bytes()))
	for targets, want := range map[string]string{
		"abc": "abc", "abc1": "abc111", "abd": "abd222", "fix THE build": "abd222", "-": "piped",
		"ab": "ambiguous", "Twin": "ambiguous", "zzz": "not found", "gone.jsonl": "not found",
		"abd," + usualFolder + ",abd222": "abc abc111 abd222",
		"all.jsonl":                      "first second", "all.jsonl#sec": "second", "all.jsonl#third": "not found",
	} {
		req := Request{Targets: strings.Split(targets, ","), Stdin: bytes.NewReader(started("piped", "/w", 1).Bytes())}
		if got := selected(t, h.open(Options{}), req); got != want {
			t.Errorf("%s: got %q, want %q", targets, got, want)
		}
	}
}

func TestWorkspaceInAnySpelling(t *testing.T) {
	h := newHome(t)
	for i, cwd := range []string{
		`C:\Users\x\proj`, `c:\users\x\Proj`, `C:\Users\x\proj\api`, `C:\Users\x\project`, `\\Server\Share\app`, "/srv/app", "/srv/App",
	} {
		h.save(usualFolder, started(string(rune('a'+i)), cwd, time.Duration(9-i)))
	}
	for dir, want := range map[string]string{
		`C:\Users\x\proj`: "a b c", `C:/Users/x/proj/`: "a b c", `c:\USERS\X\PROJ\`: "a b c", `C:\`: "a b c d", `D:\Users\x\proj`: "",
		`\\server\share`: "e", `//Server/Share/app`: "e", "/srv/app": "f",
	} {
		if got := selected(t, h.open(Options{}), Request{Workspace: dir}); got != want {
			t.Errorf("%s: got %q, want %q", dir, got, want)
		}
	}
}

func TestExtents(t *testing.T) {
	h := newHome(t)
	resumed, parent := started("resumed", h.dir, 9), started("parent", "/elsewhere", 8)
	resumed.Wait(7 * time.Hour)
	resumed.User("Again.")
	child := started("child", filepath.Join(h.dir, "below"), 4)
	child.Parent = parent.Path()
	h.save(usualFolder, resumed, parent, child, started("latest", "/elsewhere", 1))
	for _, c := range []struct {
		req  Request
		want string
	}{
		{Request{}, "resumed parent child latest"},
		{Request{Extent: CurrentWorkspace}, "resumed (parent) child"},
		{Request{Extent: Newest}, "resumed"},
		{Request{Extent: Newest, AllWorkspaces: true}, "resumed parent child latest"},
		{Request{Extent: OnlyOne, AllWorkspaces: true}, "latest"},
		{Request{Targets: []string{"child"}}, "child"},
		{Request{Targets: []string{"child"}, Family: true}, "parent child"},
	} {
		if got := selected(t, h.open(Options{}), c.req); got != c.want {
			t.Errorf("%+v: got %q, want %q", c.req, got, c.want)
		}
	}
}

func TestDescendantsJoinTheHistoryWhenAsked(t *testing.T) {
	h := newHome(t)
	h.vars["SENPI_CODING_AGENT_DIR"] = "~/moved"
	h.save(usualFolder, started("pi", "/w", 3))
	h.save(".omp/profiles/work/agent/sessions", started("omp", "/w", 2))
	h.save("moved/sessions", started("senpi", "/w", 1))
	for asked, want := range map[bool]string{false: "pi", true: "pi omp senpi"} {
		if got := selected(t, h.open(Options{Descendants: asked}), Request{}); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestInputsHoldWhatWasNotChosen(t *testing.T) {
	h, other := newHome(t), started("other", "/w", 2)
	h.save(usualFolder, other, started("chosen", "/w", 1))
	s := h.open(Options{})
	selected(t, s, Request{Targets: []string{"chosen"}})
	for _, name := range []string{other.FileName(), "auth.json", "settings.json"} {
		if !slices.ContainsFunc(s.Inputs(), func(path string) bool { return filepath.Base(path) == name }) {
			t.Errorf("%s is not among %q", name, s.Inputs())
		}
	}
}

func TestGoldenSaysWhatIsWrong(t *testing.T) {
	start := `{"format":"` + record.GoldenFormat + `",` + "\n"
	for text, want := range map[string]string{
		" ":                      "g.json: the golden file is damaged: it is empty",
		`{"name":"other"}`:       "g.json: not a piscope golden file",
		start + `"version":99}`:  "g.json: golden format 99 needs a newer piscope",
		start + `"version":"1"}`: "g.json:2: the golden file is damaged",
		start + "\n<<<<<<< HEAD": "g.json:3: the golden file is damaged",
		start + `"version":2}`:   "g.json: the golden file is damaged: it has no parts",
	} {
		h := newHome(t)
		h.put("g.json", text)
		if _, err := h.open(Options{}).Golden("g.json"); err == nil || err.Error() != want {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}
