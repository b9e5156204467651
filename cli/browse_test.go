package cli

import (
	"context"
	"encoding/json"
	"image/color"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"

	"piscope/browse"
	st "piscope/internal/sessiontest"
	"piscope/query"
	"piscope/render"
)

// A walker drives a browser over the real commands. Each message's work is done before the next, so nothing is timed.
type walker struct {
	t     *testing.T
	model *browse.Model
	feed  query.Feed
	sent  []tea.Msg // to the terminal, and by jobs
}

func (sh shell) browse(t *testing.T, width, height int) *walker {
	t.Helper()
	a := &app{ctx: t.Context(), env: sh.env(t, io.Discard, io.Discard), globalFlags: globalFlags{Color: "auto"}}
	w := &walker{t: t}
	if err := a.execute(w); err != nil {
		t.Fatal(err)
	}
	w.send(tea.WindowSizeMsg{Width: width, Height: height})
	return w.relist()
}

func (*walker) Help() string { return "" }

func (w *walker) run(a *app) error {
	c := new(browseCmd)
	config, err := c.config(a)
	w.model, w.feed = browse.New(a.ctx, config), a.feed(c.targetFlags, c.filterFlags)
	return err
}

// relist sends the history as it is now.
func (w *walker) relist() *walker {
	ctx, stop := context.WithCancel(w.t.Context())
	defer stop()
	var last *query.Listing
	once := w.feed
	once.Open = func(ctx context.Context, use func(*query.Input) error) error {
		defer stop()
		return w.feed.Open(ctx, use)
	}
	once.Run(ctx, func(l *query.Listing) { last = l })
	w.send(last)
	return w
}

func (w *walker) send(msg tea.Msg) {
	if batch, ok := msg.(tea.BatchMsg); ok {
		for _, cmd := range batch {
			w.send(cmd())
		}
		return
	}
	w.sent = append(w.sent, msg)
	if _, cmd := w.model.Update(msg); cmd != nil {
		w.send(cmd())
	}
}

// press types words, of which some name a key.
func (w *walker) press(keys string) *walker {
	named := map[string]rune{"enter": tea.KeyEnter, "esc": tea.KeyEscape, "tab": tea.KeyTab, "pgdown": tea.KeyPgDown}
	for word := range strings.FieldsSeq(keys) {
		if code, ok := named[word]; ok {
			w.send(tea.KeyPressMsg{Code: code})
			continue
		}
		for _, r := range word {
			w.send(tea.KeyPressMsg{Code: r, Text: string(r)})
		}
	}
	return w
}

// screen leaves out the reverse video of the cursor, whose bar tells its row.
func (w *walker) screen() string {
	return strings.NewReplacer("\x1b[7m", "", "\x1b[m", "").Replace(w.model.View().Content)
}

func (w *walker) shows(wants ...string) *walker {
	w.t.Helper()
	for _, want := range wants {
		if !strings.Contains(w.screen(), want) {
			w.t.Fatalf("no %q in\n%s", want, w.screen())
		}
	}
	return w
}

// on checks the text of the cursor's row.
func (w *walker) on(want string) *walker {
	w.t.Helper()
	_, rest, _ := strings.Cut(w.screen(), "▌")
	if row, _, _ := strings.Cut(rest, "\n"); !strings.Contains(row, want) {
		w.t.Fatalf("the cursor is not on %q in\n%s", want, w.screen())
	}
	return w
}

func TestBrowseWalksToAFailureAndBackToTheSamePlace(t *testing.T) {
	w := demoShell(t).browse(t, 80, 24).on("Fix double booking").shows("Total of 10 sessions", "$ piscope sessions -A --detail", "First prompt")
	var screens []string
	for _, step := range [][2]string{{"", "$ piscope show 7c1e4b52 --list"}, {"n", "$ piscope show 7c1e4b52 --turns 2"}, {"n", "$ piscope show 7c1e4b52:27"}} {
		screens = append(screens, w.press(step[0]).screen())
		w.press("enter").shows(step[1])
	}
	w.on("27 ◂ failed").shows("ECONNREFUSED").press("y").shows("Copied 7c1e4b52:27")
	if got := w.sent[len(w.sent)-1]; got != tea.SetClipboard("7c1e4b52:27")() {
		t.Errorf("the terminal was sent %v", got)
	}
	for i := range screens {
		if got, want := w.press("esc").screen(), screens[len(screens)-1-i]; got != want {
			t.Errorf("came back to\n%s\nwant\n%s", got, want)
		}
	}
}

