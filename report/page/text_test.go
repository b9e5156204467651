package page

import (
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"piscope/analyze"
	"piscope/internal/scan"
	st "piscope/internal/sessiontest"
)

// shapeless is a secret that only its surroundings give away.
const shapeless = "plum" + "Tree81" + "walks"

// inEachFormat saves a session as itself, a loop trace, a stream and one of a history.
func inEachFormat(t *testing.T, s *st.Session, storedSummary string) map[string]string {
	t.Helper()
	trace := strings.NewReplacer(`"Agent loop started"`, string(st.JSON(storedSummary)), `"Message end: user"`, string(st.JSON(storedSummary)))
	return map[string]string{
		"session": tempFile(t, "session.jsonl", string(s.Bytes())),
		"trace":   tempFile(t, "trace.json", trace.Replace(string(s.LoopTrace()))),
		"stream":  tempFile(t, "stream.jsonl", string(s.Stream())),
		"history": history(t, s, st.Numbered(1, "hello")),
	}
}

func wantAbsent(t *testing.T, page string, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if i := strings.Index(page, text); i >= 0 {
			t.Errorf("the page has %q: %s", text, page[max(i-150, 0):min(i+50, len(page))])
		}
	}
}

func TestHasTextOnlyWithDetail(t *testing.T) {
	say := func(kind string) string { return "quince-" + kind }
	exchange := []string{"prompt", "reply", "command", "failure", "output"}
	shown := map[string][]string{
		"session": append([]string{"system", "typed", "printed", "custom", "compaction"}, exchange...),
		"trace":   exchange, "stream": exchange, "history": {"retro"},
	}
	for name, target := range inEachFormat(t, st.Talkative("talk", say), say("stored")) {
		t.Run(name, func(t *testing.T) {
			wantAbsent(t, request{}.page(t, target), "quince", "header-value")
			page := detailed.page(t, target)
			// A stored summary was cut before any masking, so it can end in half a secret.
			wantAbsent(t, page, say("thinking"), say("stored"), "header-value")
			for _, kind := range shown[name] {
				if !strings.Contains(page, say(kind)) {
					t.Errorf("--detail left out %s", say(kind))
				}
			}
		})
	}
}

func TestMasksBareRepeatsOfASecret(t *testing.T) {
	s := st.Talkative("talk", func(kind string) string {
		if kind == "thinking" {
			return "DB_PASSWORD=" + shapeless
		}
		return "try " + shapeless + " quince"
	})
	for name, target := range inEachFormat(t, s, "saw "+shapeless) {
		t.Run(name, func(t *testing.T) {
			page := detailed.page(t, target)
			wantAbsent(t, page, shapeless[:8])
			if !strings.Contains(page, " quince") {
				t.Error("the text around the secret is gone too")
			}
		})
	}
}

func TestKeepsToItsScope(t *testing.T) {
	dir := history(t, st.Retros("a", "/w/shop", time.Hour, "in scope"), st.Retros("b", "/w/shop", 2*time.Hour),
		st.Retros("c", "/w/quince", time.Hour/2, "in scope", "quince"))
	page := request{detail: true, workspace: "/w/shop"}.page(t, dir)
	wantAbsent(t, page, "quince")
	if !strings.Contains(page, "in scope") {
		t.Error("the workspace's own retrospective is missing")
	}

	s := st.New("days", "/w", st.Now.AddDate(0, 0, -3))
	for _, text := range []string{"quince before", "pear within", "quince after"} {
		s.Run(st.Reply{Text: text}, st.Step{Tool: "bash", Args: st.Object("command", "ls"), Result: st.Result{Text: text}})
		s.Wait(24 * time.Hour)
	}
	events := oneDay.data(t, history(t, s)).Session
	var payloads string
	for _, payload := range events.Payloads {
		payloads += string(payload)
	}
	wantAbsent(t, payloads, "quince")
	if strings.Count(payloads, "pear within") != 2 {
		t.Errorf("want the day's reply and result in %s", payloads)
	}
}

func TestLeavesOutStreamedThinking(t *testing.T) {
	trace := strings.ReplaceAll(st.SteppedTrace(), `"thinking_delta","delta":"piece"`, `"thinking_delta","delta":"medlar"`)
	if !strings.Contains(trace, "medlar") {
		t.Fatal("the trace has no thinking")
	}
	page := detailed.page(t, tempFile(t, "trace.json", trace))
	wantAbsent(t, page, "medlar", "quince") // the second is a header's value
}

