package cli

import (
	"path/filepath"
	"strings"
	"testing"

	st "piscope/internal/sessiontest"
)

// said is all that a command line prints, with its lines joined again.
func said(t *testing.T, sh shell, line string) string {
	t.Helper()
	got := sh.run(t, strings.Fields(line)...)
	return strings.Join(strings.Fields(got.Stdout+got.Stderr), " ")
}

func TestAnEmptyAnswerNamesTheFilterAndWhatThereIs(t *testing.T) {
	sh := demoShell(t)
	const dates, models = "The dates leave out everything: what is in scope runs from 2026-06-10", "--model zzz matches no model; there are: anthropic/claude-haiku-4-5, "
	for _, command := range []string{
		"why", "whatif", "doctor", "stats", "usage", "sessions", "tree", "cache", "limits", "tools", "mcp", "search berth", "facts calls",
	} {
		for filter, want := range map[string]string{"--until 2020-01": dates, "--since 2026-07-10": dates, "--model zzz": models} {
			if got := said(t, sh, command+" -A "+filter); !strings.Contains(got, want) {
				t.Errorf("%s %s: %s", command, filter, got)
			}
		}
		if got := said(t, sh, command+" -A --since 2026-07 --model claude"); strings.Contains(got, "leave out everything") || strings.Contains(got, "matches no model") {
			t.Errorf("%s blames filters that keep something: %s", command, got)
		}
	}
	for line, want := range map[string]string{
		"usage -A --since 2026-07 --model codex":  "--model codex matches no model in these dates; there are: anthropic/",
		"overview --model zzz --until 2020-01":    models,
		"overview --model zzz --since 2026-07-10": "The whole history piscope usage --by month",
		"overview --model claude --until 2020-01": dates,
		"review -A --until 2020-01":               dates,
		"usage --workspace /nowhere":              "Other workspaces have 10 sessions; -A reads them.",
		"sessions -A --origin zzz":                "leave out the 10 sessions in scope. Statuses: aborted, completed, failed. Origins: none, pi-subagents.",
		"tree -A --status active":                 "leave out the 10 sessions in scope.",
		"search zzzzq -A":                         "Nothing matches. Searched 10 sessions",
		"search zzzzq -A --since 2026-06":         "Nothing matches. Searched 10 sessions",
		"timeline 48c6e0b9 --type zzz":            "tool_call, tool_result",
		"events -A --source zzz":                  "Sources: lsp, supi-agent, supi-review. Levels: error, info, warning. Categories: agent-run,",
		"events 8b7a15d3 --since 2026-07-10":      "The dates leave out everything",
		"events -A --until 2026-06-12":            "No event is within the dates.",
		"retros -A --search zzz":                  "leave out the 3 reports in scope. Sources: supi-agent, supi-review. Statuses: completed, failed. Dates: 2026-07-01.",
		"retros -A --until 2026-06":               "leave out the 3 reports in scope.",
		"retros":                                  "Other workspaces have 10 sessions; -A reads them.",
		"show fixtures/brief.jsonl --failed":      "No call or request failed",
	} {
		if got := said(t, sh, line); !strings.Contains(got, want) {
			t.Errorf("%s: %s", line, got)
		}
	}
}

func TestAnUndeclaredServersAuthorIsToldHowToDeclareIt(t *testing.T) {
	sh, golden := demoShell(t), " --golden "+filepath.Join(t.TempDir(), "golden.json")
	for line, told := range map[string]bool{
		"context":                          true,
		"resources":                        true,
		"resources --tool mcp__metrics*":   true,
		"resources --tool zzz":             false,
		"why --server metrics":             true,
		"diff --server metrics 48c6e0b9":   true,
		"diff --server harbor-db 48c6e0b9": false,
		"mcp":                              true,
		"mcp --server harbor-db":           false,
		"check --server metrics --max-prompt-tokens 500":                         true,
		"check --server metrics --update --only prompt,wording" + golden:         true,
		"check --tool mcp__metrics__* --update --only wording" + golden:          true,
		"check --server harbor-db --update --only prompt,wording" + golden + "2": false,
	} {
		got := said(t, sh, line+" 48c6e0b9")
		if told != (strings.Contains(got, "No tool of metrics is declared") && strings.Contains(got, `"exposure": "direct"`)) {
			t.Errorf("%s: %s", line, got)
		}
	}
}

func TestAGoldenOfThePromptSaysWhyARunHasNone(t *testing.T) {
	s := st.New("one", "/w", testNow)
	s.User("Go.")
	s.Reply(st.Reply{Usage: st.Dollars(1)})
	if got := said(t, historyShell(t, s), "check one --golden g.json --only prompt --update"); !strings.Contains(got, "holds no system prompt, which Pi records from 0.86 on") {
		t.Error(got)
	}
}
