package cli

import (
	"reflect"
	"strings"
	"testing"
	"time"

	"piscope/analyze"
	"piscope/analyze/turns"
	st "piscope/internal/sessiontest"
)

func TestReportTurnsAgreeWithShow(t *testing.T) {
	sh := demoShell(t)
	for name, file := range reportFixtures {
		if strings.Contains(name, "debug export") {
			continue
		}
		var got []turns.Turn
		for _, turn := range reportData(t, sh, file).Session.Turns {
			if turn.Number > 0 {
				got = append(got, turn.Turn)
			}
		}
		want := runJSON[turns.Result](t, sh, "show", file, "--list").Turns
		for i := range want {
			want[i].Prompt = ""
		}
		if !reflect.DeepEqual(got, want) || len(want) == 0 {
			t.Errorf("%s: got %+v, want %+v", name, got, want)
		}
	}
}

func TestReportTurnsKeepToTheDates(t *testing.T) {
	s := st.New("days", "/w", testNow.AddDate(0, 0, -3))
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
	list := reportData(t, historyShell(t, s), "--since", "2026-07-08", "--until", "2026-07-08", "--detail").Session.Turns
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

func TestReportTurnsAreMaskedBeforeTheyAreCut(t *testing.T) {
	// Lines of many lengths, so that some cut falls inside each thing to hide.
	hidden := " /home/marigold/x marigold@orchard.example.net ghp_" + strings.Repeat("Xk3", 12) + " " + shapeless
	s := st.New("cuts", "/home/marigold/app", testNow.Add(-time.Hour))
	s.Reply(st.Reply{Thinking: "DB_PASSWORD=" + shapeless})
	for pad := 0; pad < len(hidden); pad += 9 {
		text := strings.Repeat(".", pad) + strings.Repeat(hidden, 350) + strings.Repeat(".", pad)
		s.User(text[:pad+3*len(hidden)])
		s.Run(st.Reply{}, st.Step{Tool: "write", Args: st.Object("path", "/home/marigold/app/a.go", "content", hidden), Result: st.Result{Text: text}})
	}
	list := reportData(t, historyShell(t, s), "--detail", "--mask", "personal").Session.Turns
	wantAbsent(t, string(st.JSON(list)), "mari", "gold", "orch", "e.net", "Xk3", shapeless[:6], shapeless[len(shapeless)-6:])
	if call := list[1].Parts[2]; call.Subject != "a.go" || call.Result.Omitted == 0 || !strings.Contains(call.Text, "~/x") {
		t.Errorf("want a folded result of a write to a.go: %+v", call)
	}
}
