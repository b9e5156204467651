package cli

import (
	"path/filepath"
	"strings"

	"piscope/analyze/calls"
	"piscope/analyze/spend"
	"piscope/analyze/why"
	"piscope/analyze/work"
	"piscope/export/rewrite"
	"piscope/internal/record"
	"piscope/report"
	"piscope/report/page"
)

// These bounds keep a page small enough to open at once and to attach.
const (
	pageRows     = 200 // of a table that has no bound of its own
	pageSessions = 3000
	pageString   = 4000 // characters of one string
)

// commonPage runs the analyses of both kinds of page, and the extra consumers,
// in one pass.
func (c *reportCmd) commonPage(in *input, attributed *why.Analysis, sessions *spend.Sessions, extra ...work.Consumer) (page.Data, error) {
	a := in.app
	stats, cache, tools, mcp := spend.NewStats(), a.newCache(), calls.NewTools(a.redactor, c.Detail), calls.NewMCP(false)
	mcp.Redactor = a.redactor
	failed := new(page.FailedCalls)
	attributed.KeepSourceItems(page.ItemsPerSource)
	total, err := in.total(append([]work.Consumer{attributed, sessions, stats, cache, calls.NewCollector(tools.Call, mcp.Call, failed.Call), mcp}, extra...)...)
	now := a.env.Now().In(a.zone)
	_, offset := now.Zone()
	data := page.Data{
		Scope: in.scope, Generated: now.UnixMilli(), Detail: c.Detail, Notes: in.notes(), Zone: a.zoneName(), Offset: offset / 60,
		Stats: stats.Result(sessions.Result(total, spend.ByActivity, 1)), Why: attributed.Result(total, report.Phrasing(nil)),
		Cache: cache.Result(total, pageRows), Tools: tools.Result(0, pageRows), MCP: mcp.Result(pageRows),
	}
	data.SourceItems, data.FailedCalls = page.SourceItems(attributed, data.Why.Sources), failed.Of(data.Tools.Rows)
	return data, err
}

// zoneName is the zone's IANA name, or empty if the system does not tell it.
func (a *app) zoneName() string {
	if name := a.zone.String(); name != "Local" {
		return name
	}
	link, _ := filepath.EvalSymlinks("/etc/localtime")
	_, name, _ := strings.Cut(link, "zoneinfo/")
	return name
}

func (a *app) withWarnings(data page.Data) page.Data {
	warnings := a.warnings()
	data.Warnings, data.WarningCount = warnings[:min(len(warnings), pageRows)], len(warnings)
	return data
}

func (c *reportCmd) rewriter(a *app, s *record.Session) *rewrite.Rewriter {
	return rewrite.New(s, rewrite.Options{Keep: rewrite.Conversation, MaxString: pageString, KeepEnd: true, Home: a.env.Home, Redactor: a.redactor, Strict: c.strict})
}
