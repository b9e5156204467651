package report

import (
	"strings"
	"testing"

	"piscope/analyze"
	"piscope/analyze/spend"
	"piscope/render"
)

func TestUsageLabelsItsEstimate(t *testing.T) {
	spent := analyze.Spend{Tokens: analyze.Tokens{Input: 3000, Total: 3000}, Cost: 2, Unpriced: 1000}
	show := func(e analyze.Estimate, format render.Format) string {
		var b strings.Builder
		v := Usage(spend.UsageResult{
			By: []spend.Dimension{spend.Model}, RowCount: 1,
			Total: analyze.Total{Spend: spent, Estimate: e, Ledger: analyze.Ledger{Recorded: spent}},
			Rows:  []spend.UsageRow{{KeyedSpend: analyze.KeyedSpend{Requests: 2, Spend: spent, Estimate: e}, Keys: []string{"a/b"}}},
		})
		if err := render.WriteView(&b, v, "", render.Options{Format: format}); err != nil {
			t.Fatal(err)
		}
		return strings.Join(strings.Fields(b.String()), " ")
	}
	estimate := analyze.Estimate{Cost: 1.5, Tokens: 800}
	screen := show(estimate, render.FormatTable)
	for _, want := range []string{"Cost Estimate", "a/b 3k 0 0 0 3k $2.00 ~$1.50", "Unpriced 1k of 3k tokens", "Estimate ~$1.50 at list prices for 800 of those tokens"} {
		if !strings.Contains(screen, want) {
			t.Errorf("no %q in %s", want, screen)
		}
	}
	if csv := show(estimate, render.FormatCSV); !strings.HasSuffix(csv, ",cost,unpricedTokens,estimatedCost a/b,2,3000,0,0,0,3000,2,1000,1.5") {
		t.Errorf("CSV: %s", csv)
	}
	if screen := show(analyze.Estimate{}, render.FormatTable); strings.Contains(screen, "Estimate") {
		t.Errorf("without an estimate: %s", screen)
	}
}