func TestBrowseFindsThingsWithoutAnID(t *testing.T) {
	for _, c := range []struct{ keys, cursor, command string }{
		{"3 /api-2026 enter", ">14 ◂ result", "show 7c1e4b52:14"},
		{"/rate enter G enter", "1", "show a7305e9b --list"},
		{"/ECONNREFUSED tab j enter", ">27 ◂ failed", "show 7c1e4b52:27"},
		{"s j", "Audit invoice rounding", "sessions -A --detail --sort cost"},
		{"enter s enter", "64 You", "show 7c1e4b52 --turns 5"},
		{"b j enter", "Upgrade the database", "sessions -A --since 2026-07-06 --until 2026-07-06 --detail"},
		{"b b G enter", "", "sessions --workspace /home/dev/notes --detail"},
		{"b b b", "claude", "usage -A --by model"},
		{"g 4", "", "tools -A"},
	} {
		demoShell(t).browse(t, 80, 24).press(c.keys).on(c.cursor).shows("$ piscope " + c.command + " ")
	}
}

func TestBrowseTakesTheMouse(t *testing.T) {
	w := demoShell(t).browse(t, 80, 24)
	w.send(tea.MouseWheelMsg{Button: tea.MouseWheelDown})
	w.on("Draft this month")
	w.press("g")
	w.send(tea.MouseClickMsg{Button: tea.MouseLeft, X: 9, Y: 6})
	w.on("Audit invoice").shows("[sessions]")
	w.send(tea.MouseClickMsg{Button: tea.MouseLeft, X: 9, Y: 6})
	w.shows("$ piscope show 8b7a15d3 --list")
	w.send(tea.MouseClickMsg{Button: tea.MouseLeft, X: 21, Y: 1})
	w.shows("[why]", "$ piscope why 8b7a15d3")
}

func TestBrowseShadesTheCursorToSuitTheTerminal(t *testing.T) {
	sh := demoShell(t)
	sh.Vars = map[string]string{"NO_COLOR": ""}
	w := sh.browse(t, 80, 24)
	if got := w.model.View().Content; !strings.Contains(got, "\x1b[7m") || strings.Contains(got, "\x1b[48;") {
		t.Errorf("with the background unknown:\n%q", got)
	}
	w.send(tea.ColorProfileMsg{Profile: colorprofile.ANSI256})
	for background, want := range map[color.Color]string{color.Black: "\x1b[48;5;237m", color.White: "\x1b[48;5;254m"} {
		w.send(tea.BackgroundColorMsg{Color: background})
		w.on(want)
	}
}

func TestBrowseFitsAnyScreen(t *testing.T) {
	s := sessionSaying(strings.Repeat("予約を直して 👩‍💻 ", 30) + "\x1b]52;c;aGk=\a\x1b[2J")
	w := historyShell(t, s).browse(t, 80, 24)
	for key := range strings.FieldsSeq("j enter enter enter pgdown tab tab tab tab tab tab tab ? esc esc esc esc b enter esc /予 tab") {
		w.press(key)
		for _, size := range [][2]int{{200, 50}, {1, 1}, {31, 7}, {121, 24}, {80, 24}} {
			w.send(tea.WindowSizeMsg{Width: size[0], Height: size[1]})
			lines := strings.Split(w.screen(), "\n")
			for _, line := range lines {
				if len(lines) != size[1] || render.TextWidth(line) > size[0] || strings.ContainsAny(line, "\x1b\a") || strings.Contains(line, "piscope failed") {
					t.Fatalf("after %s at %v: %d lines, with %q", key, size, len(lines), line)
				}
			}
		}
	}
}

