package rewrite

import (
	"encoding/json"
	"strings"
	"testing"

	"piscope/internal/record"
)

// MetadataLine lets the tests that drive the command line filter one value.
func MetadataLine(format record.Format, raw []byte) []byte {
	return New(&record.Session{Format: format}, Options{Keep: Metadata}).metadata(nil, raw)
}

func TestMetadataKeepsNoPlantedWord(t *testing.T) {
	const usage = `"usage":{"input":7,"output":"@","@":1,"cost":{"total":0.5,"input":["@"]}}`
	result := func(tool, details string) string {
		return `{"type":"message","message":{"role":"toolResult","toolName":"` + tool + `","content":"@","details":` + details + `}}`
	}
	entries := []string{
		`{"type":"session","id":"s","cwd":"/srv/@","@":"@"}`,
		`{"type":"session_info","name":"@"}`, `{"type":"label","label":"@"}`,
		`{"type":"novel","id":{"a":"@"},"summary":"@","model":"@",` + usage + `}`,
		`{"type":"compaction","summary":"@","details":{"readFiles":["@"]},"tokensBefore":"@",` + usage + `}`,
		`{"type":"context_edit","replacement":{"content":"@"}}`, `{"type":"context_edit","replacement":"@"}`,
		`{"type":"custom","customType":"x","data":{"id":"@"}}`, `{"type":"custom_message","content":["@",{"type":"text","text":"@"}],"details":"@"}`,
		`{"type":"custom","customType":"supi-debug-event","data":{"category":"agent-run-retrospective","message":"@","cwd":"@","data":{"text":"@","label":"@","failureReason":"@"}}}`,
		`{"type":"message","message":{"role":"bashExecution","command":"@","output":"@","fullOutputPath":"@"}}`,
		`{"type":"message","message":{"role":"system","content":"@","sections":{"skills":"<skill><name>@</name></skill>"},"toolsAdded":[{"name":"t","description":"@","parameters":{"@":1}}]}}`,
		`{"type":"message","message":{"role":"assistant","errorMessage":"@",` + usage + `,"content":[{"type":"thinking","thinking":"@","thinkingSignature":"@"},{"type":"image","data":"@"},` +
			`{"type":"toolCall","name":"say @","arguments":{"tool":"@"}},{"type":"toolCall","name":"mcp","arguments":{"search":"@","args":"@"}}]}}`,
		`{"type":"message","message":{"role":"toolResult","nestedCalls":{"calls":[{"name":"bash","error":"@","arguments":{"command":"@"}}]}}}`,
		result("mcp", `{"error":"no @"}`), result("read", `{"server":"@"}`),
		result("subagent", `{"results":[{"agent":"@","task":"@","messages":[{"role":"user","content":"@"}]}]}`),
		result("Agent", `{"agentId":"0000000a-0","subagentType":"@","description":"@"}`), `{"type":"session_info","name":"@#0000000a"}`,
		`{"type":"custom_message","customType":"subagent-slash-result","details":{"result":{"content":"@","details":{"results":[{"agent":"@","task":"@"}]}}}}`,
		result("agent_run", `{"tasks":[{"conversationLabel":"@","finalText":"@"}]}`),
	}
	lines := map[record.Format][]string{
		record.SessionFile: entries,
		record.JSONStream: {
			`{"type":"message_update","message":{"role":"assistant","content":"@"},"assistantMessageEvent":{"type":"text_delta","delta":"@"}}`,
			`{"type":"tool_execution_end","args":{"path":"@"},"result":{"summary":"@"},"status":"@"}`,
		},
		record.LoopTrace:   {`{"type":"before_agent_start","summary":"@","payload":{"prompt":"@","systemPrompt":"@","headers":{"a":"@"}}}`},
		record.DebugExport: {`{"type":"trace","event":{"name":"n","data":{"error":"@"}}}`, `{"type":"session","session":{"cwd":"@","name":"@"}}`},
	}
	for format, list := range lines {
		for _, line := range list {
			line = strings.ReplaceAll(line, "@", "walrus")
			got := MetadataLine(format, []byte(line))
			if !json.Valid([]byte(line)) || !json.Valid(got) || strings.Contains(string(got), "walrus") {
				t.Errorf("%s\nbecame %s", line, got)
			}
			if again := MetadataLine(format, got); string(again) != string(got) {
				t.Errorf("a second export changed\n%sto\n%s", got, again)
			}
		}
	}
}

func TestMetadataKeepsRetrospectivesDistinct(t *testing.T) {
	retro := func(text string) string {
		return string(MetadataLine(record.SessionFile, []byte(
			`{"type":"custom","customType":"supi-debug-event","data":{"category":"agent-run-retrospective","data":{"text":"`+text+`"}}}`)))
	}
	if one, same, other := retro("one"), retro("one"), retro("two"); one != same || one == other {
		t.Errorf("got\n%s%s%s", one, same, other)
	}
}
