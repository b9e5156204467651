package report

import (
	"testing"

	"piscope/analyze/spend"
	"piscope/render"
)

func TestOnlyAModelWithTwoProvidersKeepsItsProvider(t *testing.T) {
	names := map[string]string{"anthropic/claude-opus-4-5": "opus-4-5", "openai/gpt-5": "gpt-5 openai", "openai-codex/gpt-5": "gpt-5 openai-codex"}
	rows := make([]spend.UsageRow, 0, len(names))
	for model := range names {
		rows = append(rows, spend.UsageRow{Keys: []string{model}})
	}
	brief, fit := briefModels(rows, 0)
	for model, want := range names {
		if got := brief(model, render.Cell{}, render.Options{}); got != want || fit != render.Wrap {
			t.Errorf("%s is %q with fit %d, want %q wrapped", model, got, fit, want)
		}
	}
}
