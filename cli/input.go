package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"piscope/analyze"
	"piscope/analyze/calls"
	"piscope/analyze/spend"
	"piscope/analyze/work"
	"piscope/internal/record"
	"piscope/internal/scan"
	"piscope/internal/store"
	"piscope/render"
	"piscope/report"
)

// An input is the files and entries that a command was asked about.
type input struct {
	*store.Selection
	app     *app
	filter  scan.Filter
	targets targetFlags // and flags, as they were typed
	flags   filterFlags
	only    *calls.Selection // what a profile is narrowed to, or nil
	exports analyze.Exports
	scope   string // in words, for the heading
	current bool   // it is Pi's current session, for want of a target
	named   bool   // by targets, rather than found in the history
}

// open selects a command's input. With no target, extent says what that is.
func (a *app) open(targets targetFlags, flags filterFlags, extent store.Extent) (*input, error) {
	return a.openRequest(targets, flags, store.Request{Extent: extent})
}

// openRecent is open for a command that learns nothing from sessions that ended before its
// dates, so that it can skip them. The request's Since, if set, outranks the flag.
func (a *app) openRecent(targets targetFlags, flags filterFlags, req store.Request) (*input, error) {
	filter, err := flags.filter(a.env.Now().In(a.zone))
	if err != nil {
		return nil, err
	}
	req.Since = cmp.Or(req.Since, filter.Since)
	return a.openRequest(targets, flags, req)
}

// openAgents is open for a command that also reads observer lists. With family,
// a session that is named brings its relatives.
func (a *app) openAgents(targets targetFlags, flags filterFlags, family bool) (*input, error) {
	return a.openRequest(targets, flags, store.Request{Runtimes: true, Family: family})
}

func (a *app) openRequest(targets targetFlags, flags filterFlags, req store.Request) (*input, error) {
	filter, err := flags.filter(a.env.Now().In(a.zone))
	if err != nil {
		return nil, err
	}
	current, err := a.currentSession(targets, req.Extent)
	if err != nil {
		return nil, err
	}
	if current != "" {
		targets.Targets = []string{current}
	}
	req.Targets, req.Workspace, req.AllWorkspaces, req.Stdin = targets.Targets, targets.Workspace, targets.AllWorkspaces, a.env.Stdin
	sel, err := a.store.Select(a.ctx, req)
	if err != nil {
		return nil, err
	}
	in := &input{Selection: sel, app: a, filter: filter, targets: targets, flags: flags, named: len(req.Targets) > 0, current: current != ""}
	where := in.describe(targets.Targets)
	if current != "" {
		where = "Pi's current session (" + sessionVariable + ")"
	}
	in.scope = strings.Join(append([]string{where}, flags.describe()...), " · ")
	return in, nil
}

// describe says which files were chosen, and where they were looked for if
// there are none.
func (in *input) describe(targets []string) string {
	st := in.app.store
	workspace, history := st.Shown(in.Workspace), st.ShownHistory()
	if in.app.Descendants {
		history += " or a descendant's folder"
	}
	if workspace != "" && in.Workspace == st.Cwd {
		workspace = "this workspace"
	}
	where := cmp.Or(workspace, "all workspaces")
	if len(targets) > 0 {
		where = strings.Join(targets, ", ")
		if len(targets) > 3 {
			where = fmt.Sprintf("%d targets", len(targets))
		}
		if in.Workspace != "" {
			where += " in " + workspace
		}
	}
	if n := len(st.SessionsDirs); n > 1 && len(targets) == 0 && len(in.Sessions) > 0 {
		where += fmt.Sprintf(" of %d folders", n)
	}
	switch {
	case len(in.Runtimes) > 0:
	case len(in.Sessions) == 0 && len(targets) > 0:
		return "no sessions in " + where
	case len(in.Sessions) == 0 && in.Workspace != "":
		return "no sessions of " + where + " in " + history
	case len(in.Sessions) == 0:
		return "no sessions in " + history
	case in.Elsewhere:
		return "newest session anywhere (none in this workspace)"
	case in.Newest && in.Sessions[0].Joined:
		s := in.Sessions[0]
		return fmt.Sprintf("newest session in %s (%s, from line %d)", where, s.ShortID, s.LinesBefore+1)
	case in.Newest:
		return "newest session in " + where
	}
	return where
}

func (f filterFlags) describe() []string {
	var parts []string
	for _, flag := range [][2]string{{"since", f.Since}, {"until", f.Until}, {"model", f.Model}} {
		if flag[1] != "" {
			parts = append(parts, flag[0]+" "+flag[1])
		}
	}
	return parts
}

