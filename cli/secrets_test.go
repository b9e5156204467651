package cli

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/alecthomas/kong"

	st "piscope/internal/sessiontest"
)

// storedWord is a secret by its source alone, and too ordinary to be masked anywhere else.
const storedWord = "marigolden"

// A planter makes up secrets and remembers them.
type planter struct {
	rng     *rand.Rand
	planted []string
	// echoed are secrets that text repeats bare, and that only the end of the session gives away.
	echoed [2]string
}

func (p *planter) secret(shape string) string {
	const alphabet = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	value := make([]byte, 36)
	for i := range value {
		value[i] = alphabet[p.rng.IntN(len(alphabet))]
	}
	p.planted = append(p.planted, string(value))
	return fmt.Sprintf(shape, value)
}

// name is a secret short enough for a field that holds a name.
func (p *planter) name() string { return p.secret("gh" + "p_%s") }

// text has a secret of each shape, after padding that moves them across any cut.
func (p *planter) text() string {
	text := strings.Repeat("word ", p.rng.IntN(24)) + p.echoed[0] + " " + p.echoed[1] + "\n"
	for _, shape := range []string{
		"gh" + "p_%s", "DB_PASSWORD=%s", "Authorization: Bearer %s", "redis://u:%s@cache", "deploy --token %s", `{"api_key":"%s"}`,
		"/cb?access_token=%s", "-----BEGIN PRIVATE" + " KEY-----\n%s\n-----END PRIVATE KEY-----",
	} {
		text += p.secret(shape) + "\n"
	}
	return text
}

// session has a secret in every field that holds text, and a terminal escape.
func (p *planter) session(literal string) *st.Session {
	p.echoed = [2]string{p.secret("%s"), p.secret("%s")}
	s := st.New("planted", "/work/"+p.name(), testNow.Add(-time.Hour))
	s.Name(p.echoed[1] + " " + p.name() + " \x1b[31m " + literal)
	s.Model(st.Model{Provider: "p", ID: p.name(), Rates: st.Sonnet.Rates})
	s.System(st.System{Content: p.text(), Tools: []st.Tool{{Name: p.name(), Description: p.text()}}, Sections: []st.Section{
		st.Tagged("project_context", `<project_instructions path="`+p.name()+"\">\n"+p.text()+"\n</project_instructions>"),
		st.Tagged("skills", "<skill><name>"+p.name()+"</name><location>"+p.name()+"</location></skill>"),
	}})
	first := s.User(p.text() + literal)
	for range 3 {
		s.Run(st.Reply{Thinking: p.text(), Text: p.text()},
			st.Step{Tool: "bash", Args: st.Object("command", p.text(), "env", st.Object("token", p.secret("%s"))), Result: st.Result{
				Text: p.text() + fill(9000) + "\n" + p.text(), IsError: true, Details: st.Object("log", string(st.JSON(st.Object("out", p.text())))),
				Nested: []st.Nested{{Name: p.name(), Args: st.Object("path", p.name()), Error: p.text()}},
			}},
			st.Step{Tool: "mcp__a__b", Args: st.Object("query", p.text()), Result: st.Result{Details: st.Object("server", p.name(), "tool", p.name())}},
			st.Step{Tool: "agent_run", Result: st.Result{Details: st.Object("tasks", []any{st.Object("taskId", p.name(), "status", "failed", "failureCode", p.name())})}})
	}
	env := "PORT=3000\nSHOP_THING=" + p.echoed[1]
	s.Run(st.Reply{Text: "DB_PASSWORD=" + p.echoed[0]},
		st.Step{Tool: "bash", Args: st.Object("command", "./connect "+p.echoed[0]), Result: st.Result{Text: "error: refused " + p.echoed[1], IsError: true}},
		st.Step{Tool: "read", Args: st.Object("path", ".env"), Result: st.Result{Text: env, Details: st.Object("truncation", st.Object("content", env))}},
		st.Step{Tool: "write", Args: st.Object("path", ".env", "content", p.secret("OTHER_THING=%s"))},
		st.Step{Tool: "bash", Args: st.Object("command", "cat config/master.key"), Result: st.Result{Text: storedWord, IsError: true}})
	s.Bash(st.Bash{Command: "cat .env", Output: p.secret("THIRD_THING=%s")})
	s.System(st.System{Sections: []st.Section{{Name: p.name(), Text: p.text()}}})
	s.Bash(st.Bash{Command: p.text(), Output: p.text()})
	s.CustomMessage(p.name(), p.text())
	s.Label(first, p.name())
	s.Custom("supi-debug-event", st.Object("id", 1, "timestamp", s.Now().UnixMilli(), "source", "supi-agent", "level", "info",
		"category", "agent-run-retrospective", "message", p.text(), "cwd", p.name(),
		"data", st.Object("runKey", "k", "status", "completed", "label", p.name(), "text", p.text())))
	s.Edit(first, p.text())
	s.Compact(first, st.Summary{Text: p.text()})
	s.Reply(st.Reply{Stop: "error", Error: p.text(), Usage: st.Sonnet.Price(9, 1, 0, 0)})
	return s
}

