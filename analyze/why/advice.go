package why

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"piscope/analyze"
	"piscope/analyze/cache"
	"piscope/internal/record"
)

// Advice is one thing to change. Savings overlap, so they are never added up.
type Advice struct {
	// Rule is an id that scripts match on. Subject is the server, tool, file or cause.
	Rule     string `json:"rule"`
	Subject  string `json:"subject" null:"zero"`
	Evidence string `json:"evidence"`
	Step     string `json:"step"`
	// Saving is nil when what is at stake has no price.
	Saving *analyze.Dollars `json:"estimatedSaving"`
	Tokens int64            `json:"estimatedTokens"`
	File   *string          `json:"file"`
	Line   *int             `json:"line"`
}

// A counsel words the advice.
type counsel struct {
	*adviser
	total analyze.Total
	say   analyze.Phrasing
	list  []Advice
}

func (a *adviser) result(total analyze.Total, say analyze.Phrasing) []Advice {
	c := counsel{adviser: a, total: total, say: say}
	c.unusedServers()
	c.unused(analyze.ToolSchema, "unused-tool", "tool", `Leave them out of "defaultTools" in settings.json, or start Pi with --exclude-tools.`)
	c.unused(analyze.Skill, "unused-skill", "skill", "Set disable-model-invocation: true in each SKILL.md; /skill:name still works.")
	c.largeResults()
	c.cacheLosses()
	c.crowdedContext()
	c.repeatedFailures()
	c.memoryFiles()
	slices.SortStableFunc(c.list, func(a, b Advice) int {
		return heavierFirst(Burden{analyze.OrZero(a.Saving), a.Tokens}, Burden{analyze.OrZero(b.Saving), b.Tokens})
	})
	return c.list
}

func (c *counsel) advise(rule, subject string, stake burden, at record.Position, step, format string, args ...any) {
	c.list = append(c.list, Advice{
		Rule: rule, Subject: subject, Evidence: fmt.Sprintf(format, args...), Step: step,
		Saving: analyze.Known(stake.cost), Tokens: int64(math.Round(stake.sent)), File: analyze.Known(at.File), Line: analyze.Known(at.Line),
	})
}

func (e *evidence) at() record.Position {
	return record.Position{File: e.worst.Session.File, Line: e.worst.Line}
}

// idle is a group of tools or skills that many requests carried for nothing.
type idle struct {
	evidence
	names   []string
	anyUsed bool
}

func (g *idle) consider(name string, e *evidence, used bool) {
	g.anyUsed = g.anyUsed || used
	if !used && e.requests >= manyRequests {
		g.join(e)
		g.names = append(g.names, name)
	}
}

func (c *counsel) named(names []string, noun string) string {
	return fmt.Sprintf("%s (%s)", c.say.Plural(int64(len(names)), noun), analyze.Listed(names, c.say))
}

func (c *counsel) unused(kind analyze.ItemKind, rule, noun, step string) {
	var g idle
	for o, e := range c.standing.All {
		if o.Kind == kind {
			g.consider(o.Name, e, c.used[o])
		}
	}
	if len(g.names) > 0 {
		c.advise(rule, strings.Join(g.names, ", "), g.burden, g.at(), step,
			"%s went with up to %s, unused.", c.named(g.names, noun), c.say.Plural(int64(g.requests), "request"))
	}
}

func (c *counsel) unusedServers() {
	var servers analyze.Table[string, idle]
	for o, e := range c.standing.All {
		if o.Kind == analyze.MCPSchema {
			id := c.names.Resolve(o.Name)
			servers.At(id.Server).consider(cmp.Or(id.Tool, o.Name), e, c.used[analyze.Origin{Kind: analyze.ToolSchema, Name: o.Name}])
		}
	}
	called := make(map[string]bool) // also through tools that were never declared
	for o := range c.used {
		if o.Kind == analyze.ToolSchema && record.IsMCP(o.Name) {
			called[c.names.Resolve(o.Name).Server] = true
		}
	}
	for server, g := range servers.All {
		requests := c.say.Plural(int64(g.requests), "request")
		switch {
		case len(g.names) == 0:
		case server != "" && !called[server]:
			c.advise("unused-mcp-server", server, g.burden, g.at(), `In mcp.json give it "exposure": "deferred", or "enabled": false; /mcp sets either.`,
				"MCP server %s declared %s in up to %s and was never called.", server, c.say.Plural(int64(len(g.names)), "tool"), requests)
		default:
			c.advise("unused-mcp-tool", cmp.Or(server, analyze.UnknownKey), g.burden, g.at(), `In mcp.json make them "deferred" under the server's "toolExposure".`,
				"%s of MCP server %s went with up to %s, unused.", c.named(g.names, "tool"), cmp.Or(server, "?"), requests)
		}
	}
}

