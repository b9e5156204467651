package decode

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"piscope/internal/record"
)

// summary reads one of the objects that describe the process or its session.
func (x exportLine) summary(kind string, v gjson.Result) {
	if !available(v) {
		return
	}
	switch kind {
	case "metrics":
		x.say(record.Summary{
			Observed: record.Observed{Trace: traceState(v), Provider: providerCounts(v)},
			Calls:    callCount(v.Get("tools.completed"), v.Get("tools.errors")),
		})
	case "session":
		x.sessionSummary(v)
	case "mcp":
		x.say(record.Summary{Observed: record.Observed{MCP: mcpInventory(v)}, MCPCalls: callCount(v.Get("calls.calls"), v.Get("calls.errors"))})
	case "resources":
		x.observe(record.Observed{Resources: loadedInventory(v)})
	case "context":
		x.observe(record.Observed{Context: contextSummary(v)})
	}
}

func available(v gjson.Result) bool { return v.IsObject() && !v.Get("unavailable").Exists() }

// say gives the line an entry for its part of the summary.
func (x exportLine) say(part record.Summary) {
	x.add(record.Entry{})
	x.b.Entries[len(x.b.Entries)-1].Summary = &part
}

func (x exportLine) observe(o record.Observed) { x.say(record.Summary{Observed: o}) }

func callCount(calls, failures gjson.Result) *record.CallCount {
	if n, failed := smallCount(calls), smallCount(failures); n != nil && failed != nil {
		return &record.CallCount{Calls: int64(*n), Failed: int64(min(*failed, *n))}
	}
	return nil
}

func withRole(roles []record.RoleCount, role record.Role, count gjson.Result) []record.RoleCount {
	if n := smallCount(count); n != nil && role != "" {
		return append(roles, record.RoleCount{Role: role, Count: *n})
	}
	return roles
}

func (x exportLine) sessionSummary(v gjson.Result) {
	part := record.Summary{Messages: smallCount(v.Get("messages.total")), FailedResults: smallCount(v.Get("toolResults.errors"))}
	for role, n := range v.Get("messages.byRole").ForEach {
		part.Roles = withRole(part.Roles, record.Role(role.Str), n)
	}
	before := len(x.b.Entries)
	x.spend(record.ReplyTotal, fields(v.Get("assistantUsage")))
	x.spend(record.CacheWarm, fields(v.Get("cacheWarmUsage.usage")))
	if len(x.b.Entries) == before {
		x.say(part)
	} else { // the pipeline holds spend back, and an entry apart from it would be exported as a second line
		x.b.Entries[before].Summary = &part
	}
}

func (x exportLine) spend(subtype string, f map[string]gjson.Result) {
	d := x.d
	d.badUsage = false
	at := func(key string) *Decoder {
		d.reset([]byte(cmp.Or(f[key].Raw, "null")))
		return d
	}
	u := record.Usage{
		Input: at("input").tokens(), Output: at("output").tokens(),
		CacheRead: at("cacheRead").tokens(), CacheWrite: at("cacheWrite").tokens(),
		Cost: record.Cost{Total: at("cost").dollars()},
	}
	if d.badUsage {
		x.b.warn(x.line, record.BadUsage, "left out a usage figure that is not a number, or is out of range")
	}
	if !u.Empty() || len(f) > 0 && subtype != record.CacheWarm {
		x.add(record.Entry{Kind: record.UsageEntry, Subtype: subtype, Usage: u, HasUsage: true, BilledModel: record.UnknownModel})
	}
}

func optionalBool(v gjson.Result) *bool {
	if !v.IsBool() {
		return nil
	}
	return new(v.Bool())
}

func traceState(v gjson.Result) *record.TraceState {
	return &record.TraceState{
		Enabled: optionalBool(v.Get("traceEnabled")), InternalErrors: wholeCount(v.Get("internalErrors")),
		Recorded: wholeCount(v.Get("events.recorded")), Dropped: wholeCount(v.Get("events.dropped")),
	}
}

func providerCounts(v gjson.Result) *record.ProviderCounts {
	p := &record.ProviderCounts{FailedCompactions: wholeCount(v.Get("compaction.failed"))}
	for key, count := range fields(v.Get("provider.responsesByStatus")) {
		if status, err := strconv.Atoi(key); err == nil && wholeCount(count) != nil {
			p.Statuses = record.AddStatus(p.Statuses, status, count.Int())
		}
	}
	return p
}

func mcpInventory(v gjson.Result) *record.MCPInventory {
	tools, calls := fields(v.Get("inventory")), fields(v.Get("calls"))
	m := &record.MCPInventory{
		Registered: wholeCount(tools["total"]), Hidden: wholeCount(tools["hiddenCount"]),
		UnknownExposure: wholeCount(tools["unknownExposureCount"]), Unresolved: listedNames(tools["malformedNames"]),
		Calls: wholeCount(calls["calls"]), Errors: wholeCount(calls["errors"]),
		MaxConcurrent: wholeCount(calls["maxConcurrent"]), Unpaired: wholeCount(calls["unpaired"]),
	}
	// A count that leaves out tools of unknown state is not the answer.
	if tools["declaredUnknownCount"].Num == 0 && tools["activeKnown"].Type != gjson.False {
		m.Declared = wholeCount(tools["declaredCount"])
	}
	if tools["callableUnknownCount"].Num == 0 {
		m.Callable = wholeCount(tools["callableCount"])
	}
	for _, l := range loadedRows(v.Get("registeredServers"), "name", "extensionPath") {
		m.Registrations = append(m.Registrations, record.Registration{Server: l.Name, Extension: l.Source})
	}
	return m
}

func loadedInventory(v gjson.Result) *record.Inventory {
	r := &record.Inventory{
		ToolCount: wholeCount(v.Get("tools.allCount")), ActiveCount: wholeCount(v.Get("tools.activeCount")),
		CommandCount: wholeCount(v.Get("commands.total")),
		Tools:        loadedRows(v.Get("tools.rows"), "name", "sourcePath"),
		Commands:     loadedRows(v.Get("commands.rows"), "name", "path"),
		Skills:       loadedRows(v.Get("skills.skills"), "name", "filePath"),
	}
	if v.Get("skills.available").Type != gjson.False {
		r.SkillCount = wholeCount(v.Get("skills.total"))
	}
	return r
}

func contextSummary(v gjson.Result) *record.ContextSummary {
	p := v.Get("projection")
	c := &record.ContextSummary{
		Thinking: optionalString(p.Get("thinkingLevel")), Messages: wholeCount(p.Get("messages")),
		MessageBytes:  wholeCount(p.Get("approximateBytes")),
		SelectedTools: listedNames(v.Get("promptOptions.selectedTools")),
		MemoryFiles:   loadedRows(v.Get("promptOptions.contextFiles"), "path", "path"),
	}
	if provider, id := p.Get("model.provider").Str, p.Get("model.modelId").Str; provider != "" && id != "" {
		c.Model = new(provider + "/" + id)
	}
	return c
}

// listedNames leaves out the marks, such as "<+3 more items>", that stand for cut values.
func listedNames(list gjson.Result) []string {
	return slices.DeleteFunc(stringList(list), func(s string) bool { return strings.HasPrefix(s, "<") })
}

// loadedRows reads the rows that the export did not replace with a mark.
func loadedRows(list gjson.Result, name, source string) []record.Loaded {
	var rows []record.Loaded
	for _, row := range list.Array() {
		if f := fields(row); f[name].Str != "" {
			rows = append(rows, record.Loaded{Name: f[name].Str, Source: f[source].Str, Active: optionalBool(f["active"])})
		}
	}
	return rows
}
