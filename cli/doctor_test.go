package cli

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"piscope/analyze"
	"piscope/analyze/doctor"
	"piscope/analyze/turns"
	st "piscope/internal/sessiontest"
)

func doctorSession(id string) *st.Session {
	s := st.New(id, "/home/dev/app", testNow.Add(-time.Hour))
	s.User("Go on.")
	return s
}

func doctorFindings(r doctor.Result, id string) (found []doctor.Finding) {
	for _, f := range r.Findings {
		if f.Check == id {
			found = append(found, f)
		}
	}
	return found
}

func doctorFill(tokens int) func(*st.Session) {
	return func(s *st.Session) { s.Reply(st.Reply{Text: "ok", Usage: st.Haiku.Price(tokens, 0, 0, 0)}) }
}

func TestDoctorFailOn(t *testing.T) {
	s := doctorSession("one")
	doctorFill(900)(s)
	sh := historyShell(t, s)
	for args, want := range map[string]int{
		"--window 1000": 0, "--window 1000 --fail-on warn": 4, "--window 1000 --fail-on info": 4,
		"--window 1100 --fail-on warn": 0, "--window 1100 --fail-on info": 4, "--window 2000 --fail-on info": 0,
		"--until 2020-01-01 --fail-on warn": 4,
	} {
		if out := sh.run(t, strings.Fields("doctor "+args)...); out.Status != want || out.Stdout == "" {
			t.Errorf("%s: want status %d and a report, got %+v", args, want, out)
		}
	}
}

func TestDoctorReadsConfiguration(t *testing.T) {
	sh := historyShell(t, doctorSession("one"))
	for _, name := range []string{"settings.json", "models.json", "extensions/pi-context-usage/config.json"} {
		putFile(t, filepath.Join(sh.AgentDir, name), "{ broken")
	}
	r := runJSON[doctor.Result](t, sh, "doctor")
	if found := doctorFindings(r, "config"); len(found) != 3 || r.Counts.Warn != 3 {
		t.Errorf("want one warning for each of three files, got %+v", found)
	}
}

// runCommands runs each letter as a command.
func runCommands(s *st.Session, letters string) {
	for _, c := range letters {
		s.Run(st.Reply{}, st.Step{Tool: "bash", Args: st.Object("command", string(c)), Result: st.Result{Text: "out " + string(c)}})
	}
}

func TestDoctorsCommandsLeadToTheFinding(t *testing.T) {
	s := doctorSession("one")
	runCommands(s, "aaaaa")
	doctorFill(950)(s)
	sh := historyShell(t, s)
	r := runJSON[doctor.Result](t, sh, "doctor", "-A", "--window", "1000")
	if got := *doctorFindings(r, "context")[0].Command; got != "piscope context one --window 1000" {
		t.Errorf("got %q", got)
	}
	// The header, the prompt, and the first call with its result come before the first repeat.
	show := *doctorFindings(r, "loop")[0].Command
	if r := runJSON[turns.Result](t, sh, strings.Fields(show)[1:]...); r.Line != 5 {
		t.Errorf("%s opens line %d", show, r.Line)
	}
}

func TestLoopsAreUnknownWithoutText(t *testing.T) {
	s := doctorSession("one")
	runCommands(s, "abcdef") // alike once only their sizes are left
	sh, out := historyShell(t, s), filepath.Join(t.TempDir(), "m.jsonl")
	sh.ok(t, "export", "one", "--keep", "metadata", "--output", out, "--allow-outside")
	if f := doctorFindings(runJSON[doctor.Result](t, sh, "doctor", out), "loop")[0]; f.Level != analyze.Unknown {
		t.Errorf("%s: %s", f.Level, f.Message)
	}
}
