package decode

import (
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"io"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"piscope/internal/record"
	"piscope/internal/sessiontest"
)

func varied() *sessiontest.Session {
	return sessiontest.Varied(time.Date(2026, 3, 1, 9, 0, 0, 0, time.UTC))
}

func linesOf(file []byte) []string { return slices.Collect(strings.Lines(string(file))) }

// fuzzFormat decodes any bytes as format. Each seed has to hold an entry, or
// the fuzzer would start outside the decoder.
func fuzzFormat(f *testing.F, format record.Format, seeds []string) {
	for i, seed := range seeds {
		r, err := NewReader(strings.NewReader(seed))
		if err != nil {
			f.Fatal(err)
		}
		b := Block{Format: format}
		_ = r.Next(&b) // io.EOF, since a seed fits in a block
		new(Decoder).Decode(&b)
		if len(b.Entries) == 0 {
			f.Fatalf("the seed %q holds no entry", seed)
		}
		f.Add(seed, uint8(i*7))
	}
	f.Fuzz(func(t *testing.T, file string, size uint8) { checkFile(t, file, format, size, MaxLine) })
}

func FuzzSession(f *testing.F) {
	a := entryLine("a", "hi")
	fuzzFormat(f, record.SessionFile, append(linesOf(varied().Bytes())[1:],
		header+a[:40]+a+"\n"+a+a[:60],
		`{"type":"session","id":"s","provider":"p","modelId":"m"}`+"\n"+`{"type":"compaction","timestamp":"2026-03-01 09:00:00+0100","firstKeptEntryIndex":1,"piscope:summary":9}`,
		`{"message":{"role":"assistant","content":[{"type":"toolCall","piscope:arguments":9},{"type":"text","piscope:text":5}]},"type":"message"}`,
		`{"type":"message","message":{"role":"system","sections":{"skills":""},"toolsAdded":[{"name":"a"}],"toolsRemoved":[{"name":"b"}],`+
			`"piscope:prompt":{"units":9,"sections":[{"units":4,"parts":[2]}],"tools":[{"units":5}]}}}`,
		`{"type":"label","timestamp":"9999-12-31T23:59:59-01:00"}`,
	))
}

// FuzzFramer reads files in every saved form, with a limit on lines that a fuzzer can reach.
func FuzzFramer(f *testing.F) {
	const limit = 256
	a := entryLine("a", `é}\"`)
	for _, file := range savedForms(header + a + "\n") {
		f.Add(file, uint8(6))
	}
	f.Add("[\n  "+a[:50]+"\n  "+a+",1 2\n]", uint8(0))
	f.Add("{\n \n\"a\":\n{}}", uint8(0))
	f.Add("[\n"+entryLine("x", strings.Repeat("x", limit))+",\n"+a, uint8(30))
	f.Add(entryLine("x", strings.Repeat("x", limit))+"\r"+a+"\r", uint8(30))
	f.Fuzz(func(t *testing.T, file string, size uint8) {
		want := checkFile(t, file, record.SessionFile, size, limit)
		if last := new(Tails).LastTime(strings.NewReader(file), int64(len(file))); last < 0 || last > maxTime {
			t.Fatalf("the last time is %d", last)
		}
		if plainText(file) != file || !utf8.ValidString(file) || len(file) < 4 {
			return
		}
		for _, saved := range []string{utf8BOM + file, inUTF16(utf8BOM+file, binary.LittleEndian), inUTF16(utf8BOM+file, binary.BigEndian)} {
			if got := decodeAll(t, saved, record.SessionFile, 1+int(size), limit); want.err == "" && got.err == "" && !reflect.DeepEqual(got, want) {
				t.Fatalf("saved as %q:\n%q\nwant\n%q", saved, got, want)
			}
		}
	})
}

