package spend_test

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"piscope/analyze"
	"piscope/analyze/spend"
	"piscope/internal/analyzetest"
)

func TestEstimateStaysApartFromCost(t *testing.T) {
	reply := func(id, key, usage string) string {
		provider, model, _ := strings.Cut(key, "/")
		return fmt.Sprintf(`{"type":"message","id":%q,"timestamp":"2026-07-01T09:00:00Z","message":{"role":"assistant","provider":%q,"model":%q,"usage":{%s}}}`+"\n",
			id, provider, model, usage)
	}
	const haiku, opus, gpt, local = "anthropic/claude-haiku-5-5", "anthropic/claude-opus-4-5", "github-copilot/gpt-5", "ollama/mine"
	longWrites := reply("d", opus, `"cacheWrite":30000,"cacheWrite1h":20000`)
	text := `{"type":"session","version":3,"id":"s","timestamp":"2026-07-01T09:00:00Z"}` + "\n" +
		reply("a", haiku, `"input":100000`) + // at the threshold: $0.10 a million
		reply("b", haiku, `"input":100000,"cacheRead":100000,"output":2000`) + // above it: $0.50, $0.05 and $2.50
		reply("c", opus, `"input":1000,"cost":{"total":2}`) +
		longWrites + longWrites + // $6.25, and twice $5 for an hour; the repeat adds nothing
		reply("e", gpt, `"output":10000`) + // OpenAI's $10
		reply("f", local, `"input":700`)
	want := map[string]analyze.Estimate{
		haiku:   {Cost: 0.01 + 0.05 + 0.005 + 0.005, Tokens: 302000},
		opus:    {Cost: 0.0625 + 0.2, Tokens: 30000},
		gpt:     {Cost: 0.1, Tokens: 10000},
		local:   {},
		"total": {Cost: 0.4325, Tokens: 342000},
	}
	check := func(key string, got analyze.Estimate) {
		t.Helper()
		if w := want[key]; got.Tokens != w.Tokens || math.Abs(float64(got.Cost-w.Cost)) > 1e-9 {
			t.Errorf("%s: estimate %+v, want %+v", key, got, w)
		}
	}

	usage, stats := spend.NewUsage(time.UTC, spend.Model), new(spend.Stats)
	total := analyzetest.Text(t, text).Scan(usage, stats)
	rows, models := usage.Result(total, 0).Rows, stats.Result(spend.SessionsResult{}).Models
	if total.Cost != 2 || total.Unpriced != 342700 || len(rows) != 4 || len(models) != 4 {
		t.Fatalf("total %+v, %d rows, %d models", total.Spend, len(rows), len(models))
	}
	check("total", total.Estimate)
	for i := range rows {
		check(rows[i].Key, rows[i].Estimate)
		check(models[i].Key, models[i].Estimate)
	}
}
