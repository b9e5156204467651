package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"piscope/internal/store"
	"piscope/query"
	"piscope/render"
	"piscope/report"
)

// An input is what a command was asked about, and how that was typed.
type input struct {
	*query.Input
	app     *app
	targets targetFlags
	flags   filterFlags
	current bool // it is Pi's current session, for want of a target
	named   bool // by targets, rather than found in the history
}

// open selects a command's input. With no target, extent says what that is.
func (a *app) open(targets targetFlags, flags filterFlags, extent store.Extent) (*input, error) {
	return a.openRequest(targets, flags, store.Request{Extent: extent})
}

// openRecent is open for a command that learns nothing from sessions that ended before its
// dates, so that it can skip them. The request's Since, if set, outranks the flag.
func (a *app) openRecent(targets targetFlags, flags filterFlags, req store.Request) (*input, error) {
	filter, err := flags.filter(a.now())
	if err != nil {
		return nil, err
	}
	req.Since = cmp.Or(req.Since, filter.Since)
	return a.openRequest(targets, flags, req)
}

// openOne is open for a command that reads exactly one session. line is a place in it, or 0.
func (a *app) openOne(targets targetFlags, line int) (*input, error) {
	in, err := a.openRequest(targets, filterFlags{}, store.Request{Extent: store.OnlyOne, Line: line})
	if err == nil && len(in.Sessions) == 0 {
		err = in.noSessions()
	}
	return in, err
}

func (a *app) openRequest(targets targetFlags, flags filterFlags, req store.Request) (*input, error) {
	filter, err := flags.filter(a.now())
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
	opened, err := a.Open(a.ctx, req, filter)
	if err != nil {
		return nil, err
	}
	in := &input{Input: opened, app: a, targets: targets, flags: flags, named: len(req.Targets) > 0, current: current != ""}
	where := in.describe(targets.Targets)
	if current != "" {
		where = "Pi's current session (" + sessionVariable + ")"
	}
	in.Scope = where + flags.describe()
	return in, nil
}

func (f filterFlags) describe() string {
	return described("since", f.Since, "until", f.Until, "model", f.Model)
}

// described is what flags add to a heading. It takes each one's name and value.
func described(pairs ...string) (words string) {
	for pair := range slices.Chunk(pairs, 2) {
		if pair[1] != "" {
			words += " · " + pair[0] + " " + pair[1]
		}
	}
	return words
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
	return report.Document{Command: command, Scope: in.Scope, Result: result, Exports: in.Exports.List, Notes: in.Notes(), Aliases: in.aliases(), View: view}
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

// describe says which files were chosen, and where they were looked for if
// there are none.
func (in *input) describe(targets []string) string {
	st := in.Store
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
			aliases[s.File] = in.Store.ShortTarget(s)
		}
	}
	return aliases
}
