package why

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"piscope/analyze"
	"piscope/analyze/whatif"
	"piscope/internal/record"
)

// idle is a group of tools or skills that many requests carried for nothing.
type idle struct {
	evidence
	names []string
}

func (g *idle) consider(name string, e *evidence, used bool) {
	if !used && e.requests >= manyRequests {
		g.join(e)
		g.names = append(g.names, name)
	}
}

func (c *tipList) named(names []string, noun string) string {
	return fmt.Sprintf("%s (%s)", c.say.Plural(int64(len(names)), noun), analyze.Listed(names, c.say))
}

func (c *tipList) unusedTools() {
	var builtin, other, skills idle
	for o, e := range c.standing.All {
		switch {
		case o.Kind == analyze.Skill:
			skills.consider(o.Name, e, c.used[o])
		case o.Kind != analyze.ToolSchema:
		case record.IsBuiltin(o.Name): // "defaultTools" has no hold on an extension's
			builtin.consider(o.Name, e, c.used[o])
		case !record.IsResourceTool(o.Name) || slices.ContainsFunc(c.history.Names.Known(), c.history.Names.Called): // else they go with the last server
			other.consider(o.Name, e, c.used[o])
		}
	}
	unused := func(g *idle, rule, noun, step string) {
		if len(g.names) > 0 {
			c.advise(rule, strings.Join(g.names, ", "), g.expense, g.at(), step,
				"%s went with up to %s, unused.", c.named(g.names, noun), c.say.Plural(int64(g.requests), "request"))
		}
	}
	unused(&builtin, "unused-tool", "tool", `If your work never needs them, add "-`+strings.Join(builtin.names, `", "-`)+`" to "defaultTools" in settings.json.`)
	unused(&other, "unused-tool", "tool", "If your work never needs them, start Pi with --exclude-tools "+strings.Join(other.names, ",")+".")
	unused(&skills, "unused-skill", "skill", "Set disable-model-invocation: true in each SKILL.md; /skill:name still works.")
}

// serverSteps says how to drop some of a server's tools, and how to drop the server.
func (c *tipList) serverSteps(server string) (hide, disable string) {
	if c.history.Names.Proxied(server) {
		return `In mcp.json list them under the server's "excludeTools".`, `Give its entry in mcp.json "disabled": true.`
	}
	return `In mcp.json make them "hidden" under the server's "toolExposure", by the names that ` + "`pi mcp list` shows.",
		`Give its entry in mcp.json "enabled": false, or turn it off with /mcp.`
}

func (c *tipList) unusedServers() {
	var servers analyze.Table[string, idle]
	for o, e := range c.standing.All {
		if o.Kind == analyze.MCPSchema {
			server := c.history.Names.LikelyServer(o.Name)
			if c.history.Names.IsWrapper(o.Name) && c.history.Names.Called(server) { // it stands for all of the server's tools
				continue
			}
			servers.At(server).consider(c.history.Names.Resolve(o.Name).Tool, e, c.used[analyze.Origin{Kind: analyze.ToolSchema, Name: o.Name}])
		}
	}
	const mostReplays = 8 // each takes a pass over the history
	replays := 0
	for server, g := range servers.All {
		requests := c.say.Plural(int64(g.requests), "request")
		hideStep, step := c.serverSteps(server)
		switch {
		case len(g.names) == 0:
		case server == "" || c.history.Names.Called(server):
			c.advise("unused-mcp-tool", cmp.Or(server, analyze.UnknownKey), g.expense, g.at(), hideStep,
				"%s of MCP server %s went with up to %s, unused.", c.named(g.names, "tool"), cmp.Or(server, "?"), requests)
		default:
			const rule = "unused-mcp-server"
			evidence := fmt.Sprintf("MCP server %s declared %s in up to %s and was never called.", server, c.say.Plural(int64(len(g.names)), "tool"), requests)
			if replays == mostReplays || g.cost+g.estimate == 0 {
				c.advise(rule, server, g.expense, g.at(), step, "%s", evidence)
				continue
			}
			replays++
			p := c.history.Predict(c.total, whatif.Change{Without: []string{server}})
			if p.Saving+analyze.OrZero(p.Estimate).Saving > 0 {
				c.replayed(rule, server, &p, g.at(), step, "%s", evidence)
			}
		}
	}
}
