package cli

import (
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"piscope/analyze/spend"
	"piscope/analyze/window"
	st "piscope/internal/sessiontest"
)

// windowsDemoShell has the demo history as if it had been written on Windows.
func windowsDemoShell(t *testing.T) shell {
	t.Helper()
	sh, demo := shell{AgentDir: t.TempDir()}, filepath.Join(repoRoot(t), "fixtures", "agent")
	paths := regexp.MustCompile(`/home/dev[\w./-]*`)
	respell := strings.NewReplacer("/home/", `C:\\Users\\`, "--home-", "--C--Users-", "/", `\\`)
	err := fs.WalkDir(os.DirFS(demo), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			text := paths.ReplaceAllStringFunc(fileText(t, filepath.Join(demo, name)), respell.Replace)
			putFile(t, filepath.Join(sh.AgentDir, strings.ReplaceAll(name, "--home-", "--C--Users-")), strings.ReplaceAll(text, "\n", "\r\n"))
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return sh
}

func TestWindowsHistoryHasTheSameFamilies(t *testing.T) {
	type node struct {
		ID, ParentID, Relation, Label, Status string
		Own                                   struct{ Cost float64 }
		Children                              []node
	}
	type tree struct {
		Cost     float64
		Roots    []node
		Warnings []struct{ Message string }
	}
	want, got := runJSON[tree](t, demoShell(t), "tree"), runJSON[tree](t, windowsDemoShell(t), "tree")
	if !slices.ContainsFunc(want.Roots, func(n node) bool { return len(n.Children) > 0 }) {
		t.Fatal("the demo history has no forks or sub-agents")
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

// paidSession spends $3: a million input tokens of Sonnet.
func paidSession(id, cwd string) *st.Session {
	s := st.New(id, cwd, testNow.Add(-time.Hour))
	s.User("Start " + id)
	s.Reply(st.Reply{Text: "Done " + id, Usage: st.Sonnet.Price(1_000_000, 0, 0, 0)})
	return s
}

func windowsWorkspaceShell(t *testing.T) shell {
	t.Helper()
	return historyShell(t,
		paidSession("a1", `C:\Users\x\proj`), paidSession("b2", `c:\users\x\Proj`), paidSession("c3", `C:\Users\x\proj\api`),
		paidSession("d4", `C:\Users\x\project`), paidSession("e5", `\\Server\Share\app`),
		paidSession("f6", "/srv/app"), paidSession("g7", "/srv/App"))
}

func TestWindowsWorkspaceIsOneGroup(t *testing.T) {
	sh := windowsWorkspaceShell(t)
	rows := runJSON[spend.UsageResult](t, sh, "usage", "--by", "workspace").Rows
	if len(rows) != 6 || !strings.EqualFold(rows[0].Key, `C:\Users\x\proj`) || rows[0].Cost != 6 {
		t.Errorf("want six workspaces, the first with both of its sessions: %+v", rows)
	}
	for _, command := range []string{"sessions", "tree"} {
		_, table, _ := strings.Cut(sh.piped(t, command, "--workspace", `C:\Users\x\project`), "\n")
		if !strings.Contains(table, " project ") || strings.Contains(table, "Users") {
			t.Errorf("%s does not show the folder's name alone:\n%s", command, table)
		}
	}
}

// windowsSession spells its workspace as an editor's terminal, a model and Git Bash do.
func windowsSession(id string) *st.Session {
	s := st.New(id, `c:\Users\Marta\proj`, testNow.Add(-time.Hour))
	s.System(st.System{Sections: []st.Section{
		st.Tagged("project_context", `<project_instructions path="C:\Users\Marta\proj\AGENTS.md">`+"\nBe brief.\r\nTest.\r\n\n</project_instructions>"),
		st.Tagged("skills", "<available_skills>\n<skill>\n<name>ship</name>\n<description>Ships.</description>\n"+
			`<location>C:\Users\Marta\proj\.pi\skills\ship\SKILL.md</location>`+"\n</skill>\n</available_skills>"),
	}})
	s.User(`See C:\USERS\MARTA\notes.txt, /c/users/marta/a.txt and file:///c%3A/Users/Marta/b.txt`)
	for _, path := range []string{`C:\Users\Marta\proj\src\Main.go`, `c:/users/marta/proj/src/Util.go`, `C:\users\marta\proj\.pi\skills\ship\SKILL.md`} {
		s.Run(st.Reply{}, st.Step{Tool: "read", Args: st.Object("path", path), Result: st.Result{Text: strings.Repeat(id+" line\r\n", 900)}})
	}
	s.Reply(st.Reply{Text: "Done."})
	return s
}

func TestWindowsPathsAreMadeRelative(t *testing.T) {
	sh := historyShell(t, windowsSession("a1"))
	loaded := runJSON[struct {
		MemoryFiles []struct{ Name string }
		Skills      []window.SkillResource
	}](t, sh, "resources")
	if m := loaded.MemoryFiles; len(m) != 1 || m[0].Name != "AGENTS.md" {
		t.Errorf("memory files: %+v", m)
	}
	if s := loaded.Skills; len(s) != 1 || s[0].Path != ".pi/skills/ship/SKILL.md" || s[0].Uses != 1 {
		t.Errorf("skills: %+v", s)
	}
	why := sh.ok(t, "why", "--json").Stdout
	for _, want := range []string{`"src/Main.go"`, `"src/Util.go"`} {
		if !strings.Contains(why, want) {
			t.Errorf("why does not name %s", want)
		}
	}
}

func TestWindowsHomeIsLeftOutOfExports(t *testing.T) {
	s := windowsSession("a1")
	s.Parent = `C:\Users\Marta\.pi\agent\sessions\--C--Users-Marta-proj--\2026-07-01T00-00-00-000Z_p0.jsonl`
	sh := historyShell(t, s, paidSession("b2", `C:\Users\Marta\other`))
	sh.Home = t.TempDir()
	sh.ok(t, "export", "-A", "-o", "out")
	files, _ := filepath.Glob(filepath.Join(sh.Home, "out", "*", "*.jsonl"))
	if len(files) != 2 {
		t.Fatalf("exported %q", files)
	}
	user, all := regexp.MustCompile(`(?i).{0,20}marta.{0,20}`), ""
	for _, file := range files {
		all += file + "\n" + fileText(t, file)
	}
	if left := user.FindAllString(all, -1); left != nil {
		t.Errorf("the user's name is left in %q", left)
	}
	if !strings.Contains(all, `"cwd":"~\\proj"`) {
		t.Error(`the workspace is not ~\proj`)
	}
}
