package analyze

import (
	"cmp"
	"path"
	"strings"

	"piscope/internal/record"
)

// An agent is a session, a run with no file of its own or a runtime, linked to
// whatever started it.
type agent struct {
	Standing
	file    *sessionFile    // nil if it has none, or another runtime holds it
	runtime *record.Runtime // nil unless observed
	holder  *agent          // the runtime that holds the session they share

	id, shortID, sessionID string
	name, cwd, model       string
	origin, launcher       string
	started, last          int64
	own                    *Spend // nil when not recorded
	listed                 bool   // within the workspace, dates and model asked for

	relation Relation
	parent   *agent
	parentID string // also of a parent that is missing
}

// A reportedRun is what the results in a parent say of one sub-agent.
type reportedRun struct {
	record.AgentRun // the latest report
	parent          *record.Session
	first, last     int64
	spend           *Spend
	listed          bool
}

// addRuns notes the runs that e reports, and divides its charges between the
// session and those runs that have no file.
func (a *Sessions) addRuns(e *record.Entry) {
	var rest record.Usage // of what the result itself bills
	if e.HasUsage && len(e.Charges) > 0 {
		rest = e.Charges[0].Usage
	}
	for i := range e.Runs {
		run := &e.Runs[i]
		r := a.report(e, run)
		if !run.Charged() || e.Filtered {
			continue
		}
		share := run.Usage
		if run.Billed { // details may claim more than was billed
			left := rest.Minus(&share)
			share, rest = rest.Minus(&left), left
		}
		r.spend = cmp.Or(r.spend, new(Spend))
		r.spend.add(&share)
	}
	a.current.direct.add(&rest)
}

// report merges run with the earlier reports of the same sub-agent.
func (a *Sessions) report(e *record.Entry, run *record.AgentRun) *reportedRun {
	key := runKey{name: cmp.Or(run.File, run.Key)}
	if key.name == "" {
		key.serial = len(a.runs.keys)
	}
	r := a.runs.at(key)
	if r.parent == nil {
		r.parent, r.first = e.Session, e.Time
	}
	label, model := cmp.Or(run.Label, r.Label), cmp.Or(run.Model, r.Model)
	r.AgentRun, r.last, r.listed = *run, e.Time, r.listed || !e.Filtered
	r.Label, r.Model = label, model
	return r
}

// A runKey has a serial for a run that only one result can report.
type runKey struct {
	name   string
	serial int
}

// agents links everything that was read.
func (a *Sessions) agents() []*agent {
	all := make([]*agent, 0, len(a.files))
	of := make(map[*record.Session]*agent, len(a.files))
	for _, f := range a.files {
		of[f.Session] = a.sessionAgent(f)
		all = append(all, of[f.Session])
	}
	for _, g := range all {
		g.parent = of[g.file.Parent]
	}
	for _, r := range a.runs.all {
		if child := of[r.Child]; child != nil {
			a.adopt(child, r, of[r.parent])
		} else {
			all = append(all, a.runAgent(r, of[r.parent]))
		}
	}
	all = a.joinRuntimes(all)
	for _, g := range all {
		if g.parent != nil {
			g.parentID = g.parent.id
		} else if g.relation != RelationRoot {
			g.relation = RelationOrphan
		}
	}
	breakCycles(all)
	return all
}

func (a *Sessions) sessionAgent(f *sessionFile) *agent {
	g := &agent{
		Standing: a.Clock.judge(f.end, f.written), file: f, id: f.ID, shortID: f.ShortID, sessionID: f.ID,
		name: f.Name, cwd: f.Cwd, model: cmp.Or(f.setting.Model, f.Model), started: f.Created, last: cmp.Or(f.last, f.Created),
		listed: f.listed, relation: RelationRoot,
	}
	if f.listed {
		g.own = &f.direct
	}
	// Pi names a file <time>_<id>.jsonl, which tells the id of a missing parent.
	_, g.parentID, _ = strings.Cut(strings.TrimSuffix(path.Base(record.SlashPath(f.ParentFile)), ".jsonl"), "_")
	switch {
	case f.Subagent:
		g.relation, g.origin = RelationSubagent, record.PiSubagents
	case f.ParentFile != "" && f.forked:
		g.relation = RelationFork
	case f.ParentFile != "":
		g.relation = RelationChild
	}
	return g
}

