package change

import (
	"math"
	"slices"

	"piscope/analyze"
	"piscope/analyze/calls"
	"piscope/analyze/work"
	"piscope/internal/record"
)

// signs are the effects by which a period's settings can be told. Pi records few of the settings themselves.
type signs struct {
	thinking             analyze.Tally
	withLevel            int64 // replies that record a thinking level
	written, writtenLong int64
	refreshes            int64
	warmedIdle           bool                            // a refresh came after the agent had stopped
	contexts             analyze.Table[string, contexts] // by model
	longestResults       [3]int64                        // characters, longest first
	// mcpTools has a row for each session that declared any tool.
	mcpTools analyze.Table[*record.Session, []string]
}

// add notes a counted entry. context is the size of the request before it, and
// running says that the agent had not stopped.
func (t *signs) add(e *work.Step, context int64, running bool) {
	if e.Kind == record.Compaction && context > 0 {
		c := t.contexts.At(e.Setting.Model)
		c.compacted, c.midRun = append(c.compacted, context), c.midRun || running
	}
	if e.Role == record.ToolResult {
		var size int64
		for i := range e.Blocks {
			if b := &e.Blocks[i]; b.Kind == record.TextBlock {
				size += int64(b.Text.Units)
			}
		}
		for i, longer := range t.longestResults {
			t.longestResults[i], size = max(longer, size), min(longer, size)
		}
	}
	if e.Prompt == nil {
		return
	}
	for i := range e.Prompt.ToolsAdded {
		if tool, names := &e.Prompt.ToolsAdded[i], t.mcpTools.At(e.Session); tool.IsMCP() {
			*names = append(*names, tool.Name)
		}
	}
}

// servers counts the sessions that declared each server's tools.
func (t *signs) servers(names *calls.MCPNames) (sessions analyze.Tally) {
	for _, tools := range t.mcpTools.All {
		var servers []string
		for _, tool := range *tools {
			if server := names.LikelyServer(tool); server != "" && !slices.Contains(servers, server) {
				servers = append(servers, server)
				sessions.Add(server)
			}
		}
	}
	return sessions
}

func (t *signs) addReply(e *work.Step, u *record.Usage) {
	c := t.contexts.At(e.Setting.Model)
	c.sent = append(c.sent, u.Prompt())
	t.written += u.CacheWrite
	t.writtenLong += min(u.CacheWrite1h, u.CacheWrite)
	if level := e.Setting.Thinking; level != "" {
		t.thinking.Add(level)
		t.withLevel++
	}
}

func (t *signs) medianCompaction() float64 {
	var sizes []int64
	for _, c := range t.contexts.All {
		sizes = append(sizes, c.compacted...)
	}
	return median(sizes)
}

func (t *signs) showsThreshold() bool {
	for _, c := range t.contexts.All {
		if c.automatic() {
			return true
		}
	}
	return false
}

// median sorts the sizes, and is 0 with none.
func median(sizes []int64) float64 {
	n := len(sizes)
	if n == 0 {
		return 0
	}
	slices.Sort(sizes)
	return float64(sizes[(n-1)/2]+sizes[n/2]) / 2
}

// thresholdDrift is the ratio by which contexts may differ under one threshold of compaction.
const thresholdDrift = 1.25

func byRatio(ratio float64) func(x, y float64) bool {
	return func(x, y float64) bool { return max(x, y) > ratio*min(x, y) }
}

// changedSettings lists the signs that differ by more than a drift.
func changedSettings(before, after *period, names *calls.MCPNames) (changed []Setting) {
	if before.replies == 0 || after.replies == 0 {
		return nil
	}
	note := func(name SettingName, of string, differs func(x, y float64) bool, sign func(*period) float64) {
		if x, y := sign(before), sign(after); differs(x, y) { // never with NaN
			changed = append(changed, Setting{Name: name, Of: of, Before: *measure(x), After: *measure(y)})
		}
	}
	byPoints := func(x, y float64) bool { return math.Abs(x-y) >= 0.2 }
	for _, model := range union(before.models.Keys, after.models.Keys) {
		note(Model, model, byPoints, func(p *period) float64 {
			return float64(analyze.OrZero(p.models.Index[model]).Requests) / float64(p.replies)
		})
	}
	for _, level := range union(before.signs.thinking.Keys, after.signs.thinking.Keys) {
		note(Thinking, level, byPoints, func(p *period) float64 { return per(float64(p.signs.thinking.Of(level)), float64(p.signs.withLevel)) })
	}
	note(LongCache, "", byPoints, func(p *period) float64 { return per(float64(p.signs.writtenLong), float64(p.signs.written)) })
	note(Warming, "", byRatio(2), func(p *period) float64 { return per(float64(p.signs.refreshes), float64(p.prompts)) })
	if before.signs.showsThreshold() || after.signs.showsThreshold() {
		note(CompactAt, "", byRatio(thresholdDrift), func(p *period) float64 { return p.signs.medianCompaction() })
	}
	note(ResultSize, "", byRatio(2), func(p *period) float64 {
		if p.signs.longestResults[0] == 0 {
			return math.NaN()
		}
		return float64(p.signs.longestResults[0])
	})
	if len(before.signs.mcpTools.Keys) > 0 && len(after.signs.mcpTools.Keys) > 0 {
		was, is := before.signs.servers(names), after.signs.servers(names)
		for _, server := range union(was.Keys, is.Keys) {
			if x, y := was.Of(server), is.Of(server); x == 0 || y == 0 {
				changed = append(changed, Setting{Name: Server, Of: server, Before: float64(x), After: float64(y)})
			}
		}
	}
	return changed
}

func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}
