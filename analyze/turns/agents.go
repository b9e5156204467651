package turns

import (
	"cmp"

	"piscope/analyze"
	"piscope/analyze/work"
	"piscope/internal/record"
)

// An Agent is the run of a sub-agent, as an entry reports it.
type Agent struct {
	Name   string        `json:"name" null:"zero"`
	Model  string        `json:"model" null:"zero"`
	Status record.Status `json:"status" null:"zero"`
	// Spend is nil if it was not recorded. It is a part of the entry's, unless the run is Apart or a Repeat.
	Spend *analyze.Spend `json:"spend" null:"zero"`
	// Apart is set if only the run's own file has its spend, and Repeat if an earlier entry reported it.
	Apart  bool `json:"apart" null:"zero"`
	Repeat bool `json:"repeat" null:"zero"`
	// Session is the run's own file, if that was looked for and found. HadFile is set if the entry names one.
	Session *record.Session `json:"-"`
	HadFile bool            `json:"-"`
	// Calls counts the tool calls that the entry lists for the run.
	Calls []analyze.Count `json:"-"`
}

func agentsOf(e *work.Step) (agents []Agent) {
	for i := range e.Runs {
		run := &e.Runs[i]
		a := Agent{Name: cmp.Or(run.Label, run.Type), Model: run.Model, Status: run.Status, Repeat: run.Repeat, Session: run.Child, HadFile: run.File != ""}
		if run.HasUsage {
			a.Spend = new(analyze.Spend)
			a.Spend.Add(&run.Usage)
		}
		var calls analyze.Tally
		for _, call := range run.Calls {
			calls.Add(call.Tool)
		}
		a.Calls = calls.Ranked()
		agents = append(agents, a)
	}
	return agents
}

// A Family finds the files of one session's sub-agents. It must read that session
// among its offspring, since only then is a run matched to its file.
type Family struct {
	Of *record.Session
	// Children is the files that were matched, in the order that they were first reported.
	Children []*record.Session

	byLine map[int][]Agent
	files  analyze.Table[*record.Session, agentFile]
}

// An agentFile is what a sub-agent's own file adds to the reports of it.
type agentFile struct {
	model    string
	spend    analyze.Spend
	reported bool
}

// Add notes the runs that an entry reports, or what an entry of another file spent.
func (f *Family) Add(e *work.Step) {
	if e.Session != f.Of {
		if e.Role == record.Assistant && !e.Session.Inherited(e.Entry) {
			file := f.files.At(e.Session)
			file.model = cmp.Or(e.Model, file.model)
			file.spend.Merge(new(e.Spend()))
		}
		return
	}
	if len(e.Runs) == 0 || e.Repeat {
		return
	}
	if f.byLine == nil {
		f.byLine = map[int][]Agent{}
	}
	f.byLine[e.Line] = agentsOf(e)
	for _, a := range f.byLine[e.Line] {
		if a.Session != nil && !f.files.At(a.Session).reported {
			f.files.At(a.Session).reported, f.Children = true, append(f.Children, a.Session)
		}
	}
}

// End does nothing: a child may come before or after the entry that reports it.
func (*Family) End(*record.Session) {}

// HasAgents reports whether the session has reported any run.
func (f *Family) HasAgents() bool { return len(f.byLine) > 0 }

// Link gives the agents among steps their files, and what only those tell.
// It leaves alone the entries at the lines that skip, if set, chooses.
func (f *Family) Link(steps []*Step, skip func(line int) bool) {
	link := func(agents *[]Agent, line int) {
		if len(*agents) == 0 || len(f.byLine[line]) == 0 || skip != nil && skip(line) {
			return
		}
		*agents = f.byLine[line]
		for i := range *agents {
			if a := &(*agents)[i]; a.Session != nil {
				file := f.files.At(a.Session)
				a.Model = cmp.Or(a.Model, file.model)
				if a.Spend == nil && !file.spend.Empty() {
					a.Spend, a.Apart = &file.spend, true
				}
			}
		}
	}
	for _, s := range steps {
		link(&s.Agents, s.Line)
		if s.Result != nil {
			link(&s.Result.Agents, s.Result.Line)
		}
	}
}

// Reports lists the lines of the entries that report a child.
func (f *Family) Reports(child *record.Session) (lines []int) {
	for line, agents := range f.byLine {
		for _, a := range agents {
			if a.Session == child {
				lines = append(lines, line)
			}
		}
	}
	return lines
}
