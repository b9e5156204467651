package timeline_test

import (
	"fmt"
	"strings"
	"testing"

	"piscope/analyze/timeline"
	"piscope/internal/analyzetest"
	"piscope/internal/redact"
)

// steppedTrace is a loop trace whose events are a second apart.
func steppedTrace() string {
	delta := func(kind string) [2]string {
		return [2]string{"message_update", `,"assistantMessageEvent":{"type":"` + kind + `","delta":"piece"}`}
	}
	var events []string
	for i, e := range [][2]string{
		{"agent_start"}, {"turn_start", `,"turnIndex":0`},
		{"after_provider_response", `,"status":200,"headers":{"x-request":"quince"}`},
		delta("thinking_delta"), delta("thinking_delta"),
		delta("text_delta"), delta("text_delta"), delta("text_delta"), delta("text_delta"),
		{"tool_execution_start", `,"toolCallId":"a","toolName":"bash","args":{"command":"echo \"Pear\""}`},
		{"tool_execution_end", `,"toolCallId":"a","toolName":"bash"`},
	} {
		events = append(events, fmt.Sprintf(
			`{"id":"e%d","timestamp":%d,"category":"agent","type":%q,"summary":"s","payload":{"type":%[3]q%s},"origin":{"paneId":"%d"}}`,
			i, 1780000000000+int64(i)*1000, e[0], e[1], i%2))
	}
	return "[" + strings.Join(events, ",\n") + "]"
}

func TestTimelineFoldsAndTimes(t *testing.T) {
	folded := &timeline.Timeline{Fold: true}
	analyzetest.Text(t, steppedTrace()).Scan(timeline.NewEventSource(timeline.EventOptions{Redactor: redact.New()}, folded.Add))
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
