package browsertest

import (
	"testing"

	st "piscope/internal/sessiontest"
	"piscope/render"
)

func TestScriptWordsMoneyAsTheTerminalDoes(t *testing.T) {
	t.Parallel()
	p := openTab(t, saveReport(t, historyShell(t)))
	for _, x := range []float64{0, 0.00002, 0.00007, 0.0001, 0.03125, 0.99994, 0.99996, 1, 1.005, 1.23, 999.999, 1234.125, 1e9} {
		for _, x := range []float64{x, -x} {
			if got, want := evalIn[string](p, "fmt.cost("+string(st.JSON(x))+")"), render.FormatCost(x); got != want {
				t.Errorf("%v: the page says %s, and the terminal %s", x, got, want)
			}
		}
	}
}
