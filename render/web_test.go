package render

import (
	"strings"
	"testing"
	"time"
)

func TestWebTable(t *testing.T) {
	table := &Table{Tail: true, Columns: []Column{
		{Name: "Name", Fit: CutEnd, Max: 4}, {Key: "id", Only: CSVOnly}, {Name: "Cost"}, {Name: "Blank"}, {Name: "Rare", Drop: 9}, {Name: "At", Fit: CutStart},
	}}
	table.Add(Text("first quince").To(Part("tool", "x")), Text("a"), Cost(1.5).Estimate(), Blank(), Count(0), Place("f", 3))
	table.Add(Text("sk-ant-api03-"+strings.Repeat("aB3", 30)), Text("b"), Unknown(), Blank(), Count(0), Place("f", 4))
	got, err := PageJSON(Web(time.UTC, table, Note{}), nil, func(s string) string { return strings.ReplaceAll(s, "quince", "pear") })
	const want = `[{"kind":"table","columns":[{"name":"Name","wide":true},{"name":"Cost","number":true},{"name":"At"}],"rows":[` +
		`{"cells":[{"text":"[REDACTED]"},{"text":"?","tone":1},{"kind":"place","file":"f","line":4}]},` +
		`{"cells":[{"text":"first pear","part":["tool","x"]},{"text":"~$1.50","value":1.5},{"kind":"place","file":"f","line":3}]}]}]` + "\n"
	if err != nil || string(got) != want {
		t.Errorf("got %s, error %v; want %s", got, err, want)
	}
}
