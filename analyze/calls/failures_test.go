package calls

import (
	"strings"
	"testing"

	"piscope/internal/record"
)

func TestFailureKey(t *testing.T) {
	const exit = "\n\nCommand exited with code 1"
	token := "ghp_" + strings.Repeat("aB3x", 9)
	for i, tc := range [][2]string{
		{" \n", "(no message)"},
		{"(no output)" + exit, "Command exited with code N"},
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
		if got := failureKey(nil, tc[0]); got != tc[1] {
			t.Errorf("case %d: got %q, want %q", i, got, tc[1])
		}
	}
}

func TestFailureKeyMasksBeforeCutting(t *testing.T) {
	block := "-----BEGIN " + "PRIVATE KEY-----\n" + strings.Repeat(strings.Repeat("Qz", 32)+"\n", 200)
	texts := []string{block + "Command exited with code 1"}
	for pad := 130; pad < 410; pad++ {
		texts = append(texts, strings.Repeat("x", pad)+" ghp_"+strings.Repeat("Qz", 18))
	}
	for _, text := range texts {
		if key := failureKey(nil, text); strings.Contains(key, "Q") {
			t.Fatalf("a secret shows in %q", key)
		}
	}
}

func TestFailureGroupsAreBounded(t *testing.T) {
	var groups failureGroups
	call := &Call{Session: new(record.Session)}
	for i := range maxFailureGroups + 3 {
		groups.add(string(rune(i)), call)
	}
	groups.add("a", call)
	if got := groups.result(); len(got) != maxFailureGroups || groups.ungrouped != 3 || got[0].Tool != "a" || got[0].Count != 2 {
		t.Errorf("%d groups, %d ungrouped, first %+v", len(got), groups.ungrouped, got[0])
	}
}

func BenchmarkFailureKey(b *testing.B) {
	text := strings.Repeat("compiled module 12 of 900\n", 400_000) + "error: gone\n\nCommand exited with code 1"
	for b.Loop() {
		failureKey(nil, text)
	}
}
