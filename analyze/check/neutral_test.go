package check

import "testing"

func TestNeutral(t *testing.T) {
	for text, want := range map[string]string{
		"See /home/ann/dashboard":                           "See <path>",
		"<cwd>\n/app\n</cwd>":                               "<cwd>\n<path>\n</cwd>",
		`path="/app/AGENTS.md"`:                             `path="<path>"`,
		"See /Users/some one/pi/docs, or ~/notes.":          "See <path>, or <path>.",
		`C:\pi\docs or /odd/node_modules/pi/docs`:           "<path> or <path>",
		"<location>/odd/skills/a.md</location>":             "<location><path></location>",
		"Now: Sunday, December 27, 2026 at 9:05:01 AM UTC.": "Now: <date>.",
		"At 2026-12-27T09:05:01.123Z or 27 Dec 2026":        "At <date> or <date>",
	} {
		if got := neutral(text, "/app", false); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
	const kept = "Run /compact and/or /apply on src/app, /v1/users, /home/dashboard, GET /home/summary, /app-2/users/{id} or /etc/hosts with gpt-4o-2024-08-06, as https://example.com/app/a says."
	if got := neutral(kept, "/app", false); got != kept {
		t.Errorf("got %q", got)
	}
}