func TestTurnsKeepToTheDates(t *testing.T) {
	s := st.New("days", "/w", st.Now.AddDate(0, 0, -3))
	s.User("quince")
	s.Reply(st.Reply{Text: "quince", Usage: st.Haiku.Price(500, 0, 0, 0)})
	s.User("quince")
	early, late := s.Call("bash", st.Object("command", "quince")), s.Call("bash", st.Object("command", "pear"))
	s.Reply(st.Reply{Calls: []st.Call{early}, Usage: st.Haiku.Price(1000, 0, 0, 0)})
	s.Wait(24 * time.Hour)
	s.Result(early, st.Result{Text: "pear", IsError: true})
	s.Reply(st.Reply{Calls: []st.Call{late}, Usage: st.Haiku.Price(1200, 0, 0, 0)})
	s.Wait(24 * time.Hour)
	s.Result(late, st.Result{Text: "quince", IsError: true})
	s.User("quince")
	list := oneDay.data(t, history(t, s)).Session.Turns
	wantAbsent(t, string(st.JSON(list)), "quince")
	if len(list) != 1 || len(list[0].Parts) != 3 {
		t.Fatalf("want one turn with a result, a reply and a call: %s", st.JSON(list))
	}
	u := list[0]
	got := []int64{int64(u.Number), u.Tokens.Total, u.Requests, u.Calls, u.Errors, u.Unfinished, analyze.OrZero(u.Growth), u.Parts[1].Growth}
	if want := []int64{2, 1200, 1, 1, 1, 0, 200, 200}; !reflect.DeepEqual(got, want) || u.Parts[0].Result.Text != "pear" || !u.Parts[2].ResultFiltered {
		t.Errorf("got %v, want %v in %s", got, want, st.JSON(u))
	}
}

func TestTurnsAreMaskedBeforeTheyAreCut(t *testing.T) {
	// Lines of many lengths, so that some cut falls inside each thing to hide.
	hidden := " /home/marigold/x marigold@orchard.example.net ghp_" + strings.Repeat("Xk3", 12) + " " + shapeless
	s := st.New("cuts", "/home/marigold/app", st.Now.Add(-time.Hour))
	s.Reply(st.Reply{Thinking: "DB_PASSWORD=" + shapeless})
	for pad := 0; pad < len(hidden); pad += 9 {
		text := strings.Repeat(".", pad) + strings.Repeat(hidden, 350) + strings.Repeat(".", pad)
		s.User(text[:pad+3*len(hidden)])
		s.Run(st.Reply{}, st.Step{Tool: "write", Args: st.Object("path", "/home/marigold/app/a.go", "content", hidden), Result: st.Result{Text: text}})
	}
	list := request{detail: true, personal: true}.data(t, history(t, s)).Session.Turns
	wantAbsent(t, string(st.JSON(list)), "mari", "gold", "orch", "e.net", "Xk3", shapeless[:6], shapeless[len(shapeless)-6:])
	if call := list[1].Parts[2]; call.Subject != "a.go" || call.Result.Omitted == 0 || !strings.Contains(call.Text, "~/x") {
		t.Errorf("want a folded result of a write to a.go: %+v", call)
	}
}

func TestEventsKeepToTheModel(t *testing.T) {
	s := st.Numbered(1, "hello")
	s.Run(st.Reply{}, st.Step{Tool: "bash", Result: st.Result{Text: "no", IsError: true}})
	failures := func(model string) (n int) {
		for _, e := range (request{filter: scan.Filter{Model: model}}).data(t, history(t, s)).Session.Events {
			if e.IsError {
				n++
			}
		}
		return n
	}
	if own, other := failures("/"), failures("another"); own != 1 || other != 0 {
		t.Errorf("%d failures for its model and %d for another, want 1 and 0", own, other)
	}
}

func TestLeavesOutASubAgentOfAnAbandonedBranch(t *testing.T) {
	parent, children := st.Numbered(1, "hello"), []*st.Session{}
	delegate := func(to *st.Session, command string) *st.Session {
		child := st.New(command, "/home/dev/app", to.Now())
		child.Parent, children = to.Path(), append(children, child)
		child.User("look into " + command)
		child.Run(st.Reply{}, st.Step{Tool: "bash", Args: st.Object("command", "make "+command+"-target"), Result: st.Result{Text: "no", IsError: true}})
		to.Run(st.Reply{}, st.Step{Tool: "subagent", Result: st.Result{Details: st.Object("mode", "single", "results", []any{
			st.Object("agent", "scout", "exitCode", 0, "sessionFile", child.Path(), "usage", st.Object("input", 1, "output", 1, "cost", 0.1)),
		})}})
		return child
	}
	before := parent.Leaf()
	delegate(delegate(parent, "dropped"), "deeper")
	parent.BranchTo(before)
	delegate(parent, "kept")
	page := detailed.page(t, history(t, append(children, parent)...))
	wantAbsent(t, page, "dropped-target", "deeper-target", "look into dropped")
	if !strings.Contains(page, "make kept-target") || !strings.Contains(page, "look into kept") {
		t.Error("the page lacks the live sub-agent")
	}
}

func TestHidesAHomeWithinATarget(t *testing.T) {
	for _, home := range []string{"backup/home/quince", "c/Users/quince"} {
		dir := filepath.Join(t.TempDir(), home, ".pi", "agent", "sessions")
		for n := range 2 {
			_, err := st.Numbered(n, "hello").Save(dir)
			must(t, err)
			wantAbsent(t, request{}.page(t, dir), "quince")
		}
	}
}