// adopt adds to a session what the parent that ran it recorded.
func (a *Sessions) adopt(child *agent, r *reportedRun, parent *agent) {
	child.relation, child.parent, child.origin = RelationSubagent, cmp.Or(child.parent, parent), r.Origin
	child.name, child.model = cmp.Or(child.name, r.Label), cmp.Or(child.model, r.Model)
	// A child that was killed leaves no ending; one written to since was resumed.
	if r.Status != "" && r.last >= child.file.written {
		child.Standing = a.Clock.judge(reportedEnding(&r.AgentRun), r.last)
	}
}

func (a *Sessions) runAgent(r *reportedRun, parent *agent) *agent {
	return &agent{
		Standing: a.Clock.judge(reportedEnding(&r.AgentRun), r.last), id: r.ID, name: r.Label, model: r.Model, origin: r.Origin,
		started: r.first, last: r.last, own: r.spend, listed: r.listed, relation: RelationSubagent, parent: parent,
	}
}

// joinRuntimes lays the observer's records over the sessions. Of the runtimes
// that share a session one holds it, and with it the cost: an active one, else
// the last listed.
func (a *Sessions) joinRuntimes(all []*agent) []*agent {
	var runtimes table[string, record.Runtime] // a later list replaces an earlier one's record
	for _, r := range a.Runtimes {
		*runtimes.at(r.ID) = r
	}
	sessions := make(map[string]*agent)
	for _, g := range all {
		if g.sessionID != "" && sessions[g.sessionID] == nil {
			sessions[g.sessionID] = g
		}
	}
	for _, r := range runtimes.all {
		if g := sessions[r.SessionID]; g != nil && (g.runtime == nil || g.runtime.Status != record.Active) {
			g.runtime = r
		}
	}
	byID := make(map[string]*agent, len(runtimes.keys))
	for id, r := range runtimes.all {
		g := sessions[r.SessionID]
		if g == nil || g.runtime != r {
			holder := g
			g = &agent{holder: holder, listed: !a.Narrowed}
			if holder != nil {
				g.listed, g.name, g.model = holder.listed, holder.name, holder.model
			}
			all = append(all, g)
		}
		g.observe(r)
		byID[id] = g
	}
	for _, g := range byID {
		if g.parentID != "" {
			g.parent = byID[g.parentID]
		}
	}
	return all
}

func (g *agent) observe(r *record.Runtime) {
	g.runtime, g.id, g.shortID, g.sessionID = r, r.ID, r.ID, r.SessionID
	g.name, g.cwd = cmp.Or(r.Name, g.name), cmp.Or(g.cwd, r.Cwd)
	g.origin, g.launcher = cmp.Or(r.Origin, g.origin), r.Launcher
	if r.Status != "" || g.file == nil {
		g.Standing = observed(r)
	}
	g.parent, g.parentID, g.relation = nil, r.ParentID, RelationChild
	if r.ParentID == "" {
		g.relation = RelationRoot
	}
}

// breakCycles marks the members of each loop of parents, and makes one a root.
func breakCycles(all []*agent) {
	walk := make(map[*agent]int, len(all)) // the walk that first reached each, from 1
	for i, g := range all {
		for ; g != nil && walk[g] == 0; g = g.parent {
			walk[g] = i + 1
		}
		if g == nil || walk[g] != i+1 {
			continue
		}
		for member := g; member.relation != RelationCycle; member = member.parent {
			member.relation = RelationCycle
		}
		g.parent = nil
	}
}
