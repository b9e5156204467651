package calls

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"piscope/analyze/work"
	"piscope/internal/record"
)

func TestFailureMessage(t *testing.T) {
	const exit = "\n\nCommand exited with code 1"
	token := "ghp_" + strings.Repeat("aB3x", 9)
	for i, tc := range [][2]string{
		{" \n", "(no message)"},
		{"(no output)" + exit, "Command exited with code 1"},
		{"error: bad type\nnpm error code 2\nnpm error command failed\nnpm error command sh -c tsc" + exit, "error: bad type"},
		{"ENOENT: no such file, open '/a/b.ts'", "ENOENT: no such file, open '…'"},
		{"Can't find 12 lines in src/a.ts.\nDetails", "Can't find N lines in <path>."},
		{"Invalid:\n  - no name\n{}", "Invalid: - no name"},
		{"ok\r\n\x1b[31mError: bad 9fceb02d\x1b[0m\r\n  at run (a.js:1:2)\r\nTook 1.5s" + exit, "Error: bad <id>"},
		{"a.ts(3,14): error TS2345: no" + exit, "<path>(N,N): error TS2345: no"},
		{"one\ntwo\nthree\n----" + exit, "two · three"},
		{"waiting\n\nCommand timed out after 30 seconds", "Command timed out after N seconds · waiting"},
		{strings.Repeat("fine\n", 1<<20) + "fatal: gone" + exit, "fatal: gone"},
		{"rejected " + token, "rejected [REDACTED]"},
		{"error: password=hunter " + strings.Repeat("-", 9000) + exit, "error: password=[REDACTED] " + strings.Repeat("-", 132) + "…"},
	} {
		if got := readFailure(nil, tc[0]).message; got != tc[1] {
			t.Errorf("case %d: got %q, want %q", i, got, tc[1])
		}
	}
}

func TestFailureMessageMasksBeforeCutting(t *testing.T) {
	block := "-----BEGIN " + "PRIVATE KEY-----\n" + strings.Repeat(strings.Repeat("Qz", 32)+"\n", 200)
	texts := []string{block + "Command exited with code 1"}
	for pad := 130; pad < 410; pad++ {
		texts = append(texts, strings.Repeat("x", pad)+" ghp_"+strings.Repeat("Qz", 18))
	}
	for _, text := range texts {
		if key := readFailure(nil, text).message; strings.Contains(key, "Q") {
			t.Fatalf("a secret shows in %q", key)
		}
	}
}

func TestFailureGroupsAreBounded(t *testing.T) {
	groups := newFailureGroups(nil)
	call := &work.Call{Session: new(record.Session)}
	for i := range maxFailureGroups + 3 {
		groups.add(string(rune(i)), call)
	}
	groups.add("a", call)
	if got := groups.result(); len(got) != maxFailureGroups || groups.ungrouped != 3 || got[0].Tool != "a" || got[0].Count != 2 {
		t.Errorf("%d groups, %d ungrouped, first %+v", len(got), groups.ungrouped, got[0])
	}
}

func TestSilentCommandsLeaveRoomForFaults(t *testing.T) {
	groups, session := newFailureGroups(nil), new(record.Session)
	for i := range maxFailureGroups {
		groups.add("bash", &work.Call{Session: session, Listed: &record.NestedCall{Subject: "job " + strconv.Itoa(i)}})
	}
	groups.add("bash", &work.Call{Session: session, Listed: &record.NestedCall{Error: "fatal: gone"}})
	if !slices.ContainsFunc(groups.result(), func(f Failure) bool { return f.Message == "fatal: gone" }) {
		t.Error("the named fault found no room")
	}
}

func TestExitIsAnswer(t *testing.T) {
	for command, want := range map[string]bool{
		"grep -rn tax src": true, "cd src && /usr/bin/rg x 2>&1": true, "make | grep FAIL": true, "[ -f a ] && cat a": true,
		"LC_ALL=C git --no-pager diff --quiet": true, "ls | xargs -0 grep x": true, "command -v go": true,
		"go test ./...": false, "npm test": false, `git commit -m "a \"; grep b"`: false, "echo 'a | diff'": false, "": false,
	} {
		if got := exitIsAnswer(failureText{exit: 1}, command); got != want {
			t.Errorf("%q: got %v", command, got)
		}
	}
}

func BenchmarkFailureMessage(b *testing.B) {
	text := strings.Repeat("compiled module 12 of 900\n", 400_000) + "error: gone\n\nCommand exited with code 1"
	for b.Loop() {
		readFailure(nil, text)
	}
}
