package cli

import (
	"math"
	"testing"

	"piscope/analyze/spend"
	"piscope/analyze/why"
)

func TestWhyAddsUpToUsage(t *testing.T) {
	for _, args := range [][]string{{}, {"--since", "2026-06-17"}, {"--model", "opus"}, {"fixtures/traces"}, {"fixtures/odd"}} {
		attributed := runJSON[why.Result](t, demoShell(t), append([]string{"why"}, args...)...)
		usage := runJSON[spend.UsageResult](t, demoShell(t), append([]string{"usage"}, args...)...)
		var cost, tokens float64
		for _, s := range attributed.Sources {
			cost, tokens = cost+float64(s.Cost), tokens+float64(s.Tokens)
		}
		if usage.Cost == 0 || math.Abs(cost-float64(usage.Cost)) > 1e-7 || math.Abs(tokens-float64(usage.Tokens.Total)) > float64(len(attributed.Sources)) {
			t.Errorf("%v: the sources have %.7f and %.0f tokens; usage has %+v", args, cost, tokens, usage.Spend)
		}
	}
}
