package cli

import (
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"piscope/analyze/timeline"
	st "piscope/internal/sessiontest"
)

func TestASecretSplitOverDeltasStaysHidden(t *testing.T) {
	// Neither half is a secret by its shape.
	halves := []string{"ghp_" + "Qz7Lm2", "Vb9Xk4Rt8Wp3Hn6Jd5Fs1Gc0Ya2Ue7"}
	message := func(text string) any {
		return st.Object("role", "assistant", "content", []any{st.Object("type", "text", "text", "pear "+text)})
	}
	// A stream repeats the reply so far, and a loop trace the finished one.
	eventsWith := func(early any) []any {
		whole := message(halves[0] + halves[1])
		events := []any{st.Object("type", "agent_start"), st.Object("type", "message_start", "message", early)}
		for i, reply := range []any{early, whole} {
			events = append(events,
				st.Object("type", "message_update", "message", reply, "assistantMessageEvent", st.Object("type", "text_delta", "delta", halves[i], "partial", reply)),
				st.Object("type", "bash_execution_update", "delta", halves[i]),
				st.Object("type", "tool_execution_update", "toolCallId", "a", "toolName", "bash", "partialResult", message(strings.Join(halves[:i+1], ""))))
		}
		return append(events, st.Object("type", "message_end", "message", whole))
	}
	events := eventsWith(message(halves[0] + halves[1]))
	var stream string
	var wrapped []any
	for _, event := range eventsWith(message(halves[0])) {
		stream += string(st.JSON(event)) + "\n"
	}
	for i, event := range events {
		wrapped = append(wrapped, st.Object("id", strconv.Itoa(i), "timestamp", testNow.UnixMilli(), "category", "agent",
			"type", gjson.GetBytes(st.JSON(event), "type").Str, "summary", "s", "payload", event))
	}
	for name, content := range map[string]string{"stream.jsonl": stream, "trace.json": string(st.JSON(wrapped))} {
		sh, file := shell{}, putFile(t, filepath.Join(t.TempDir(), name), content)
		wantAbsent(t, fileText(t, saveReport(t, sh, file, "--detail")), halves...)
		wantAbsent(t, sh.ok(t, "timeline", file, "--detail", "--no-compact", "--json").Stdout, halves...)
		for i := range events {
			wantAbsent(t, sh.ok(t, "timeline", file, "--event", strconv.Itoa(i+1)).Stdout, halves...)
		}
		pears := 4 // the start, two updates and the end
		if name == "stream.jsonl" {
			pears = 1
			wantAbsent(t, sh.ok(t, "show", file+":3").Stdout, halves...)
		}
		for text, want := range map[string]int{halves[0]: 0, halves[1]: 0, "left out": 0, "pear": pears} {
			if got := runJSON[timeline.Result](t, sh, "timeline", file, "--search", text).EventCount; got != want {
				t.Errorf("%s: --search %s finds %d events, want %d", name, text, got, want)
			}
		}
	}
}
