package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"piscope/analyze"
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
	a.opened = in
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
	hinted := func() render.View {
		v := view()
		if why := in.WhyEmpty(); why != "" { // after the empty answer, and before any next step
			v.Blocks = slices.Insert(v.Blocks, min(1, len(v.Blocks)), render.Block(render.Note{Text: why}))
		}
		v.Say(render.Dim, in.whereElse(command))
		if hint := in.descendantHint(); hint != "" {
			v.Add(render.Note{Text: hint, Tone: render.Dim})
		}
		return v
	}
	return report.Document{Command: command, Scope: in.Scope, Result: result, Exports: analyze.ExportsOf(in.Sessions), Notes: in.Notes(), Aliases: in.aliases(), View: hinted}
}

// whereElse says where to look if no session was found, and is otherwise empty.
func (in *input) whereElse(command string) string {
	switch {
	case len(in.Sessions)+len(in.Runtimes) > 0:
		return ""
	case in.Workspace != "" && len(in.Known) > 0:
		return "Other workspaces have " + render.Plural(len(in.Known), "session") + "; -A reads them."
	case in.named, command == defaultCommand, command == "doctor": // those two give their own hints
		return ""
	}
	return "Name a session file, or point --sessions-dir at a history."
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

// sessionVariable names the session of the Pi that runs this command.
const sessionVariable = "PI_SESSION_FILE"

const currentFlag = "--current"

// currentSession is the file that stands in for a missing target, or empty.
func (a *app) currentSession(targets targetFlags, extent store.Extent) (string, error) {
	takesOne := extent == store.Newest || extent == store.OnlyOne
	if targets.chosen() || !takesOne && !a.Current {
		return "", nil
	}
	file := a.env.Getenv(sessionVariable)
	if file == "" && a.Current {
		return "", &store.NotFoundError{Message: "this session of Pi is not saved (" + sessionVariable + " is not set); name a target, or give -A"}
	}
	if _, err := os.Stat(a.Store.Abs(file)); file != "" && errors.Is(err, fs.ErrNotExist) {
		return "", &store.NotFoundError{Message: "Pi has not saved this session yet (" + sessionVariable + " names no file); name a target, or give -A"}
	}
	return file, nil
}

// chosen reports whether the flags choose any files.
func (f targetFlags) chosen() bool { return len(f.Targets) > 0 || f.Workspace != "" || f.AllWorkspaces }

// descendantHint tells a user with no history of those that Pi's descendants keep.
// It is empty if there is nothing to tell.
func (in *input) descendantHint() string {
	if in.named || len(in.Sessions)+len(in.Known) > 0 || in.app.Descendants || len(in.app.SessionsDirs) > 0 {
		return ""
	}
	var places []string
	program := ""
	for _, d := range in.Store.Descendants() {
		if d.Program == program {
			places[len(places)-1] += " and " + in.Store.Shown(d.Path)
			continue
		}
		program = d.Program
		places = append(places, d.Program+" keeps sessions in "+in.Store.Shown(d.Path))
	}
	if len(places) == 0 {
		return ""
	}
	return strings.Join(places, "; ") + ". Add --descendants to look there."
}

// noSessions is the error of a command that needs a session and found none.
func (in *input) noSessions() error {
	if hint := in.descendantHint(); hint != "" {
		return &store.NotFoundError{Message: in.Scope + "; " + hint}
	}
	return &store.NotFoundError{Message: in.Scope}
}
