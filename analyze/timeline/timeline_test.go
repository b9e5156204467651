package timeline_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"piscope/analyze/timeline"
	"piscope/internal/analyzetest"
	"piscope/internal/redact"
	st "piscope/internal/sessiontest"
)

func TestTimelineFoldsAndTimes(t *testing.T) {
	folded := &timeline.Timeline{Fold: true}
	analyzetest.Text(t, st.SteppedTrace()).Scan(timeline.NewEventSource(timeline.EventOptions{Redactor: redact.New()}, folded.Add))
	rows := folded.Result().Rows
	size := len(`{"type":"message_update","assistantMessageEvent":{"type":"text_delta","delta":"piece"}}`)
	if r := rows[5]; r.Summary != "message_update × 4 (text_delta)" || r.PayloadBytes != 4*size || *r.Latency != 1000 {
		t.Errorf("folded row: %+v", r)
	}
	if r := rows[7]; r.Span != timeline.ToolSpan || *r.Start != 1780000009000 || *r.Duration != 1000 || *r.Run != 1 || *r.Turn != 0 {
		t.Errorf("end of the call: %+v", r)
	}
	if rows[0].Latency != nil {
		t.Error("the first event has a latency")
	}
}

func TestPayloadHidesHeadersAndDeltas(t *testing.T) {
	redactor, payloads := redact.New(), map[int]string{}
	analyzetest.Text(t, st.SteppedTrace()).Scan(timeline.NewEventSource(timeline.EventOptions{Redactor: redactor}, func(v *timeline.Event) {
		payloads[v.Number] = string(v.MaskedPayload(redactor))
	}))
	for number, words := range map[int][2]string{3: {"x-request", "quince"}, 4: {"left out", "piece"}} {
		if got := payloads[number]; !strings.Contains(got, words[0]) || strings.Contains(got, words[1]) {
			t.Errorf("event %d should have %q and not %q: %s", number, words[0], words[1], got)
		}
	}
}

func TestFilterKeeps(t *testing.T) {
	const start = 1780000000000 // and each event is a second later
	for _, c := range []struct {
		filter timeline.Filter
		want   []int
	}{
		{timeline.Filter{Pane: "1"}, []int{2, 4, 6, 8, 10}},
		{timeline.Filter{Types: []string{"turn_start", "agent_start"}}, []int{1, 2}},
		{timeline.Filter{Categories: []string{"provider"}}, nil},
		{timeline.Filter{Since: start + 2000, Until: start + 3000}, []int{3, 4}},
		{timeline.Filter{Search: `"pear"`}, []int{10}},
		{timeline.Filter{Search: "x-request"}, []int{3}},
		{timeline.Filter{Search: "quince"}, nil}, // a header's value
	} {
		c.filter.Redactor = redact.New()
		list := &timeline.Timeline{Filter: c.filter}
		analyzetest.Text(t, st.SteppedTrace()).Scan(timeline.NewEventSource(timeline.EventOptions{Redactor: c.filter.Redactor}, list.Add))
		var got []int
		for _, row := range list.Result().Rows {
			got = append(got, row.Number)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%+v: events %v, want %v", c.filter, got, c.want)
		}
	}
}

func TestEventsOfASession(t *testing.T) {
	s := st.New("s", "/w", st.Now)
	first := s.User("apple")
	s.User("abandoned")
	s.BranchTo(first)
	s.User("cherry")
	s.Run(st.Reply{}, st.Step{Tool: "bash", Args: st.Object("command", "make"), Result: st.Result{Text: "no rule", IsError: true, Duration: 3 * time.Second}})
	in := analyzetest.History(t, s)
	for _, detail := range []bool{false, true} {
		list := new(timeline.Timeline)
		in.Scan(timeline.NewEventSource(timeline.EventOptions{Redactor: redact.New(), Detail: detail, Branch: in.Branch("")}, list.Add))
		rows := list.Result().Rows
		text := string(st.JSON(rows))
		for word, want := range map[string]bool{"apple": detail, "cherry": detail, "make": detail, "no rule": detail, "bash": true, "abandoned": false} {
			if strings.Contains(text, word) != want {
				t.Errorf("detail %t: holds %q is not %t: %s", detail, word, want, text)
			}
		}
		if end := rows[len(rows)-1]; end.Span != timeline.ToolSpan || *end.Duration != 3000 {
			t.Errorf("the end of the call: %s", st.JSON(end))
		}
	}
}

func TestEventsHaveAWordingInEveryFormat(t *testing.T) {
	s := st.Varied(st.Now)
	for format, text := range map[string][]byte{"session": s.Bytes(), "stream": s.Stream(), "loop trace": s.LoopTrace()} {
		list := new(timeline.Timeline)
		analyzetest.Text(t, string(text)).Scan(timeline.NewEventSource(timeline.EventOptions{Redactor: redact.New()}, list.Add))
		rows := list.Result().Rows
		if len(rows) == 0 {
			t.Errorf("a %s has no events", format)
		}
		for i, row := range rows {
			if row.Number != i+1 || row.Summary == "" || row.Type == "" || row.Category == "" {
				t.Errorf("%s, row %d: %s", format, i+1, st.JSON(row))
			}
		}
	}
}
