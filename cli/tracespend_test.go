package cli

import (
	"math"
	"path/filepath"
	"testing"
	"time"

	"piscope/analyze/spend"
	"piscope/internal/sessiontest"
)

func TestTracesCountOnce(t *testing.T) {
	s := sessiontest.New("s", "/work", testNow)
	s.User("Run it.")
	s.Run(sessiontest.Reply{Usage: sessiontest.Sonnet.Price(1000, 100, 0, 0)},
		sessiontest.Step{Tool: "bash", Result: sessiontest.Result{IsError: true, Duration: time.Second}})
	early := s.LoopTrace()
	s.Reply(sessiontest.Reply{Text: "It fails.", Usage: sessiontest.Sonnet.Price(2000, 200, 0, 0)})
	sh, dir := historyShell(t), t.TempDir()
	files := map[string][]byte{"session": s.Bytes(), "stream": s.Stream(), "trace": s.LoopTrace(), "early": early}
	for name, data := range files {
		putFile(t, filepath.Join(dir, name), string(data))
	}
	for _, names := range [][]string{
		{"stream"}, {"trace"}, {"early", "trace"}, {"trace", "stream"}, {"stream", "session"}, {"early", "trace", "stream", "session"},
	} {
		args := []string{"stats", "--strict"}
		for _, name := range names {
			args = append(args, filepath.Join(dir, name))
		}
		r := runJSON[spend.StatsResult](t, sh, args...)
		const cost = (3000*3 + 300*15) / 1e6
		if r.Tokens.Total != 3300 || math.Abs(float64(r.Cost)-cost) > 1e-9 || r.Messages.Total != 4 || r.ToolCalls.Total != 1 || r.ToolCalls.Errors != 1 {
			t.Errorf("%v: got %+v, %+v, %+v", names, r.Spend, r.Messages, r.ToolCalls)
		}
	}
}
