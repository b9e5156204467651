package decode

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"piscope/internal/record"
)

// FuzzJoins puts any text between two sessions. Both must be found, and each join's line must be its offset's.
func FuzzJoins(f *testing.F) {
	const head = `{"type":"session","version":3,"id":"s","timestamp":"2026-03-01T09:00:00Z"}` + "\n"
	for _, seed := range []string{entryLine("a", "hi") + head, utf8BOM + head, `{"type":"title"}` + "\n" + head, "{\n " + head[1:len(head)-2] + "\n}\r\n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, between string) {
		text := head + between + "\n\n" + head
		joins, previous := Joins(strings.NewReader(text)), int64(-1)
		if len(joins) < 2 || joins[0].Offset != 0 || text[joins[len(joins)-1].Offset:] != head {
			t.Fatalf("got %v", joins)
		}
		for _, j := range joins {
			if j.Offset <= previous || j.Lines != strings.Count(text[:j.Offset], "\n") {
				t.Fatalf("got %v", joins)
			}
			previous = j.Offset
		}
	})
}

// FuzzZstd adds any bytes to a whole frame, whose text must still come first.
func FuzzZstd(f *testing.F) {
	const limit = 1 << 20
	packer := must(zstd.NewWriter(nil))
	frame := packer.EncodeAll([]byte(header), nil)
	f.Add(frame)
	f.Add(packer.EncodeAll(varied().Bytes(), nil)[:200])
	f.Add(packer.EncodeAll(make([]byte, 2*limit), nil))
	f.Fuzz(func(t *testing.T, more []byte) {
		text, err := WholeText(bytes.NewReader(append(bytes.Clone(frame), more...)), limit)
		if len(text) > limit || !bytes.HasPrefix(text, []byte(header)) {
			t.Fatalf("got %d bytes, %.100q, and %v", len(text), text, err)
		}
		if err != nil && !strings.Contains(err.Error(), "zstd") && !strings.Contains(err.Error(), "limit") {
			t.Fatalf("the error names no cause: %v", err)
		}
	})
}

func FuzzDescendants(f *testing.F) {
	var seeds []string
	for _, path := range must(filepath.Glob("../../cli/testdata/descendants/*.jsonl")) {
		seeds = append(seeds, string(must(os.ReadFile(path))))
	}
	if len(seeds) == 0 {
		f.Fatal("no fixtures")
	}
	fuzzFormat(f, record.SessionFile, seeds)
}

func FuzzAgentShapes(f *testing.F) {
	const usage = `"usage":{"input":5,"output":1,"turns":1,"cost":0.5}`
	const run = `{"agent":"a","exitCode":0,"model":"m:low",` + usage
	result := func(tool, details string) string {
		return `{"type":"message","message":{"role":"toolResult","toolName":"` + tool + `","details":` + details + `}}`
	}
	fuzzFormat(f, record.SessionFile, []string{
		result("subagent", `{"runId":"r","results":[`+run+`,"sessionFile":"f","index":1}]}`),
		result("any", `{"completions":[{"results":[`+run+`,"messages":[{"role":"assistant","content":[{"type":"toolCall","id":"c","name":"mcp","arguments":{"tool":"t"}}]},`+
			`{"role":"toolResult","toolName":"subagent","toolCallId":"c","details":{"results":[`+run+`}]}}]}]}]}`),
		result("task", `{"results":[{"agent":"a","id":"0-A","exitCode":1,"aborted":true}],`+usage+`}`),
		result("Agent", `{"agentId":"a","subagentType":"t","status":"completed"}`),
		result("agent_run", `{"batchId":"b","complete":false,"usageReceipt":{"taskIds":["t"]},"tasks":[{"taskId":"t","toolUses":0,`+usage+`}]}`),
		`{"type":"custom_message","customType":"` + SlashResult + `","details":{"requestId":"q","result":{"details":{"results":[` + run + `}]}}}}`,
		`{"type":"usage","kind":"subagent","note":"n","model":"m",` + usage + `}`,
	})
}
