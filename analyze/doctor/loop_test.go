package doctor_test

import (
	"strings"
	"testing"
	"time"

	"piscope/analyze"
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

func TestFindsLoops(t *testing.T) {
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
		s := asked("one")
		playCalls(s, script)
		found := findings(diagnose(t, 0, s), "loop")
		if len(found) != 1 || (found[0].Level == analyze.OK) != (want == "") || !strings.Contains(found[0].Message, want) {
			t.Errorf("%s: got %+v, want %q", script, found, want)
		}
	}
}

func TestLoopsCountOnceAndLeadToTheirPlace(t *testing.T) {
	s := asked("one")
	playCalls(s, "aaaaaaa"+strings.Repeat(">bbbbb", 6))
	fork := s.Fork("two", s.Leaf(), s.Now().Add(time.Minute))
	found := findings(diagnose(t, 0, s, fork), "loop")
	if len(found) != 5 || !strings.Contains(found[0].Message, "$1.80") || !strings.HasSuffix(found[4].Message, "2 more loops cost $2.40.") {
		t.Fatalf("%+v", found)
	}
	// The header, the prompt, and the first call with its result come before.
	if f := found[0]; *f.Command != "show one:5" || *f.Line != 5 {
		t.Errorf("line %d, and the command %s", *f.Line, *f.Command)
	}
}

func TestAStruggleIsNoCleanBillForLoops(t *testing.T) {
	s := asked("one")
	for _, port := range []string{"80", "81", "82"} {
		s.Run(st.Reply{Usage: st.Sonnet.Price(100_000, 0, 0, 0)}, st.Step{
			Tool: "bash", Args: st.Object("command", "bin/serve --port "+port),
			Result: st.Result{Text: "error: permission denied\n\nCommand exited with code 1", IsError: true},
		})
	}
	found := findings(diagnose(t, 0, s), "loop")
	if len(found) != 1 || found[0].Level != analyze.Warn || found[0].Message != "1 struggle cost $0.9000. In it, a call failed 3 times." {
		t.Errorf("%+v", found)
	}
}
