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

// playCalls makes a request of $0.30 for each letter. A capital is the call of its
// small letter with another result, and the signs are what can come between.
func playCalls(s *st.Session, script string) {
	for _, c := range script {
		switch word := string(c); word {
		case ">":
			s.User("Again.")
		case "!":
			s.Reply(st.Reply{Stop: "error", Error: "overloaded"})
		case "#":
			s.Compact("", st.Summary{Text: "sum"})
		default:
			step := st.Step{Tool: "bash", Args: st.Object("command", strings.ToLower(word)), Result: st.Result{Text: "out " + word}}
			if word == "i" {
				step.Result.Images = []st.Image{{}}
			}
			s.Run(st.Reply{Usage: st.Sonnet.Price(100_000, 0, 0, 0)}, step)
		}
	}
}

func TestDoctorFindsLoops(t *testing.T) {
	for script, want := range map[string]string{
		"":             "",
		"aaaa":         "",
		"ababa":        "",
		"atbtctdtetft": "", // a test between edits
		"aaAaaAAaAaaa": "", // polling
		"aaa>aaa":      "",
		"aiiiiii":      "", // screenshots
		"aaaaa":        "called bash 5 times in a row, with the same arguments and results. 4 repeated requests cost $1.20.",
		"aa!a#aa":      "4 repeated requests cost $1.20.",
		"xaaaaaaaaaay": "called bash 10 times in a row, with the same arguments and results. 9 repeated requests cost $2.70.",
		"ababab":       "cycle of 2 requests ran 3 times in a row",
		"abcabcabca":   "7 repeated requests cost $2.10.",
	} {
		s := doctorSession("one")
		playCalls(s, script)
		found := doctorFindings(runJSON[doctor.Result](t, historyShell(t, s), "doctor"), "loop")
		if len(found) != 1 || (found[0].Level == analyze.OK) != (want == "") || !strings.Contains(found[0].Message, want) {
			t.Errorf("%s: got %+v, want %q", script, found, want)
		}
	}
}

func TestLoopsCountOnceAndLeadToTheirPlace(t *testing.T) {
	s := doctorSession("one")
	playCalls(s, "aaaaaaa"+strings.Repeat(">bbbbb", 6))
	sh := historyShell(t, s, s.Fork("two", s.Leaf(), s.Now().Add(time.Minute)))
	found := doctorFindings(runJSON[doctor.Result](t, sh, "doctor", "-A"), "loop")
	if len(found) != 5 || !strings.Contains(found[0].Message, "$1.80") || !strings.HasSuffix(found[4].Message, "2 more loops cost $2.40.") {
		t.Fatalf("%+v", found)
	}
	// The header, the prompt, and the first call with its result come before.
	if r := runJSON[turns.Result](t, sh, strings.Fields(*found[0].Command)[1:]...); r.Line != 5 || *found[0].Line != 5 {
		t.Errorf("%s opens line %d", *found[0].Command, r.Line)
	}
}

func TestLoopsAreUnknownWithoutText(t *testing.T) {
	s := doctorSession("one")
	playCalls(s, "abcdef") // alike once only their sizes are left
	sh, out := historyShell(t, s), filepath.Join(t.TempDir(), "m.jsonl")
	sh.ok(t, "export", "one", "--keep", "metadata", "--output", out, "--allow-outside")
	if f := doctorFindings(runJSON[doctor.Result](t, sh, "doctor", out), "loop")[0]; f.Level != analyze.Unknown {
		t.Errorf("%s: %s", f.Level, f.Message)
	}
}