// variants lists ways to run a command: in each format, with each of its
// switches, and with that and --detail.
func variants(node *kong.Node) [][]string {
	formats, switches := [][]string{nil}, [][]string{nil}
	detail := slices.ContainsFunc(node.Flags, func(f *kong.Flag) bool { return f.Name == "detail" })
	for _, f := range node.Flags {
		switch {
		case slices.Contains([]string{"format", "as", "keep"}, f.Name) && f.Enum != "":
			for _, value := range f.EnumSlice() {
				formats = append(formats, []string{"--" + f.Name, value})
			}
		case f.IsBool() && !slices.Contains([]string{"follow", "open", "json", "force", "allow-outside", "all-workspaces"}, f.Name):
			switches = append(switches, []string{"--" + f.Name})
			if detail && f.Name != "detail" {
				switches = append(switches, []string{"--" + f.Name, "--detail"})
			}
		}
	}
	if node.Name == "export" || node.Name == "report" { // their switches do not depend on the format
		return slices.Concat(formats, switches[1:])
	}
	var all [][]string
	for _, format := range formats {
		for _, flags := range switches {
			all = append(all, slices.Concat(format, flags))
		}
	}
	return all
}

func TestNoCommandShowsAPlantedSecret(t *testing.T) {
	t.Parallel()
	p := planter{rng: rand.New(rand.NewPCG(1, 2))}
	literal := p.secret("%s")
	s, sh, dir := p.session(literal), historyShell(t), t.TempDir()
	sh.Cwd = dir
	putFile(t, filepath.Join(dir, "literals"), literal+"\r\n")
	putFile(t, filepath.Join(dir, "session.jsonl"), string(s.Bytes()))
	putFile(t, filepath.Join(dir, "trace.json"), string(s.LoopTrace()))
	fragments := p.fragments()

	parser, _, err := newParser(nil, new(globalFlags))
	if err != nil {
		t.Fatal(err)
	}
	before := map[string][][]string{
		"facts": {{"requests"}, {"calls"}, {"sessions"}}, "diff": {{"session.jsonl"}}, "check": {{"--golden", "out", "--update"}},
		"export": {{"--output", "out"}, {"--output", "out", "--max-string", "70"}}, "report": {{"--output", "out"}},
		"timeline": {nil, {"--event", "3"}, {"--event", "6"}}, "search": {{"word"}, {"--failed"}, {"THING"}}, "traces": {}, "completion": {}, "browse": {},
	}
	for _, node := range parser.Model.Children {
		starts, special := before[node.Name]
		if !special {
			starts = [][]string{nil}
		}
		for _, start := range starts {
			succeeded := false
			for i, flags := range variants(node) {
				if testing.Short() && succeeded && i%3 != 0 {
					continue
				}
				for _, target := range []string{"session.jsonl", "trace.json"} {
					args := slices.Concat([]string{node.Name}, start, []string{target, "--secrets-file", "literals"}, flags)
					out := sh.run(t, args...)
					written, _ := os.ReadFile(filepath.Join(dir, "out")) // most commands write none
					_ = os.Remove(filepath.Join(dir, "out"))
					succeeded = succeeded || out.Status == 0
					checkNoLeak(t, args, out.Stdout+out.Stderr+string(written), fragments)
				}
			}
			if !succeeded {
				t.Errorf("%s %v never ran, so it was not tested", node.Name, start)
			}
		}
	}
}

// fragments are the ends of the planted secrets, which a cut could leave.
func (p *planter) fragments() map[string]bool {
	fragments := map[string]bool{storedWord: true}
	for _, secret := range p.planted {
		fragments[secret[:10]], fragments[secret[26:]] = true, true
	}
	return fragments
}

