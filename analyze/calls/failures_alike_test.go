package calls_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"piscope/analyze"
	"piscope/analyze/calls"
	"piscope/internal/analyzetest"
	st "piscope/internal/sessiontest"
)

func failuresOf(t *testing.T, s *st.Session) []calls.Failure {
	t.Helper()
	tools := calls.NewTools(nil, true)
	analyzetest.History(t, s).Scan(tools)
	return tools.Result(0, 0).Failures
}

func failBash(s *st.Session, command, text string) {
	s.Run(st.Reply{}, st.Step{Tool: "bash", Args: st.Object("command", command), Result: st.Result{Text: text, IsError: true}})
}

func TestWhichFailuresAreAlike(t *testing.T) {
	const exit1, exit2 = "\n\nCommand exited with code 1", "\n\nCommand exited with code 2"
	// A run is a command and its text. A group is its count, subjects, Alike and latest subject.
	for name, tc := range map[string]struct {
		runs [][2]string
		want []string
	}{
		"one fault":                   {[][2]string{{"py a", "py: not found" + exit1}, {"py a", "py: not found" + exit1}, {"py b", "py: not found" + exit1}}, []string{"3 2 true py b"}},
		"silent commands":             {[][2]string{{"./a.sh 1", exit1}, {"./b.sh 1", exit1}, {"./a.sh  1", exit1}}, []string{"2 1 true ./a.sh 1", "1 1 true ./b.sh 1"}},
		"two modules":                 {[][2]string{{"x", "Error: Cannot find module 'a'" + exit1}, {"y", "Error: Cannot find module 'b'" + exit1}, {"z", "Error: Cannot find module 'a'" + exit1}}, []string{"2 2 true z", "1 1 true y"}},
		"two Python modules":          {[][2]string{{"x", "ImportError: No module named 'a'" + exit1}, {"y", "ImportError: No module named 'b'" + exit1}}, []string{"1 1 true x", "1 1 true y"}},
		"two statuses":                {[][2]string{{"make", "done" + exit1}, {"make", "done" + exit2}}, []string{"1 1 true make", "1 1 true make"}},
		"output with no error":        {[][2]string{{"a", "x/y" + exit1}, {"b", "y/z" + exit1}}, []string{"1 1 true a", "1 1 true b"}},
		"searches":                    {[][2]string{{"grep a f", exit1}, {"grep b f", exit1}, {"grep a f", exit1}}, []string{"2 1 false grep a f", "1 1 false grep b f"}},
		"a diff that quotes an error": {[][2]string{{"diff a b", "> error" + exit1}}, []string{"1 1 false diff a b"}},
		"a search's own fault":        {[][2]string{{"grep a f", "grep: No such file" + exit2}, {"grep b f", "grep: No such file" + exit2}}, []string{"2 2 true grep b f"}},
		"a fault before a search":     {[][2]string{{"cd x && grep a f", "cd: No such file" + exit1}}, []string{"1 1 true cd x && grep a f"}},
		"timeouts":                    {[][2]string{{"a", "Command timed out after 5 seconds"}, {"b", "Command timed out after 5 seconds"}}, []string{"1 1 true a", "1 1 true b"}},
		"aborts":                      {[][2]string{{"make", "Command aborted"}, {"make", "Command aborted"}}, []string{"2 1 false make"}},
		"no text and no command":      {[][2]string{{"", ""}, {"", ""}}, []string{"2 0 false "}},
	} {
		s := mcpSession()
		for _, run := range tc.runs {
			failBash(s, run[0], run[1])
		}
		var got []string
		for _, f := range failuresOf(t, s) {
			got = append(got, fmt.Sprintf("%d %d %t %s", f.Count, f.Subjects, f.Alike, analyze.OrZero(f.Subject)))
		}
		if !slices.Equal(got, tc.want) {
			t.Errorf("%s: got %q, want %q", name, got, tc.want)
		}
	}
}

func TestSubjectIsMaskedBeforeItIsCut(t *testing.T) {
	s := mcpSession()
	for pad := 150; pad < 200; pad++ {
		command := strings.Repeat("x", pad) + " ghp_" + strings.Repeat("Qz", 18)
		failBash(s, command, "")
		s.Run(st.Reply{}, st.Step{Tool: "codemode", Result: st.Result{Nested: []st.Nested{{Name: "sh", Status: "error", Args: st.Object("command", command)}}}})
	}
	failures := failuresOf(t, s)
	if len(failures) != 100 {
		t.Fatalf("%d groups, want 100", len(failures))
	}
	for _, f := range failures {
		if subject := analyze.OrZero(f.Subject); !strings.HasPrefix(subject, "xxx") || strings.Contains(subject, "Q") {
			t.Fatalf("%s shows %q", f.Tool, subject)
		}
	}
}