func TestBrowseMasksWhatASessionTaught(t *testing.T) {
	const secret = "madeUp7Key9xZq4Lm"
	s := sessionSaying("try " + secret + " now")
	s.User("DB_PASSWORD=" + secret)
	s.Reply(st.Reply{Text: "I used " + secret})
	w := historyShell(t, s).browse(t, 160, 40)
	for key := range strings.FieldsSeq("j enter enter enter tab tab esc esc esc esc /try tab") {
		if got := w.press(key).screen(); strings.Contains(got, secret[:9]) || key == "enter" && !strings.Contains(got, "[REDACTED]") {
			t.Fatalf("after %s:\n%s", key, got)
		}
	}
}

func TestBrowseMasksASecretInAWorkspace(t *testing.T) {
	const secret = "madeUp7Key9xZq4Lm"
	s := st.New("one", "/work/"+secret, testNow.Add(-time.Hour))
	s.User("hello")
	s.User("DB_PASSWORD=" + secret)
	s.Reply(st.Reply{Text: "noted"})
	w := historyShell(t, s).browse(t, 200, 40)
	for key := range strings.FieldsSeq("j b b 2 c esc enter c") {
		if got := w.press(key).shows("[REDACTED]").screen(); strings.Contains(got, secret[:9]) {
			t.Fatalf("after %s:\n%s", key, got)
		}
	}
}

func TestBrowseFollowsPiWithoutMovingTheReader(t *testing.T) {
	s := sessionSaying("first question")
	s.User("second question")
	sh := historyShell(t, s)
	w := sh.browse(t, 80, 24).press("enter j")
	s.User("third question")
	newer := st.New("new", "/work/shop", testNow.Add(-time.Minute))
	newer.User("a newer session")
	paths := saveSessions(t, sh.sessionsDir(), s, newer)
	w.relist().shows("third question").on("second question")
	w.press("esc").shows("a newer session").on("first question").press("enter")
	if err := os.Remove(paths[0]); err != nil {
		t.Fatal(err)
	}
	if got := w.relist().shows("no ").screen(); strings.Contains(got, "third question") {
		t.Errorf("a file that is gone still shows:\n%s", got)
	}
	w.press("esc").on("a newer session")
}

func TestBrowseStopsOnASessionWhoseOnlyFailureIsHidden(t *testing.T) {
	quiet := st.New("old", "/work/shop", testNow.Add(-72*time.Hour))
	quiet.User("run the tests")
	call := quiet.Call("bash", map[string]string{"command": "go test ./... | tail"})
	quiet.Reply(st.Reply{Calls: []st.Call{call}})
	quiet.Result(call, st.Result{Text: "--- FAIL: TestTotal (0.00s)\nFAIL\nFAIL\tshop\t0.01s"})
	historyShell(t, sessionSaying("all is well"), quiet).browse(t, 80, 24).on("all is well").press("n").on("run the tests").on("hidden")
}

func TestBrowseKeepsAModelApartFromItsNamesakes(t *testing.T) {
	s := st.New("two", "/work/shop", testNow.Add(-time.Hour))
	for _, id := range []string{"gpt-5", "gpt-5-mini"} {
		s.Model(st.Model{Provider: "p", ID: id})
		s.User("ask")
		call := s.Call("tool_of_"+id, nil)
		s.Reply(st.Reply{Calls: []st.Call{call}})
		s.Result(call, st.Result{Text: "done"})
	}
	w := historyShell(t, s).browse(t, 120, 24).press("b b b g j")
	if strings.Contains(w.press("3").screen(), "--model p/gpt-5-mini") {
		w.press("esc j 3")
	}
	if got := w.shows("--model '^p/gpt-5$'", "tool_of_gpt-5 ").screen(); strings.Contains(got, "mini") {
		t.Errorf("the other model is counted:\n%s", got)
	}
}

