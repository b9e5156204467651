package settings

import (
	"slices"
	"testing"

	"piscope/internal/record"
)

func TestServersInForce(t *testing.T) {
	const (
		trusted = `{"defaultProjectTrust":"always"}`
		adapter = `{"packages":[{"source":"npm:pi-mcp-adapter@2"}]}`
		own     = ".pi/mcp.json"
	)
	for _, c := range []struct {
		name, settings, global, project string
		want                            record.ServerEntry
	}{
		{"untrusted", "{}", `"url":"u"`, `"enabled":false`, record.ServerEntry{}},
		{"off in the project", trusted, `"url":"u"`, `"enabled":false`, record.ServerEntry{File: own, Off: true}},
		{"on again in the project", trusted, `"url":"u","enabled":false`, `"enabled":true`, record.ServerEntry{File: own}},
		{"defined anew", trusted, `"url":"u","enabled":false`, `"url":"v"`, record.ServerEntry{File: own}},
		{"only its exposure changed", trusted, `"url":"u","enabled":false`, `"exposure":"direct"`, record.ServerEntry{Off: true}},
		{"the adapter ignores enabled", adapter, `"url":"u","enabled":false`, "", record.ServerEntry{}},
		{"the adapter merges", adapter, `"url":"u","disabled":true`, `"url":"v"`, record.ServerEntry{Off: true}},
		{"the adapter needs no trust", adapter, `"url":"u"`, `"disabled":true`, record.ServerEntry{File: own, Off: true}},
	} {
		s := configured(t, map[string]string{
			"agent/settings.json": c.settings,
			"agent/mcp.json":      `{"mcpServers":{"a-b":{` + c.global + `}}}`,
			own:                   `{"mcpServers":{"a-b":{` + c.project + `}}}`,
		})
		c.want.Name = "a-b"
		if got := s.Config(s.Home).Servers; !slices.Equal(got, []record.ServerEntry{c.want}) {
			t.Errorf("%s: got %+v, want %+v", c.name, got, c.want)
		}
	}
}

func TestAProjectsSettingsCountOnlyIfTrusted(t *testing.T) {
	for trust, want := range map[string]string{"true": "false", "false": ""} {
		s := configured(t, map[string]string{"agent/trust.json": `{"HOME":` + trust + `}`, ".pi/settings.json": `{"compaction":{"enabled":false}}`})
		if got := s.Config(s.Home).Settings["compaction.enabled"]; got != want {
			t.Errorf("trusted %s: got %q, want %q", trust, got, want)
		}
	}
}

func TestAWindowHeldAtItsListedSizeIsNotChosen(t *testing.T) {
	for window, want := range map[string]bool{"200000": false, "90000": true} {
		s := configured(t, map[string]string{"agent/models.json": `{"providers":{"anthropic":{"modelOverrides":{"claude-haiku-4-5":{"contextWindow":` + window + `}}}}}`})
		if m := s.Model("anthropic/claude-haiku-4-5"); m.WindowChosen() != want || m.ListedWindow != 200_000 {
			t.Errorf("%s: %+v", window, m)
		}
	}
}