// TestBrowseShowsNoPlantedSecret opens the rows of every tab, of a session and of each kind of group.
func TestBrowseShowsNoPlantedSecret(t *testing.T) {
	t.Parallel()
	p := planter{rng: rand.New(rand.NewPCG(1, 2))}
	literal := p.secret("%s")
	sh := historyShell(t, p.session(literal))
	putFile(t, filepath.Join(sh.AgentDir, "auth.json"), `{"p":{"type":"api_key","key":"`+literal+`"}}`)
	fragments := p.fragments()
	for _, start := range []string{"", "enter", "enter enter", "b", "b b", "b b b", "/word tab"} {
		w := sh.browse(t, 200, 100).press(start).shows("[REDACTED]")
		for _, tab := range "12345678" {
			for key := range strings.FieldsSeq(strings.Repeat(string(tab)+" c y enter c y esc j ", 3) + "1") {
				checkNoLeak(t, []string{"browse", start, key}, w.press(key).screen(), fragments)
			}
		}
	}
}

func checkNoLeak(t *testing.T, args []string, output string, fragments map[string]bool) {
	t.Helper()
	for i := range max(len(output)-9, 0) {
		if fragments[output[i:i+10]] {
			t.Errorf("%v shows a secret: %q", args, output[max(i-40, 0):i+10])
			return
		}
	}
	if strings.Contains(output, "\x1b") || strings.Contains(output, "header-value") {
		t.Errorf("%v shows a terminal escape or a header's value", args)
	}
}

func TestSecretsFileMustBeUsable(t *testing.T) {
	short := putFile(t, filepath.Join(t.TempDir(), "short"), "long enough\nab\n")
	empty := putFile(t, filepath.Join(t.TempDir(), "empty"), "\n")
	for file, want := range map[string]string{"missing": "no such file", empty: "holds no secret", short: "short:2: "} {
		if out := demoShell(t).run(t, "stats", "--secrets-file", file); out.Status != exitError || !strings.Contains(out.Stderr, want) {
			t.Errorf("%s: got %+v", file, out)
		}
	}
}

func TestSearchConfirmsNoGuess(t *testing.T) {
	t.Parallel()
	const value = "Fq7xT2mZp9LwK4vRb81"
	s, sh := sessionSaying("I used "+value+" today"), historyShell(t)
	s.Run(st.Reply{Text: "DB_PASSWORD=" + value},
		st.Step{Tool: "bash", Args: st.Object("command", "cat config/master.key"), Result: st.Result{Text: storedWord}})
	file := putFile(t, filepath.Join(t.TempDir(), "session.jsonl"), string(s.Bytes()))
	for _, query := range [][]string{{value}, {value[:5]}, {"used " + value[:2]}, {"--regex", `used (\[R|Fq7)`}, {storedWord[:6]}} {
		if out := sh.run(t, slices.Concat([]string{"search", "--json"}, query, []string{file})...); !strings.Contains(out.Stdout, `"matchCount": 0`) {
			t.Errorf("%v: got %+v", query, out)
		}
	}
	if out := sh.run(t, "search", "I used", file); !strings.Contains(out.Stdout, "I used [REDACTED] today") {
		t.Errorf("got %+v", out)
	}
}

func TestSuggestedCommandsKeepTheSecretsFile(t *testing.T) {
	t.Parallel()
	sh := historyShell(t)
	sh.Cwd = t.TempDir()
	putFile(t, filepath.Join(sh.Cwd, "list"), "long enough\n")
	putFile(t, filepath.Join(sh.Cwd, "session.jsonl"), string(sessionSaying("hello").Bytes()))
	if out := sh.run(t, "search", "hello", "session.jsonl", "--secrets-file", "list"); !strings.Contains(out.Stdout, "--secrets-file list") {
		t.Errorf("got %+v", out)
	}
}

func TestAHistoryMasksASecretInASessionsName(t *testing.T) {
	t.Parallel()
	const value = "HarborMaple42"
	s, sh := st.New("named", "/work", testNow.Add(-time.Hour)), historyShell(t)
	s.Name("try " + value)
	s.Run(st.Reply{Text: "DB_PASSWORD=" + value})
	sh.Cwd = t.TempDir()
	putFile(t, filepath.Join(sh.Cwd, "a.jsonl"), string(s.Bytes()))
	putFile(t, filepath.Join(sh.Cwd, "b.jsonl"), string(sessionSaying("hello").Bytes()))
	for _, args := range []string{"sessions", "sessions --json", "tree", "usage --by session --json", "report -o page.html"} {
		out := sh.run(t, append(strings.Fields(args), "a.jsonl", "b.jsonl")...)
		page, _ := os.ReadFile(filepath.Join(sh.Cwd, "page.html")) // only the last writes it
		if text := out.Stdout + string(page); out.Status != 0 || strings.Contains(text, value) || !strings.Contains(text, "try [REDACTED]") {
			t.Errorf("%s: got %+v", args, out)
		}
	}
}
