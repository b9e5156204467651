package page

import (
	"encoding/json"
	"os/exec"
	"strings"
	"testing"

	"piscope/render"
)

func TestScriptWordsMoneyAsTheTerminalDoes(t *testing.T) {
	node, err := exec.LookPath("node")
	if err != nil {
		t.Skip("needs node to run the page's script")
	}
	script, err := assets.ReadFile("assets/cells.js")
	if err != nil {
		t.Fatal(err)
	}
	var amounts []float64
	for _, x := range []float64{0, 0.00002, 0.00007, 0.0001, 0.03125, 0.99994, 0.99996, 1, 1.005, 1.23, 999.999, 1234.125, 1e9} {
		amounts = append(amounts, x, -x)
	}
	list, err := json.Marshal(amounts)
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), node)
	cmd.Stdin = strings.NewReader(string(script) + "\nconsole.log(" + string(list) + ".map(fmt.cost).join(' '));")
	out, err := cmd.CombinedOutput()
	got := strings.Fields(string(out))
	if err != nil || len(got) != len(amounts) {
		t.Fatalf("node: %v\n%s", err, out)
	}
	for i, x := range amounts {
		if want := render.FormatCost(x); got[i] != want {
			t.Errorf("%v: the page says %s, and the terminal %s", x, got[i], want)
		}
	}
}
