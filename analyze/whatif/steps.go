package whatif

import (
	"encoding/json"
	"fmt"
	"strings"

	"piscope/internal/record"
)

// A Step is text that puts part of a change into effect. piscope never applies it.
type Step struct {
	// Where is "shell", or a file of Pi's agent directory. JSON is to be merged into
	// what the file has.
	Where string `json:"where"`
	Text  string `json:"text"`
}

// The places that a Step goes.
const (
	InShell     = "shell"
	InSettings  = "settings.json"
	InMCP       = "mcp.json"
	InExtension = "extensions/cap-results.ts"
)

// capExtension cuts results, since Pi has no setting for it. It keeps both ends, where
// exit codes and hints are, and leaves alone what goes to a script and not to the model.
const capExtension = `export default (pi) => pi.on("tool_result", (event) => {
  const half = %d, isText = (part) => part.type === "text";
  const text = event.content.filter(isText).map((p) => p.text).join("\n");
  if (event.parentToolCallId || text.length <= 2 * half) return;
  const cut = text.slice(0, half) + "\n[middle cut]\n" + text.slice(-half);
  const rest = event.content.filter((part) => !isText(part));
  return { content: [{ type: "text", text: cut }, ...rest] };
});`

type settingsText struct {
	Provider   string         `json:"defaultProvider,omitzero"`
	Model      string         `json:"defaultModel,omitzero"`
	Warming    record.Warming `json:"cacheWarming,omitzero"`
	Compaction compactionText `json:"compaction,omitzero"`
}

type compactionText struct {
	Enabled    bool                   `json:"enabled,omitzero"`
	KeepRecent int64                  `json:"keepRecentTokens,omitzero"`
	Overrides  map[string]reserveText `json:"modelOverrides,omitzero"`
}

type reserveText struct {
	Reserve int64 `json:"reserveTokens"`
}

type serverText struct {
	Enabled *bool `json:"enabled,omitzero"`
	// Disabled is for a server that an extension connects to, which ignores Enabled.
	Disabled bool `json:"disabled,omitzero"`
}

func (h *History) steps(c Change) []Step {
	var steps []Step
	settings := settingsText{Warming: c.Warming, Compaction: h.compactionText(c)}
	settings.Provider, settings.Model, _ = strings.Cut(c.Model, "/")
	if text := indented(settings); text != "{}" {
		steps = append(steps, Step{InSettings, text})
	}
	if len(c.Without) > 0 {
		servers := make(map[string]serverText)
		for _, name := range c.Without {
			servers[name] = serverText{Enabled: new(false)}
			if h.Names.Proxied(name) {
				servers[name] = serverText{Disabled: true}
			}
		}
		steps = append(steps, Step{InMCP, indented(map[string]map[string]serverText{"mcpServers": servers})})
	}
	switch c.Cache {
	case LongCache:
		steps = append(steps, Step{InShell, "export PI_CACHE_RETENTION=long"})
	case ShortCache:
		steps = append(steps, Step{InShell, "unset PI_CACHE_RETENTION"})
	}
	if c.CapResults > 0 {
		steps = append(steps, Step{InExtension, fmt.Sprintf(capExtension, 2*c.CapResults)})
	}
	return steps
}

// compactionText gives each model its own reserve. One for all would be larger than
// a small model's window, which would then be compacted at every check.
func (h *History) compactionText(c Change) compactionText {
	text := compactionText{KeepRecent: c.KeepRecent}
	for _, m := range h.modelsUnder(c) {
		if at := c.Threshold(m.key); at > 0 && m.Window > at {
			if text.Overrides == nil {
				text.Overrides = make(map[string]reserveText)
			}
			text.Overrides[m.key] = reserveText{m.Window - at}
			text.Enabled = text.Enabled || !h.options.Policy(m.key, "").AutoCompact
		}
	}
	return text
}

func (h *History) modelsUnder(c Change) []*model {
	if c.Model != "" {
		return []*model{h.model(c.Model)}
	}
	return h.usedModels()
}

func indented(v any) string {
	text, _ := json.MarshalIndent(v, "", "  ") // of strings, numbers and maps with string keys
	return string(text)
}
