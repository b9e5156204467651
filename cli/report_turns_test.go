package cli

import (
	"reflect"
	"strings"
	"testing"

	"piscope/analyze/turns"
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
