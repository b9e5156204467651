package spend

import (
	"cmp"
	"path"
	"strings"

	"piscope/analyze"
	"piscope/analyze/work"
	"piscope/internal/record"
)

// An Agent is a session, a run with no file of its own or a runtime, linked to
// whatever started it.
type Agent struct {
	Standing
	File    *sessionFile    // nil if it has none, or another runtime holds it
	runtime *record.Runtime // nil unless observed
	Holder  *Agent          // the runtime that holds the session they share

	ID, ShortID, SessionID string
	Name, Cwd, Model       string
	Origin, Launcher       string
	Started, Last          int64
	Own                    *analyze.Spend // nil when not recorded
	Listed                 bool           // within the workspace, dates and model asked for

	Relation Relation
	Parent   *Agent
	ParentID string // also of a parent that is missing
	// ReportedAt is the line of its parent's file that last told of a run with no file, or 0.
	ReportedAt int
}

// A reportedRun is what the results in a parent say of one sub-agent.
type reportedRun struct {
	record.AgentRun // the latest report
	parent          *record.Session
	first, last     int64
	line            int // of the latest report in parent
	spend           *analyze.Spend
	listed          bool
}

// addRuns notes the runs that e reports, and divides its charges between the
// session and those runs that have no file.
func (a *Sessions) addRuns(e *work.Step) {
	var rest record.Usage // of what the result itself bills
	if e.HasUsage && len(e.Charges) > 0 {
		rest = e.Charges[0].Usage
	}
	for i := range e.Runs {
		run := &e.Runs[i]
		r := a.report(e, run)
		pooled := e.Pooled && run.Child == nil
		if !run.Charged() && !pooled || e.Filtered {
			continue
		}
		share := run.Usage
		if pooled {
			share, rest = rest, record.Usage{}
		} else if run.Billed {
			share = takeShare(&rest, run)
		}
		r.spend = cmp.Or(r.spend, new(analyze.Spend))
		r.spend.Add(&share)
	}
	a.current.direct.Add(&rest)
}