func TestBrowseFollowsPiInATabAboutManySessions(t *testing.T) {
	s := sessionSaying("first question")
	sh := historyShell(t, s)
	w := sh.browse(t, 80, 24).press("g 4")
	call := s.Call("brand_new_tool", nil)
	s.Reply(st.Reply{Calls: []st.Call{call}})
	saveSessions(t, sh.sessionsDir(), s)
	w.relist().shows("$ piscope tools -A ", "brand_new_tool")
}

func TestBrowseOpensARunWithNoFileWhereItsParentTellsOfIt(t *testing.T) {
	s := sessionSaying("delegate")
	call := s.Call("subagent", nil)
	s.Reply(st.Reply{Calls: []st.Call{call}})
	s.Result(call, st.Result{Text: "the scout's findings", Details: json.RawMessage(
		`{"mode":"single","results":[{"agent":"scout","task":"look","exitCode":0,"messages":[],"usage":{"input":5,"output":5,"cost":0.5,"turns":1}}]}`)})
	historyShell(t, s).browse(t, 80, 24).press("7 j").on("scout").press("enter").on("◂").shows("the scout's findings")
}

func TestBrowseLeavesNoResumeCommandThatItHadToAlter(t *testing.T) {
	s := sessionSaying("hello")
	sh := historyShell(t, s)
	path := saveSessions(t, sh.sessionsDir(), s)[0]
	if err := os.Rename(path, filepath.Join(filepath.Dir(path), "a\u202eb.jsonl")); err != nil {
		t.Fatal(err)
	}
	sh.browse(t, 80, 24).press("r").shows("cannot be shown as it is")
}

func TestBrowseRefusesWithoutATerminal(t *testing.T) {
	for line, want := range map[string]string{"browse": "`piscope sessions`", "browse -": "`piscope show -`"} {
		if out := demoShell(t).run(t, strings.Fields(line)...); out.Status != exitError || out.Stdout != "" || !strings.Contains(out.Stderr, want) {
			t.Errorf("%s: %+v", line, out)
		}
	}
}

func TestBrowseEndsOnATargetThatIsNotThere(t *testing.T) {
	if out := demoShell(t).run(t, "browse", "absent.jsonl"); out.Status != exitNotFound {
		t.Errorf("%+v", out)
	}
}

func TestBrowseRestoresTheTerminal(t *testing.T) {
	if testing.Short() {
		t.Skip("builds the binary")
	}
	t.Parallel()
	st.Program(t, "tmux")
	bin := t.TempDir()
	if out, err := exec.CommandContext(t.Context(), "go", "build", "-o", bin, repoRoot(t)).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	for leave, want := range map[string]string{"q": "status 0", "C-c": "status 0", "r": "pi --session ", "TERM": "status 130", "QUIT": "status 130"} {
		term := openTerminal(t, bin, "sh")
		await := func(text string) string {
			for deadline := time.Now().Add(time.Minute); ; time.Sleep(10 * time.Millisecond) {
				if screen := term.tmux("capture-pane", "-p", "-J"); strings.Contains(screen, text) {
					return screen
				} else if time.Now().After(deadline) {
					t.Fatalf("%s: no %q in\n%s", leave, text, screen)
				}
			}
		}
		script := `was=$(stty -g); sh -c 'echo $$ >pid; exec piscope browse --agent-dir "$0"' "$1"; echo status $?; [ "$was" = "$(stty -g)" ] && echo restored`
		putFile(t, filepath.Join(term.home, "cwd", "run"), script)
		term.tmux("send-keys", "-l", "sh run "+render.ShellWord(filepath.Join(repoRoot(t), "fixtures/agent"))+"\r")
		await("First prompt")
		if strings.HasPrefix(want, "status 1") {
			term.tmux("run-shell", "kill -"+leave+" "+strings.TrimSpace(fileText(t, filepath.Join(term.home, "cwd", "pid"))))
		} else {
			term.tmux("send-keys", leave)
		}
		screen := await("restored")
		if modes := term.tmux("display", "-p", "#{alternate_on} #{mouse_any_flag} #{cursor_flag}"); modes != "0 0 1" || !strings.Contains(screen, want) {
			t.Errorf("%s left the modes %s and\n%s", leave, modes, screen)
		}
	}
}
