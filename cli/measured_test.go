package cli

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

// A measuredRun is a session in which each reply has the usage given.
type measuredRun struct{ lines []string }

func (r *measuredRun) add(message string, args ...any) *measuredRun {
	n, parent := len(r.lines), "null"
	if n > 0 {
		parent = fmt.Sprintf(`"e%d"`, n-1)
	}
	r.lines = append(r.lines, fmt.Sprintf(`{"type":"message","id":"e%d","parentId":%s,"timestamp":"2026-07-06T09:00:%02d.000Z","message":{%s}}`,
		n, parent, n, fmt.Sprintf(message, args...)))
	return r
}

func (r *measuredRun) ask() *measuredRun { return r.add(`"role":"user","content":"Go on."`) }

// read adds a reply that calls for a file, and a result of so many tokens by chars/4.
func (r *measuredRun) read(usage string, tokens int) *measuredRun {
	n := len(r.lines)
	r.add(`"role":"assistant","content":[{"type":"toolCall","id":"c%d","name":"read","arguments":{"path":"f%d"}}],`+
		`"provider":"anthropic","model":"claude-haiku-4-5","usage":{%s},"stopReason":"toolUse"`, n, n, usage)
	return r.add(`"role":"toolResult","toolCallId":"c%d","toolName":"read","content":[{"type":"text","text":"%s"}]`, n, strings.Repeat("row ", tokens))
}

func (r *measuredRun) sent(tokens, result int) *measuredRun {
	return r.read(fmt.Sprintf(`"input":%d,"output":5,"cost":{"input":%g,"output":25e-6,"total":%g}`, tokens, float64(tokens)/1e6, float64(tokens+25)/1e6), result)
}

type measuredAnswer struct {
	Total, Window, PrunedResults int
	Estimated                    bool
	Tokens                       struct{ Total int }
	Largest, Items               []struct{ Line, Requests int }
	Predicted                    struct{ Tokens struct{ Total int } }
	Findings                     []struct{ Check, Level string }
}

func (r *measuredRun) answer(t *testing.T, args ...string) (a measuredAnswer) {
	t.Helper()
	const header = `{"type":"session","version":3,"id":"s","timestamp":"2026-07-06T09:00:00.000Z","cwd":"/shop"}` + "\n"
	out := historyShell(t).run(t, append(args, "--json", runFile(t, []byte(header+strings.Join(r.lines, "\n"))))...)
	if err := json.Unmarshal([]byte(out.Stdout), &a); err != nil {
		t.Fatal(err, out)
	}
	return a
}

func TestPrunedResultsAreNeitherShownNorBilled(t *testing.T) {
	// The results are on lines 4, 6 and 8. The fourth request lacks the first.
	r := new(measuredRun).ask().sent(3000, 10000).sent(13005, 4000).sent(17010, 2000).sent(9015, 1).sent(9021, 1)
	if c := r.answer(t, "context"); c.Total != 9027 || c.Largest[0].Line != 6 {
		t.Errorf("context: %+v", c)
	}
	if w := r.answer(t, "why"); w.PrunedResults != 1 || w.Items[0].Line != 4 || w.Items[0].Requests != 2 {
		t.Errorf("why: %+v", w)
	}
	// Of 51,076 tokens, a cap at 5,000 saves 5,000 in each of two requests.
	if got := r.answer(t, "whatif", "--cap-results", "5k").Predicted.Tokens.Total; got < 41000 || got > 41150 {
		t.Errorf("whatif predicts %d tokens", got)
	}
}

func TestAResultSentOnceLeavesBeforeOlderOnes(t *testing.T) {
	r := new(measuredRun).ask().sent(3000, 4000).sent(7005, 10000).sent(17010, 1).sent(7016, 1)
	if c := r.answer(t, "context"); c.Total != 7022 || c.Largest[0].Line != 4 {
		t.Errorf("context: %+v", c)
	}
}

func TestDroppedThinkingIsNotPruning(t *testing.T) {
	r := new(measuredRun).ask().sent(3000, 8000).read(`"input":11005,"output":6000`, 1).sent(17006, 1).ask().sent(11020, 1)
	if w := r.answer(t, "why"); w.PrunedResults != 0 {
		t.Errorf("why: %+v", w)
	}
}

func TestTheWindowHoldsRequestsThatBuildOnOneAnother(t *testing.T) {
	for usage, want := range map[string]int{`"input":10,"cacheRead":300000`: 300010, `"input":10,"cacheRead":600000`: 200000} {
		if got := new(measuredRun).ask().sent(300000, 1).read(usage, 1).answer(t, "context").Window; got != want {
			t.Errorf("%s: window %d, want %d", usage, got, want)
		}
	}
}

func TestAContextThatNoReplyCountedIsEstimated(t *testing.T) {
	const usage = `"input":0,"output":40,"totalTokens":40`
	r := new(measuredRun).ask().read(usage, 9500).read(usage, 1)
	if c := r.answer(t, "context"); !c.Estimated || c.Total < 9500 {
		t.Errorf("context: %+v", c)
	}
	if found := r.answer(t, "doctor", "--window", "10k").Findings; !strings.Contains(fmt.Sprint(found), "{context warn}") {
		t.Errorf("doctor: %v", found)
	}
}

func TestOrchestrationIsSpentButNotContext(t *testing.T) {
	r := new(measuredRun).ask().read(`"input":1000,"output":10,"totalTokens":6510,"orchestration":{"input":5000,"output":500}`, 1)
	if size, spent := r.answer(t, "context").Total, r.answer(t, "usage").Tokens.Total; size != 1011 || spent != 6510 {
		t.Errorf("context %d, spent %d", size, spent)
	}
}
