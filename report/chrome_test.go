package report

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"strings"
	"testing"

	"piscope/analyze/timeline"
)

func writtenTrace(t *testing.T, c *ChromeTrace) (events []chromeEvent, text string) {
	t.Helper()
	var out bytes.Buffer
	var file struct{ TraceEvents []chromeEvent }
	if err := c.Write(&out, nil); err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(out.Bytes(), &file); err != nil {
		t.Fatal(err)
	}
	return file.TraceEvents, out.String()
}

func TestChromeSpansOnALaneNeverOverlap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var c ChromeTrace
	for i := range 300 {
		c.Add(&timeline.Event{
			Span: [...]string{timeline.ToolSpan, timeline.RequestSpan}[i%2], Run: new(i / 50), Turn: new(i / 10),
			Start: new(1 + random.Int64N(500)), Duration: new(float64(random.IntN(200)) / 4),
		})
	}
	events, _ := writtenTrace(t, &c)
	named, lanes, spans := map[int]bool{}, map[int][]chromeEvent{}, 0
	for _, e := range events {
		if e.Phase == "M" {
			named[e.Lane] = true
			continue
		}
		for _, other := range lanes[e.Lane] {
			if e.Time < other.Time+*other.Duration && other.Time < e.Time+*e.Duration {
				t.Fatalf("%+v overlaps %+v", e, other)
			}
		}
		lanes[e.Lane] = append(lanes[e.Lane], e)
		if !named[e.Lane] {
			t.Fatalf("lane %d has no name", e.Lane)
		}
		spans++
	}
	if want := 300 + 6 + 30; spans != want {
		t.Errorf("%d spans, want %d", spans, want)
	}
}

func TestChromeRecords(t *testing.T) {
	var c ChromeTrace
	for _, v := range []timeline.Event{
		{Type: "prompt", Time: new(int64(1000)), Run: new(1), Summary: "private words"},
		{Type: "message_update", Time: new(int64(1001))},
		{Type: "turn_start"},
		{Span: timeline.ToolSpan, Tool: "bash", Start: new(int64(1002)), Duration: new(2.5), AtMost: true, Run: new(1)},
		{Type: "label", Category: "session", Time: new(int64(9000)), Run: new(1)},
	} {
		c.Add(&v)
	}
	_, text := writtenTrace(t, &c)
	for _, want := range []string{
		`"name":"Run 1","cat":"run","ph":"X","ts":1000000,"dur":4500,`,
		`"name":"bash (≤ its batch)","ph":"X","ts":1002000,"dur":2500,`,
		`"name":"prompt","ph":"i","ts":1000000,`,
	} {
		if !strings.Contains(text, want) {
			t.Errorf("no %s in\n%s", want, text)
		}
	}
	if c.Untimed != 1 || strings.Contains(text, "private") || strings.Contains(text, "message_update") {
		t.Errorf("%d untimed in\n%s", c.Untimed, text)
	}
}
