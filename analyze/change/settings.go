package change

import (
	"math"
	"slices"

	"piscope/analyze"
	"piscope/analyze/calls"
	"piscope/analyze/work"
	"piscope/internal/record"
)

// traces are the marks that settings leave in a period. Pi records few of the settings themselves.
type traces struct {
	thinking             analyze.Tally
	leveled              int64 // requests that record a thinking level
	written, writtenLong int64
	refreshes            int64
	compactedAt          []int64
	longestResult        int64
	// mcpTools has a row for each session that declared any tool.
	mcpTools analyze.Table[*record.Session, []string]
}

// add notes a counted entry. context is the size of the request before it.
func (t *traces) add(e *work.Step, context int64) {
	if e.Kind == record.Compaction && context > 0 {
		t.compactedAt = append(t.compactedAt, context)
	}
	if e.Role == record.ToolResult {
		var size int64
		for i := range e.Blocks {
			if b := &e.Blocks[i]; b.Kind == record.TextBlock {
				size += int64(b.Text.Units)
			}
		}
		t.longestResult = max(t.longestResult, size)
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
func (t *traces) servers(names *calls.MCPNames) (sessions analyze.Tally) {
	for _, tools := range t.mcpTools.All {
		var servers []string
		for _, tool := range *tools {
			if server := names.Resolve(tool).Server; server != "" && !slices.Contains(servers, server) {
				servers = append(servers, server)
				sessions.Add(server)
			}
		}
	}
	return sessions
}

func (t *traces) request(e *work.Step, u *record.Usage) {
	t.written += u.CacheWrite
	t.writtenLong += min(u.CacheWrite1h, u.CacheWrite)
	if level := e.Setting.Thinking; level != "" {
		t.thinking.Add(level)
		t.leveled++
	}
}

func (t *traces) medianCompaction() float64 {
	if len(t.compactedAt) == 0 {
		return 0
	}
	slices.Sort(t.compactedAt)
	n := len(t.compactedAt)
	return float64(t.compactedAt[(n-1)/2]+t.compactedAt[n/2]) / 2
}

// changedSettings lists the traces that differ by more than a drift.
func changedSettings(before, after *period, names *calls.MCPNames) (changed []Setting) {
	if before.requests == 0 || after.requests == 0 {
		return nil
	}
	note := func(name SettingName, of string, differs func(x, y float64) bool, trace func(*period) float64) {
		if x, y := trace(before), trace(after); differs(x, y) { // never with NaN
			changed = append(changed, Setting{name, of, *measure(x), *measure(y)})
		}
	}
	byPoints := func(x, y float64) bool { return math.Abs(x-y) >= 0.2 }
	byRatio := func(ratio float64) func(x, y float64) bool {
		return func(x, y float64) bool { return max(x, y) > ratio*min(x, y) }
	}
	for _, model := range union(before.models.Keys, after.models.Keys) {
		note(Model, model, byPoints, func(p *period) float64 {
			return float64(analyze.OrZero(p.models.Index[model]).Calls) / float64(p.requests)
		})
	}
	for _, level := range union(before.traces.thinking.Keys, after.traces.thinking.Keys) {
		note(Thinking, level, byPoints, func(p *period) float64 { return per(float64(p.traces.thinking.Of(level)), float64(p.traces.leveled)) })
	}
	note(LongCache, "", byPoints, func(p *period) float64 { return per(float64(p.traces.writtenLong), float64(p.traces.written)) })
	note(Warming, "", byRatio(2), func(p *period) float64 { return per(float64(p.traces.refreshes), float64(p.prompts)) })
	note(CompactAt, "", byRatio(1.25), func(p *period) float64 { return p.traces.medianCompaction() })
	note(ResultSize, "", byRatio(2), func(p *period) float64 {
		if p.traces.longestResult == 0 {
			return math.NaN()
		}
		return float64(p.traces.longestResult)
	})
	if len(before.traces.mcpTools.Keys) > 0 && len(after.traces.mcpTools.Keys) > 0 {
		was, is := before.traces.servers(names), after.traces.servers(names)
		for _, server := range union(was.Keys, is.Keys) {
			if x, y := was.Of(server), is.Of(server); x == 0 || y == 0 {
				changed = append(changed, Setting{Server, server, float64(x), float64(y)})
			}
		}
	}
	return changed
}

func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}
