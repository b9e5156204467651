package turns_test

import (
	"testing"

	"piscope/analyze/turns"
	"piscope/internal/analyzetest"
)

func TestASkillIsWhatWasTyped(t *testing.T) {
	const omp = `"customType":"skill-prompt","content":"Steps.\n\nUser: to prod","details":{"name":"ship","args":"to prod"},"attribution":`
	for entry, want := range map[string]string{
		`"type":"message","message":{"role":"user","content":"<skill name=\"ship\" location=\"/s\">\nSteps.\n</skill>\n\nto prod"}`: "/skill:ship to prod",
		`"type":"message","message":{"role":"user","content":"<skill name=\"ship\" location=\"/s\">\nSteps.\n</skill>"}`:            "/skill:ship",
		`"type":"custom_message",` + omp + `"user"`:                      "/skill:ship to prod",
		`"type":"message","message":{"role":"custom",` + omp + `"user"}`: "/skill:ship to prod",
		`"type":"custom_message",` + omp + `"agent"`:                     "",
	} {
		r := turns.NewReader(turns.Options{Folds: &turns.Folds{}})
		analyzetest.Text(t, `{"type":"session","version":3,"id":"s","cwd":"/a"}`+"\n"+`{"id":"1","parentId":null,`+entry+"}\n").Scan(r)
		got := ""
		for _, turn := range r.Result(turns.Choice{}).Turns {
			got += turn.Prompt
		}
		if got != want {
			t.Errorf("%s: the prompt is %q, want %q", entry, got, want)
		}
	}
}
