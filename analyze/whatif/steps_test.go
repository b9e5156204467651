package whatif_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"piscope/analyze"
	"piscope/analyze/whatif"
	"piscope/internal/analyzetest"
	"piscope/internal/record"
	"piscope/internal/redact"
	st "piscope/internal/sessiontest"
)

func TestStepsFollowTheSettingsInForce(t *testing.T) {
	const reserve = "compaction.modelOverrides.anthropic/claude-sonnet-4-6.reserveTokens"
	const pin = `models.json{"providers":{"anthropic":{"modelOverrides":{"claude-sonnet-4-6":{"contextWindow":1000000}}}}}`
	without := whatif.Change{Without: []string{"a_b"}}
	servers := func(adapter bool, entry record.ServerEntry) record.Config {
		entry.Name = "a-b"
		return record.Config{Adapter: adapter, Servers: []record.ServerEntry{entry}}
	}
	for _, c := range []struct {
		name        string
		change      whatif.Change
		global      map[string]string
		project     record.Config
		steps, note string
	}{
		{name: "a reserve that is set lacks only its window", change: whatif.Change{CompactAt: 60_000}, global: map[string]string{reserve: "940000"}, steps: pin},
		{
			name: "a project turns compaction off", change: whatif.Change{CompactAt: 60_000}, global: map[string]string{reserve: "940000"}, steps: pin,
			project: record.Config{SettingsFile: "p.json", Settings: map[string]string{"compaction.enabled": "false"}},
			note:    "p.json overrides this in its project: remove its compaction.enabled.",
		},
		{name: "too low", change: whatif.Change{CompactAt: 25_000}, global: map[string]string{reserve: "975000"}, steps: pin, note: "over and over"},
		{name: "warming is set", change: whatif.Change{Warming: record.WarmIdle}, note: "have this already"},
		{name: "a project's server", change: without, project: servers(false, record.ServerEntry{File: "p/"}), steps: `p/mcp.json{"mcpServers":{"a-b":{"enabled":false}}}`},
		{name: "the adapter's", change: without, project: servers(true, record.ServerEntry{}), steps: `mcp.json{"mcpServers":{"a-b":{"disabled":true}}}`},
		{name: "a server that is off", change: without, project: servers(false, record.ServerEntry{Off: true}), note: "have this already"},
		{name: "is no plan", project: servers(false, record.ServerEntry{Off: true})},
	} {
		h := whatif.NewHistory(whatif.Options{
			Models: analyze.Models{Lookup: analyzetest.Model}, Policy: analyzetest.Policy, Zone: time.UTC, Redactor: redact.New(),
			Config: func(workspace string) record.Config {
				if workspace == "" {
					return record.Config{Settings: c.global}
				}
				return c.project
			},
		})
		session := start("s", st.Sonnet, "mcp__a_b__x").ask(slices.Repeat([]int{10}, 20)...).Session
		r := h.Result(analyzetest.History(t, session).Scan(h), c.change)
		var steps strings.Builder
		for _, step := range r.Steps {
			steps.WriteString(step.File + step.Where + strings.Join(strings.Fields(step.Text), ""))
		}
		if steps.String() != c.steps || !strings.Contains(strings.Join(r.Notes, "\n"), c.note) || len(r.Plans) > 0 {
			t.Errorf("%s: steps %s, notes %q, %d plans", c.name, &steps, r.Notes, len(r.Plans))
		}
	}
}
