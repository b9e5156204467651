package why

import (
	"regexp"
	"slices"
	"strings"

	"piscope/analyze"
	"piscope/analyze/whatif"
	"piscope/internal/record"
)

// A toolGroup is tools that one step removes.
type toolGroup struct {
	evidence
	names []string
}

func (g *toolGroup) add(name string, e *evidence) {
	g.merge(e.expense)
	g.point(e.worst, e.at)
	g.names, g.requests = append(g.names, name), max(g.requests, e.requests)
}

// unusedTools is for the tools of extensions. Pi's own are small, and the next task may need them.
func (c *tipList) unusedTools() {
	gather := func(unused func(tool string) bool) (g toolGroup, worthwhile bool) {
		for o, e := range c.schemas.All {
			if o.Kind == analyze.ToolSchema && e.requests >= manyRequests && !record.IsBuiltin(o.Name) && !record.IsResourceTool(o.Name) &&
				plainName.MatchString(o.Name) && unused(o.Name) {
				g.add(o.Name, e)
			}
		}
		return g, shareOf(c.total, g.expense) >= unusedShare
	}
	// The input alone may rule the tip out, which spares reading the rest of the history.
	if _, worthwhile := gather(func(tool string) bool { return !c.history.Uses.Tool(tool).Possible() }); !worthwhile {
		return
	}
	if g, worthwhile := gather(c.history.ToolUnused); worthwhile {
		c.advise("unused-tool", strings.Join(g.names, ", "), g.expense, g.at, "Start Pi with --exclude-tools "+strings.Join(g.names, ","),
			"%s (%s) went with up to %s, and nothing in your history made a call.",
			c.say.Plural(int64(len(g.names)), "tool"), analyze.Listed(g.names, c.say), c.say.Plural(int64(g.requests), "request"))
	}
}

func (c *tipList) unusedServers() {
	var servers analyze.Table[string, toolGroup]
	for o, e := range c.schemas.All {
		if o.Kind == analyze.MCPSchema {
			servers.At(c.history.Names.LikelyServer(o.Name)).add(o.Name, e)
		}
	}
	var unused []string
	for server, g := range servers.All {
		if g.requests >= manyRequests && !c.history.ServerOff(server) && c.history.ServerUnused(server) {
			unused = append(unused, server)
		}
	}
	slices.SortStableFunc(unused, func(a, b string) int {
		return c.total.Measure().LargerFirst(servers.At(a).size(), servers.At(b).size())
	})
	const mostReplays = 8 // each takes a pass over the history
	for _, server := range analyze.First(unused, mostReplays) {
		g := servers.At(server)
		server = c.history.ServerName(server)
		p := c.history.Predict(c.total, whatif.Change{Without: []string{server}})
		const format = "MCP server %s declared %s in up to %s, and nothing in your history called it."
		tools, requests := c.say.Plural(int64(len(g.names)), "tool"), c.say.Plural(int64(g.requests), "request")
		c.replayed("unused-mcp-server", server, &p, g.at, format, server, tools, requests)
	}
}

// plainName matches a name that a shell takes as it is.
var plainName = regexp.MustCompile(`^\w[\w.:-]*$`)
