package cli

import (
	"strings"
	"time"

	"piscope/analyze"
	"piscope/analyze/spend"
	"piscope/internal/record"
	"piscope/internal/store"
	"piscope/query"
	"piscope/render"
	"piscope/report"
)

type treeCmd struct {
	targetFlags
	filterFlags
	agentFlags
	listFlags
}

func (*treeCmd) Help() string {
	return `Shows forks, child sessions and sub-agent runs under what started them. A named session comes with its relatives, and a filter keeps the ancestors of what it matches. A target may also be saved output of pi-agent-observer's "pi-agents list --json".

Examples:

	piscope tree
	piscope tree 5f19d84c
	piscope tree --status failed,stale --since 7d
	piscope tree agents.json --launcher pi-subagent`
}

func (c *treeCmd) run(a *app) error {
	in, err := a.openRequest(c.targetFlags, c.filterFlags, store.Request{Runtimes: true, Family: true})
	if err != nil {
		return err
	}
	result, err := query.Tree(a.ctx, in.Input, c.agents(in), c.limit())
	if err != nil {
		return err
	}
	if err := in.showPrompts(c, func() []query.Unnamed {
		return unnamedNodes(analyze.First(result.Nodes, c.onScreen(report.ScreenNodes)))
	}); err != nil {
		return err
	}
	return in.print(c, "tree", result, func() render.View { return report.AgentTree(result) })
}

// agentFlags choose whole sessions, runs and runtimes.
type agentFlags struct {
	Status     []record.Status `enum:"completed,failed,aborted,active,stale" placeholder:"STATUS" group:"Scope:" help:"Only these statuses: completed, failed, aborted, active, stale."`
	Parent     string          `placeholder:"ID|none" group:"Scope:" help:"Only what was started by this id prefix, or by nothing."`
	Origin     string          `placeholder:"NAME" group:"Scope:" help:"Only what this package started, such as pi-subagents."`
	Launcher   string          `placeholder:"NAME" group:"Scope:" help:"Only runtimes with this launcher (needs a saved pi-agents list)."`
	StaleAfter *ageFlag        `placeholder:"AGE" help:"An unfinished run is stale after this much silence (default: 10m)."`
}

// agents is what the flags choose. They join the heading.
func (f agentFlags) agents(in *input) query.Agents {
	var statuses []string
	for _, status := range f.Status {
		statuses = append(statuses, string(status))
	}
	in.Scope += described("status", strings.Join(statuses, ", "), "parent", f.Parent, "origin", f.Origin, "launcher", f.Launcher)
	if f.Launcher != "" && len(in.Runtimes) == 0 {
		in.app.say(`sessions record no launcher; give saved output of "pi-agents list --json" as a target`)
	}
	filter := spend.AgentFilter{Statuses: f.Status, Parent: f.Parent, Origin: f.Origin, Launcher: f.Launcher}
	return query.Agents{Filter: filter, StaleAfter: (*time.Duration)(f.StaleAfter)}
}
