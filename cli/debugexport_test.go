package cli

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"piscope/analyze/spend"
	"piscope/internal/sessiontest"
)

func TestDebugExportsCountOnce(t *testing.T) {
	read := func(suffix string) string {
		data, err := os.ReadFile(filepath.Join(repoRoot(t), "fixtures/traces/debug-export-20260709-133900"+suffix))
		if err != nil {
			t.Fatal(err)
		}
		return string(data)
	}
	full := read(".jsonl")
	without := func(text string) string {
		return strings.Join(slices.DeleteFunc(strings.Split(full, "\n"), func(l string) bool { return strings.Contains(l, text) }), "\n")
	}
	s := sessiontest.New("s", "/work", testNow)
	s.User("Run it.")
	s.Reply(sessiontest.Reply{Text: "Done.", Usage: sessiontest.Sonnet.Price(2400, 310, 1800, 0)})
	s.Reply(sessiontest.Reply{Text: "More.", Usage: sessiontest.Sonnet.Price(1000, 0, 0, 0)})
	sh, dir := historyShell(t), t.TempDir()
	for name, data := range map[string]string{
		"full": full, "md": read(".md"), "crlf": "\ufeff" + strings.ReplaceAll(read(".md"), "\n", "\r\n"),
		"off": without(`"type":"trace"`), "endless": without("tool_execution_end"), "startless": without("tool_execution_start"),
		"early":   strings.NewReplacer("13:39:00", "13:38:24", `"input":2400`, `"input":400`, "0.01239", "0.00639").Replace(without(`"turnIndex":1`)),
		"session": string(s.Bytes()),
	} {
		putFile(t, filepath.Join(dir, name), data)
	}
	for _, want := range []struct {
		files                               string
		cost                                float64
		tokens, messages, calls, unfinished int64
	}{
		{"full", 0.01239, 4510, 5, 2, 0},
		{"md", 0.01, 4510, 5, 2, 0},
		{"crlf", 0.01, 4510, 5, 2, 0},
		{"off", 0.01239, 4510, 5, 2, 0},
		{"endless", 0.01239, 4510, 5, 2, 2},
		{"startless", 0.01239, 4510, 5, 2, 0},
		{"full md", 0.01239, 4510, 5, 2, 0},
		{"early full", 0.01239, 4510, 5, 2, 0},
		{"off md session", 0.01539, 5510, 3, 0, 0},
	} {
		args := []string{"stats"}
		for name := range strings.FieldsSeq(want.files) {
			args = append(args, filepath.Join(dir, name))
		}
		r := runJSON[spend.StatsResult](t, sh, args...)
		if math.Abs(float64(r.Cost)-want.cost) > 1e-9 || r.Tokens.Total != want.tokens || r.Messages.Total != want.messages ||
			r.ToolCalls.Total != want.calls || r.ToolCalls.Unfinished != want.unfinished {
			t.Errorf("want %+v, got %+v, %+v, %+v", want, r.Spend, r.Messages, r.ToolCalls)
		}
	}
}