// report merges run with the earlier reports of the same sub-agent.
func (a *Sessions) report(e *work.Step, run *record.AgentRun) *reportedRun {
	key := runKey{name: cmp.Or(run.File, run.Key)}
	if key.name == "" {
		key.serial = len(a.runs.Keys)
	}
	r := a.runs.At(key)
	if r.parent == nil {
		r.parent, r.first = e.Session, e.Time
	}
	if r.parent == e.Session {
		r.line = e.Line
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

// Agents links everything that was read.
func (a *Sessions) Agents() []*Agent {
	all := make([]*Agent, 0, len(a.files))
	of := make(map[*record.Session]*Agent, len(a.files))
	for _, f := range a.files {
		of[f.Session] = a.sessionAgent(f)
		all = append(all, of[f.Session])
	}
	for _, g := range all {
		g.Parent = of[g.File.Parent]
	}
	for _, r := range a.runs.All {
		if child := of[r.Child]; child != nil {
			a.addReport(child, r, of[r.parent])
		} else {
			all = append(all, a.runAgent(r, of[r.parent]))
		}
	}
	all = a.joinRuntimes(all)
	for _, g := range all {
		if g.Parent != nil {
			g.ParentID = g.Parent.ID
		} else if g.Relation != RelationRoot {
			g.Relation = RelationOrphan
		}
	}
	breakCycles(all)
	return all
}

func (a *Sessions) sessionAgent(f *sessionFile) *Agent {
	g := &Agent{
		Standing: a.Clock.standing(f.end, f.written), File: f, ID: f.ID, ShortID: f.ShortID, SessionID: f.ID,
		Name: f.Name, Cwd: f.Cwd, Model: cmp.Or(f.setting.Model, f.Model), Started: f.Began(), Last: lastActivity(f.Session, f.last),
		Listed: f.listed, Relation: RelationRoot,
	}
	if f.listed {
		g.Own = &f.direct
	}
	// Pi names a file <time>_<id>.jsonl, which tells the id of a missing parent.
	_, g.ParentID, _ = strings.Cut(strings.TrimSuffix(path.Base(record.SlashPath(f.ParentFile)), ".jsonl"), "_")
	if !strings.ContainsAny(f.ParentFile, `/\.`) { // an id already
		g.ParentID = f.ParentFile
	}
	switch {
	case f.Subagent:
		g.Relation, g.Origin = RelationSubagent, f.Origin
		g.Name = cmp.Or(g.Name, f.AgentType)
	case f.ParentFile != "" && f.forked:
		g.Relation = RelationFork
	case f.ParentFile != "":
		g.Relation = RelationChild
	}
	return g
}

// addReport adds to a session what the parent that ran it recorded.
func (a *Sessions) addReport(child *Agent, r *reportedRun, parent *Agent) {
	child.Relation, child.Parent, child.Origin = RelationSubagent, cmp.Or(child.Parent, parent), r.Origin
	child.Name, child.Model = cmp.Or(child.Name, r.Label), cmp.Or(child.Model, r.Model)
	// A child that was killed leaves no ending; one written to since was resumed.
	if r.Status != "" && r.last >= child.File.written {
		child.Standing = a.Clock.standing(reportedEnding(&r.AgentRun), r.last)
	}
}

func (a *Sessions) runAgent(r *reportedRun, parent *Agent) *Agent {
	return &Agent{
		Standing: a.Clock.standing(reportedEnding(&r.AgentRun), r.last), ID: r.ID, Name: r.Label, Model: r.Model, Origin: r.Origin,
		Started: r.first, Last: r.last, Own: r.spend, Listed: r.listed, Relation: RelationSubagent, Parent: parent, ReportedAt: r.line,
	}
}

// joinRuntimes lays the observer's records over the sessions. Of the runtimes
// that share a session one holds it, and with it the cost: an active one, else
// the last listed.
func (a *Sessions) joinRuntimes(all []*Agent) []*Agent {
	var runtimes analyze.Table[string, record.Runtime] // a later list replaces an earlier one's record
	for _, r := range a.Runtimes {
		*runtimes.At(r.ID) = r
	}
	sessions := make(map[string]*Agent)
	for _, g := range all {
		if g.SessionID != "" && sessions[g.SessionID] == nil {
			sessions[g.SessionID] = g
		}
	}
	for _, r := range runtimes.All {
		if g := sessions[r.SessionID]; g != nil && (g.runtime == nil || g.runtime.Status != record.Active) {
			g.runtime = r
		}
	}
	byID := make(map[string]*Agent, len(runtimes.Keys))
	for id, r := range runtimes.All {
		g := sessions[r.SessionID]
		if g == nil || g.runtime != r {
			holder := g
			g = &Agent{Holder: holder, Listed: !a.Narrowed}
			if holder != nil {
				g.Listed, g.Name, g.Model = holder.Listed, holder.Name, holder.Model
			}
			all = append(all, g)
		}
		g.observe(r)
		byID[id] = g
	}
	for _, g := range byID {
		if g.ParentID != "" {
			g.Parent = byID[g.ParentID]
		}
	}
	return all
}

func (g *Agent) observe(r *record.Runtime) {
	g.runtime, g.ID, g.ShortID, g.SessionID = r, r.ID, r.ID, r.SessionID
	g.Name, g.Cwd = cmp.Or(r.Name, g.Name), cmp.Or(g.Cwd, r.Cwd)
	g.Origin, g.Launcher = cmp.Or(r.Origin, g.Origin), r.Launcher
	if r.Status != "" || g.File == nil {
		g.Standing = observed(r)
	}
	g.Parent, g.ParentID, g.Relation = nil, r.ParentID, RelationChild
	if r.ParentID == "" {
		g.Relation = RelationRoot
	}
}

// breakCycles marks the members of each loop of parents, and makes one a root.
func breakCycles(all []*Agent) {
	walk := make(map[*Agent]int, len(all)) // the walk that first reached each, from 1
	for i, g := range all {
		for ; g != nil && walk[g] == 0; g = g.Parent {
			walk[g] = i + 1
		}
		if g == nil || walk[g] != i+1 {
			continue
		}
		for member := g; member.Relation != RelationCycle; member = member.Parent {
			member.Relation = RelationCycle
		}
		g.Parent = nil
	}
}

// A Relation is how an agent stands to its parent.
type Relation string

// The relations.
const (
	RelationRoot     Relation = "root"     // names no parent
	RelationFork     Relation = "fork"     // began with a copy of its parent's entries
	RelationChild    Relation = "child"    // names a parent and copies nothing
	RelationSubagent Relation = "subagent" // was run by its parent
	RelationOrphan   Relation = "orphan"   // names a parent that was not found
	RelationCycle    Relation = "cycle"    // is its own ancestor
)