// scan runs the consumers over the input and keeps the warnings.
func (in *input) scan(consumers ...work.Consumer) error {
	bar := in.app.newProgress(in.Sessions, in.Skip)
	defer bar.close()
	in.exports.List = nil
	if slices.ContainsFunc(in.Sessions, func(s *record.Session) bool { return s.TotalsOnly }) {
		consumers = append(consumers, work.Entries(&in.exports))
	}
	const mostWorkers = 256
	models := in.app.models(nil)
	options := scan.Options{
		Filter: in.filter, Known: in.Known, Skip: in.Skip, Workers: min(int(in.app.Workers), mostWorkers), Progress: bar.add,
		ListPrices: func(model string) *record.Prices { return models.Lookup(model).ListPrices },
	}
	problems, err := scan.Run(in.app.ctx, in.Sessions, options, work.NewReader(consumers...))
	for _, p := range problems {
		if p.Code != record.Unreadable || !slices.Contains(in.app.problems, p) { // an earlier pass may have met it
			in.app.warn(p)
		}
	}
	return cmp.Or(err, in.vanished(problems))
}

// vanished is an error if the only file was removed after its header was read.
func (in *input) vanished(problems []record.Problem) error {
	if len(in.Sessions) != 1 || !slices.ContainsFunc(problems, func(p record.Problem) bool { return p.Message == scan.Removed }) {
		return nil
	}
	return fmt.Errorf("%s: %s", in.Sessions[0].File, scan.Removed)
}

// totalsOnly reports whether there are files, and none has messages.
func (in *input) totalsOnly() bool {
	return len(in.Sessions) > 0 && !slices.ContainsFunc(in.Sessions, func(s *record.Session) bool { return !s.TotalsOnly })
}

// total is scan for a command that reports spend.
func (in *input) total(consumers ...work.Consumer) (analyze.Total, error) {
	var totals analyze.Totals
	err := in.scan(append(consumers, work.Entries(&totals))...)
	in.app.warn(totals.Problems()...)
	return totals.Result(), err
}

// newSessions lists the input's sessions when it is scanned.
func (in *input) newSessions() *spend.Sessions {
	f := in.filter
	return &spend.Sessions{
		Narrowed: cmp.Or(f.Since, f.Until) != 0 || f.Model != "", Runtimes: in.Runtimes,
		Clock: spend.Clock{Now: in.app.env.Now().UnixMilli(), StaleAfter: defaultStaleAfter},
	}
}

// print writes a command's result under the input's scope.
func (in *input) print(l layout, command string, result any, view func() render.View) error {
	return in.app.print(l, in.document(command, result, view))
}

func (in *input) document(command string, result any, view func() render.View) report.Document {
	if len(in.Sessions)+len(in.Runtimes) == 0 && !in.named && command != defaultCommand && command != "doctor" { // those two give their own hints
		view = withHint(view, "Name a session file, or point --sessions-dir at a history.")
	}
	if hint := in.descendantHint(); hint != "" {
		view = withHint(view, hint)
	}
	return report.Document{Command: command, Scope: in.scope, Result: result, Exports: in.exports.List, Notes: in.notes(), Aliases: in.aliases(), View: view}
}

func withHint(view func() render.View, hint string) func() render.View {
	if view == nil {
		return nil
	}
	return func() render.View {
		v := view()
		v.Add(render.Note{Text: hint, Tone: render.Dim})
		return v
	}
}

// aliases shortens the input's file names to targets that lead back to one file.
// The only file that the user named needs no name at all.
func (in *input) aliases() map[string]string {
	files, inScope := make(map[string]int), 0
	for _, s := range in.Sessions {
		files[s.ShortID]++
		if !s.OutOfScope {
			inScope++
		}
	}
	aliases := make(map[string]string)
	for _, s := range in.Sessions {
		switch {
		case in.named && inScope == 1 && !s.OutOfScope && (s.Target == s.File || s.Target == "-"):
			aliases[s.File] = ""
		case s.ShortID != "" && files[s.ShortID] == 1 && !s.Joined: // a joined file's name stands for several
			aliases[s.File] = in.app.store.ShortTarget(s)
		}
	}
	return aliases
}

// notes says what each format among the input lacks.
func (in *input) notes() []string {
	var notes []string
	for _, s := range in.Sessions {
		if lacks := s.Lacks; lacks != "" && !s.OutOfScope && !slices.Contains(notes, lacks) {
			notes = append(notes, lacks)
		}
	}
	return notes
}