func (c *counsel) largeResults() {
	worst := func(e *evidence) string {
		item := itemOf(&e.worst, c.options.Redactor)
		return fmt.Sprintf("%s, %s tokens in %s", cmp.Or(c.options.Redactor.Preview(item.Subject, 50), "one"),
			c.say.Tokens(item.Tokens), c.say.Plural(int64(e.worst.Requests), "request"))
	}
	for tool, e := range c.oversized.All {
		step := "Ask for less in each call, or call it from a codemode script that returns only what matters."
		switch tool {
		case "read":
			step = "Say in AGENTS.md to search large files first, and to read them with offset and limit."
		case "bash":
			step = "Say in AGENTS.md to pipe long output through tail or grep, or to send it to a file."
		}
		c.advise("oversized-result", tool, e.burden, e.at(), step, "%s of %s had %s tokens or more. The worst: %s.",
			c.say.Plural(int64(e.count), "result"), tool, c.say.Tokens(oversizedTokens), worst(e))
	}
	if e := &c.rereads; e.count > 0 {
		c.advise("reread", "read", e.burden, e.at(), "Say in AGENTS.md not to read a file again unless it has changed.",
			"%s returned what was still in the context. The worst: %s.", c.say.Plural(int64(e.count), "read"), worst(e))
	}
}

func cacheStep(cause cache.Cause) (after, step string) {
	switch cause {
	case cache.CauseIdle:
		return "a pause", `Keep "cacheWarming": "idle" in settings.json, set PI_CACHE_RETENTION=long, or /compact before a long break.`
	case cache.CauseModel:
		return "a change of model", "Choose the model at the start, or change it right after /compact or /new."
	case cache.CauseThinking:
		return "a change of thinking level", "Choose the thinking level at the start, or change it right after /compact or /new."
	case cache.CausePrompt:
		return "a change to the prompt", "Edit AGENTS.md and /reload between sessions. `piscope resources --changes` shows what changed."
	case cache.CauseTools:
		return "a change of tools", `Declare the tools that a session needs from its start, with "defaultTools" or "exposure": "direct".`
	case cache.CauseEdit:
		return "a context edit", "Have the extension that edits the context do so less often, or only near its end."
	case cache.CauseBranch:
		return "a jump to another branch", "Go back with /tree soon after a wrong turn, while the earlier prefix is still cached."
	}
	return "", ""
}

func (c *counsel) cacheLosses() {
	r := c.cache.Result(c.total, 0)
	for _, loss := range r.Causes {
		after, step := cacheStep(loss.Cause)
		if step == "" { // an unknown cause is no evidence for any step
			continue
		}
		var worst cache.Miss
		for _, m := range r.Misses {
			if m.MissedTokens > worst.MissedTokens && slices.Contains(m.Causes, loss.Cause) {
				worst = m
			}
		}
		c.advise("cache-loss", string(loss.Cause), burden{loss.Cost, float64(loss.Tokens)}, worst.Position, step,
			"%s came after %s.", c.say.Plural(loss.Count, "cache miss"), after)
	}
}

func (c *counsel) crowdedContext() {
	if e := &c.crowded; e.count > 0 {
		c.advise("near-limit", "", e.burden, e.at(), `Run /compact between tasks, or raise "compaction.reserveTokens" in settings.json so that Pi compacts sooner.`,
			"%s ran with the window at least 80%% full, up to %d in a row.", c.say.Plural(int64(e.count), "request"), e.requests)
	}
}

func (c *counsel) repeatedFailures() {
	const most = 3
	for _, f := range analyze.First(c.failures.Result(0, 0).Failures, most) {
		if f.Count < manyFailures || c.requests == 0 {
			continue
		}
		share := float64(f.Count-1) / float64(c.requests) // each repeat takes one more average request
		c.advise("repeated-failure", f.Tool, burden{c.replies.cost * analyze.Dollars(min(share, 1)), c.replies.sent * min(share, 1)}, f.Position,
			"Fix the cause, or say in AGENTS.md what works instead. `piscope tools --errors` shows the message.",
			"%s failed in the same way %s.", f.Tool, c.say.Plural(f.Count, "time"))
	}
}

func (c *counsel) memoryFiles() {
	for o, e := range c.standing.All {
		share := e.sent / float64(max(c.total.Tokens.Total, 1))
		if c.total.Cost > 0 {
			share = float64(e.cost / c.total.Cost)
		}
		if o.Kind == analyze.MemoryFile && e.worst.Tokens >= memoryTokens && share >= memoryShare {
			c.advise("large-memory-file", o.Name, burden{e.cost / 2, e.sent / 2}, e.at(),
				"Move what is seldom needed into a skill, which is read only on demand. The saving is for halving it.",
				"%s is %s tokens in every request, and %s of the total.", o.Name, c.say.Tokens(int64(math.Round(e.worst.Tokens))), c.say.Percent(share))
		}
	}
}
