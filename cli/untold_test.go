package cli

import (
	"path/filepath"
	"testing"

	"github.com/tidwall/gjson"

	st "piscope/internal/sessiontest"
)

func TestAnExportWithNoEventsGivesItsCountOrNothing(t *testing.T) {
	const head = `{"tool":"pi-debug-tool","version":"0.1.0","exportedAt":"2026-07-09T13:39:00.000Z","observerOnly":true}` + "\n"
	sh, dir := historyShell(t), t.TempDir()
	bare := putFile(t, filepath.Join(dir, "bare.jsonl"), head)
	counted := putFile(t, filepath.Join(dir, "counted.jsonl"), head+
		`{"type":"metrics","metrics":{"tools":{"completed":9,"errors":4}}}`+"\n"+`{"type":"mcp","mcp":{"calls":{"calls":3,"errors":1}}}`+"\n")
	for _, tc := range [][4]string{
		{"tools", counted, "[total.calls,total.errors,tallied]", "[9,4,9]"},
		{"mcp", counted, "[calls,errors]", "[3,1]"},
		{"cache", counted, "[missCount]", "[null]"},
		{"tools", bare, "[total]", "[null]"},
		{"mcp", bare, "[calls]", "[null]"},
	} {
		if got := gjson.Get(sh.ok(t, tc[0], tc[1], "--json").Stdout, tc[2]).Raw; got != tc[3] {
			t.Errorf("%s %s: %s is %s, want %s", tc[0], filepath.Base(tc[1]), tc[2], got, tc[3])
		}
	}
}

func TestASchemaThatCodemodeWithholdsIsNotBilled(t *testing.T) {
	s := st.New("s", "/work", testNow)
	s.System(st.System{
		Sections: []st.Section{st.Tagged("codemode", "### `read`\nReads a file.")},
		Tools:    []st.Tool{{Name: "read", Description: "Reads a file."}, {Name: "codemode", Description: "Runs a script."}},
	})
	s.User("Go.")
	s.Reply(st.Reply{Text: "Done."})
	sh := historyShell(t, s)
	for _, tc := range [][3]string{
		{"why", `sources.#(kind=="toolSchema")#.name`, `["codemode"]`},
		{"context", `tools.#(sent==false)#.name`, `["read"]`},
		{"resources", `tools.#(sent==false)#.name`, `["read"]`},
	} {
		if got := gjson.Get(sh.ok(t, tc[0], "s", "--json").Stdout, tc[1]).Raw; got != tc[2] {
			t.Errorf("%s: got %s, want %s", tc[0], got, tc[2])
		}
	}
}
