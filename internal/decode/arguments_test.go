package decode

import (
	"reflect"
	"strconv"
	"testing"

	"piscope/internal/record"
)

// decodeCall decodes one call, as a reply holds it and as a script's result lists it.
func decodeCall(t *testing.T, tool, args string) (record.Block, record.NestedCall) {
	t.Helper()
	call := `"id":"c","name":"` + tool + `","arguments":` + args + `}`
	b := Block{data: []byte(`{"type":"message","message":{"role":"assistant","content":[{"type":"toolCall",` + call + "]}}\n" +
		`{"type":"message","message":{"role":"toolResult","nestedCalls":{"calls":[{` + call + "]}}}\n")}
	new(Decoder).Decode(&b)
	if len(b.Entries) != 2 {
		t.Fatalf("%s: %v", args, b.Problems)
	}
	return b.Entries[0].Blocks[0], b.Entries[1].Nested.Calls[0]
}

func TestCallsHaveActionsAndInputs(t *testing.T) {
	type (
		paths   = []string
		changes = []record.Change
		input   = record.Input
	)
	replaced := input{Paths: paths{"a.go"}, Changes: changes{{Old: "x", New: "y"}}, Whole: true}
	for _, c := range []struct {
		tool, args string
		action     record.Action
		want       input
	}{
		{"read", `{"path":"@a.go","offset":5,"limit":20}`, record.Read, input{Paths: paths{"a.go"}}},
		{"read", `{"path":"a.go:raw:5-24"}`, record.Read, input{Paths: paths{"a.go"}}},
		{"read", `{"path":"C:\\a.go:5+20"}`, record.Read, input{Paths: paths{`C:\a.go`}}},
		{"read", `{"path":".env:1-2,8-9"}`, record.Read, input{Paths: paths{".env"}}},
		{"read", `{"path":"https://example.com/a"}`, record.Read, input{}},
		{"grep", `{"pattern":"KEY","path":".env"}`, record.Search, input{Paths: paths{".env"}}},
		{"ls", `{}`, record.List, input{}},
		{"write", `{"file_path":"a.go","content":"x\n"}`, record.Write, input{Paths: paths{"a.go"}, Content: "x\n", Whole: true}},
		{"write", `{"path":"xd://mcp__docs_search","content":"{}"}`, record.OtherAction, input{}},
		{"bash", `{"command":"make\nls","timeout":5}`, record.Shell, input{Command: "make\nls", Whole: true}},
		{"exec", `{"command":"make","workdir":"web"}`, record.Shell, input{Command: "make"}},
		{"exec_command", `{"cmd":"make"}`, record.Shell, input{Command: "make", Whole: true}},
		{"subagent", `{"agent":"scout","task":"look"}`, record.Delegate, input{}},
		{"read_mcp_resource", `{"server":"docs","uri":"x://y"}`, record.OtherAction, input{Server: "docs"}},
		{"deploy", `{"command":"up"}`, record.OtherAction, input{}},

		{"edit", `{"path":"a.go","oldText":"x","newText":"y"}`, record.Edit, replaced},
		{"edit", `{"path":"a.go","edits":[{"oldText":"x","newText":"y"},{"oldText":"z","newText":"z"}]}`, record.Edit, replaced},
		{"edit", `{"path":"a.go","edits":{"oldText":"x","newText":"y"}}`, record.Edit, replaced},
		{"edit", `{"path":"a.go","edits":"[{\"oldText\":\"x\",\"newText\":\"y\"}]"}`, record.Edit, replaced},
		{"edit", `{"path":"a.go","edits":"{\"oldText\":\"x\",\"newText\":\"y\"}"}`, record.Edit, replaced},
		{"edit", `{"i":"Rename","path":"a.go","old_string":"x","new_string":"y","replace_all":false}`, record.Edit, replaced},
		{"edit", `{"oldText":"p","newText":"","edits":[{"old_text":"x","new_text":"y","all":true}]}`, record.Edit,
			input{Changes: changes{{Old: "x", New: "y", All: true}, {Old: "p"}}, Whole: true}},
		{"edit", `{"path":"a.go","edits":[{"op":"update","rename":"b.go","diff":"@@\n-x\n+y"}]}`, record.Edit,
			input{Paths: paths{"a.go", "b.go"}, Changes: changes{{Patch: "*** rename: b.go\n"}, {Patch: "@@\n-x\n+y"}}, Whole: true}},
		{"edit", `{"path":"a.go","edits":[{"oldText":"x","newText":"y","near":3}]}`, record.Edit, input{Paths: replaced.Paths, Changes: replaced.Changes}},
		{"edit", `{"path":"a.go","edits":"[{\"oldText\":\"x\",\"newText\":\"y"}`, record.Edit, input{Paths: paths{"a.go"}}},
		{"edit", `{"path":"a.go","oldText":"x","newText":"y","edits":7}`, record.Edit, input{Paths: replaced.Paths, Changes: replaced.Changes}},
		{"edit", `[1]`, record.Edit, input{}},
	} {
		direct, nested := decodeCall(t, c.tool, c.args)
		if direct.Action != c.action || nested.Action != c.action {
			t.Errorf("%s %s: actions %d and %d, want %d", c.tool, c.args, direct.Action, nested.Action, c.action)
		}
		for _, got := range []input{direct.Args.Input(), nested.Args.Input()} {
			if got.Path, got.Others = "", nil; !reflect.DeepEqual(got, c.want) {
				t.Errorf("%s %s:\n got %+v\nwant %+v", c.tool, c.args, got, c.want)
			}
		}
	}
}

func TestAPatchNamesItsFiles(t *testing.T) {
	for patch, want := range map[string][]string{
		"*** Begin Patch\n*** Add File: a b.md\n+[c#0a1b]\n*** Update File: d\r\n*** Move to: e\n*** Delete File: f\n*** End Patch": {"a b.md", "d", "e", "f"},
		"*** Begin Patch\n[src/a.js#0a1b]\nPUT 3.=3:\n+[b#0a1b]\nMV \"c d\"\n[src/a.js#0A1B]\nREM\n*** End Patch\n":                 {"src/a.js", "c d"},
		"¶app/[id].ts#1F2E\nreplace 1..1:\n+x":                                                   {"app/[id].ts"},
		"*** Edit File: a.toml all\n*** Find\n[b#0a1b]\n*** Replace\nMV c":                       {"a.toml"},
		"--- /dev/null\n+++ b/a.go\n@@ -0,0 +1 @@\n+x\n--- a/c\t2026\n+++ b/c\n@@\n--- d\n+++ e": {"a.go", "c"},
		"no heading": nil,
	} {
		call, _ := decodeCall(t, "apply_patch", `{"input":`+strconv.Quote(patch)+`}`)
		in := call.Args.Input()
		if !reflect.DeepEqual(in.Paths, want) || !in.Whole || !reflect.DeepEqual(in.Changes, []record.Change{{Patch: patch}}) {
			t.Errorf("%q: got %+v, want the paths %q", patch, in, want)
		}
	}
}

func TestInputKeepsArgumentsToShow(t *testing.T) {
	call, _ := decodeCall(t, "review", `{"depth":2,"path":"@a.go","token":"hunter2"}`)
	in := call.Args.InputOf(`{"depth":2,"path":"@a.go","token":"***"}`)
	if want := []record.Argument{{Name: "depth", JSON: "2"}, {Name: "token", JSON: `"***"`}}; in.Path != "@a.go" || !reflect.DeepEqual(in.Others, want) {
		t.Errorf("got %+v", in)
	}
}