// piEvents are those that a session's messages do not give rise to.
var piEvents = []string{
	`{"type":"message_update","message":{"role":"assistant"},"assistantMessageEvent":{"type":"text_delta","delta":"a"}}`,
	`{"type":"tool_execution_end","toolCallId":"c/1","parentToolCallId":"c","toolName":"t","isError":true,"durationMs":5,"turnIndex":1}`,
	`{"type":"compaction_end","result":{"summary":"s","usage":{"input":1,"cost":0.5}}}`,
	`{"type":"entry_appended","entry":{"type":"usage","kind":"cache_warm","timestamp":5,"usage":{"cacheRead":9}}}`,
	`{"type":"model_select","model":{"provider":"p","id":"m","contextWindow":1000}}`,
	`{"type":"before_agent_start","systemPrompt":"a\n"}`,
	`{"type":"after_provider_response","status":429}`,
	`{"type":"message_end","message":{"role":"assistant","timestamp":253402300799999,"durationMs":5}}`,
}

func FuzzJSONStream(f *testing.F) {
	fuzzFormat(f, record.JSONStream, slices.Concat(linesOf(varied().Stream())[1:], piEvents))
}

func FuzzLoopTrace(f *testing.F) {
	var seeds []string
	for _, event := range gjson.ParseBytes(varied().LoopTrace()).Array() {
		seeds = append(seeds, "["+event.Get("@ugly").Raw+"]")
	}
	for _, payload := range piEvents {
		event := `{"id":"e","timestamp":5,"category":"agent","summary":"s","origin":{"paneId":1},"payload":` + payload + `}`
		seeds = append(seeds, event, "[\n  {\"deltaType\":\"text\",\"events\":["+event+"]}\n]")
	}
	fuzzFormat(f, record.LoopTrace, seeds)
}

const (
	exportEvent = `{"seq":2,"wallTime":5,"kind":"tool","name":"tool_execution_end","runId":1,"turnIndex":0,"toolCallId":"c","durationMs":3,` +
		`"data":{"toolName":"t","isError":true,"status":200,"role":"user"}}`
	exportResources = `{"tools":{"allCount":1,"activeCount":1,"rows":[{"name":"a","active":true,"sourcePath":"p"}]},"commands":{"total":0},"skills":{"total":1,"skills":[{"name":"k"}]}}`
	exportContext   = `{"projection":{"messages":5,"thinkingLevel":"low","model":{"provider":"p","modelId":"m"}},"promptOptions":{"selectedTools":["a","<+1>"],"contextFiles":[{"path":"A"}]}}`
)

func FuzzDebugExport(f *testing.F) {
	seeds := []string{`{"tool":"pi-debug-tool","exportedAt":"2026-03-01T09:00:00Z"}` + "\n" + `{"type":"trace","event":` + exportEvent + "}\n"}
	for _, part := range [][2]string{
		{"metrics", `{"traceEnabled":true,"events":{"recorded":2,"dropped":1},"provider":{"responsesByStatus":{"200":2,"429":1}},"compaction":{"failed":0}}`},
		{"session", `{"assistantUsage":{"input":1,"output":2,"cost":0.5},"cacheWarmUsage":{"usage":{"cacheRead":3}},"messages":{"total":2,"byRole":{"user":1}},"toolResults":{"errors":1}}`},
		{"mcp", `{"inventory":{"total":2,"declaredCount":1,"callableCount":2,"malformedNames":["a"]},"calls":{"calls":1},"registeredServers":[{"name":"db","extensionPath":"p"}]}`},
		{"resources", exportResources}, {"context", exportContext},
	} {
		seeds = append(seeds, `{"type":"`+part[0]+`","`+part[0]+`":`+part[1]+"}\n")
	}
	fuzzFormat(f, record.DebugExport, seeds)
}

func FuzzDebugMarkdown(f *testing.F) {
	seeds := []string{exportTitle + "\n\n- exported at: 2026-03-01T09:00:00Z\n\n## metrics\n- events: recorded=2 dropped=1\n"}
	for _, item := range []string{
		"entries: 5  messages: 4", "assistant usage: input=2,400 output=3 cacheRead=1 cacheWrite=0 cost=$0.01", "tool results: total=2 errors=1",
		"tools=1 servers=1 declared=0 callable=1 hidden=0", "extension registrations: db (p), web (session-only)",
		"observed calls: calls=1 errors=0 maxConcurrent=1", exportEvent, exportResources, exportContext,
	} {
		seeds = append(seeds, exportTitle+"\n- "+item+"\n")
	}
	fuzzFormat(f, record.DebugExport, seeds)
}

// FuzzHTMLExport changes the page and its data apart, since few changes to base64 leave JSON.
func FuzzHTMLExport(f *testing.F) {
	const page = `<html><!-- <script id="session-data"> --><style>a</style><script>b</script><script id="session-data">@</script>`
	for _, entries := range []string{entryLine("a", "hi"), entryLine("r", "") + ",null,\n{\n\"type\":\"label\"}," + entryLine("a", "")} {
		data := `{"header":` + header + `,"entries":[` + entries + `],"leafId":"a","systemPrompt":"p\n",` +
			`"tools":[{"name":"t","description":"d","parameters":{"a":1.0}}],"renderedTools":{"c":["x"]}}`
		f.Add(page, data, uint8(9))
		f.Add("<script id=session-data>\n @", data[:len(data)/2], uint8(0))
	}
	f.Fuzz(func(t *testing.T, page, data string, size uint8) {
		file := strings.Replace(page, "@", base64.StdEncoding.EncodeToString([]byte(data)), 1)
		want := checkFile(t, file, record.HTMLExport, size, MaxLine)
		// The prompt is looked up only in what is known to be a whole file.
		r, err := NewReader(&io.LimitedReader{R: strings.NewReader(file), N: int64(len(file))})
		var got []string
		for b, lines := new(Block), 0; err == nil; b.Reset() {
			r.size = peekSize
			err = r.Next(b)
			b.Format = record.HTMLExport
			new(Decoder).Decode(b)
			lines = b.Number(lines)
			for _, e := range b.Entries {
				inspect(t, e.Snapshot)
				if r.export != nil {
					e.Snapshot = nil
				}
				got = append(got, inspect(t, &e))
			}
		}
		if !slices.Equal(got, want.entries) {
			t.Fatalf("with the prompt:\n%q\nwithout:\n%q", got, want.entries)
		}
	})
}

func FuzzRuntimes(f *testing.F) {
	const runtime = `{"observedStatus":"stale","observedStatusReason":"r","state":{"runtimeId":"a","parentId":"b","sessionId":"s","launcher":{"k": 1},"origin":"o"}}`
	f.Add("[\n  " + runtime + ",\n  {}\n]")
	f.Add(runtime + "\n" + runtime[:30])
	f.Add("[" + runtime + `,{"state":1},"a",2]`)
	f.Fuzz(func(t *testing.T, file string) {
		runtimes, problems, err := Runtimes(strings.NewReader(file), "f")
		checkProblems(t, problems, lastLine(file))
		statuses := []record.Status{"", record.Active, record.Completed, record.Failed, record.Aborted, record.Stale}
		for _, r := range runtimes {
			if r.ID == "" || r.File != "f" || !slices.Contains(statuses, r.Status) {
				t.Fatalf("got %+v", r)
			}
		}
		// Nothing is lost: each record of a well-formed list is read or reported.
		var list []json.RawMessage
		oneLineList := strings.HasPrefix(file, "[{") && !strings.ContainsAny(file, "\r\n")
		wellFormed := oneLineList && json.Unmarshal([]byte(file), &list) == nil
		if err == nil && wellFormed && len(runtimes)+len(problems) != len(list) {
			t.Fatalf("%d records give %d runtimes and %d problems", len(list), len(runtimes), len(problems))
		}
	})
}

func FuzzEvidence(f *testing.F) {
	const evidence = "{\n\"version\":1,\"filters\":{},\n\"records\":[{\"ref\":\"R-1\",\"text\":\"é\"}]}"
	for _, seed := range []string{
		evidence, evidence[:40], gzipped(evidence), inUTF16(utf8BOM+evidence, binary.BigEndian), header,
		`{"filters":{},"version":1,"records":[],"version":2}`, `{"filters":{},"records":[],"records":null}`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, file string) {
		data, err := Evidence(strings.NewReader(file))
		if data == nil {
			return
		}
		// The caller reads the file with encoding/json, so that is the judge.
		var top map[string]json.RawMessage
		if err != nil || string(data) != plainText(file) || json.Unmarshal(data, &top) != nil {
			t.Fatalf("got %q, %v", data, err)
		}
		var version float64
		_ = json.Unmarshal(top["version"], &version)
		if version > EvidenceVersion || !strings.HasPrefix(string(top["records"]), "[") {
			t.Fatalf("accepted version %v with the records %q", version, top["records"])
		}
	})
}
