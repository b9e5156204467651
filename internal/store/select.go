package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"piscope/internal/decode"
	"piscope/internal/record"
	"piscope/internal/scan"
)

// Extent is what a command reads when it is given no target.
type Extent int

// The extents. A workspace flag widens Newest to every session in the scope.
const (
	WholeHistory Extent = iota
	CurrentWorkspace
	Newest
	// OnlyOne is always a single session: the newest of whatever is selected.
	OnlyOne
)

// A Request is the part of a command line that chooses files.
type Request struct {
	Targets       []string // files, directories, "-", saved traces, id prefixes and names
	Workspace     string
	AllWorkspaces bool
	Extent        Extent
	Stdin         io.Reader
	// Runtimes lets a target be a saved list of pi-agent-observer's.
	Runtimes bool
	// Family makes a target that is one session bring its relatives.
	Family bool
	// Line, with OnlyOne, prefers the session that holds this line of its file.
	Line int
	// Since, if not 0, is a time before which nothing is wanted, so that files may be skipped.
	Since int64
}

// A Selection is the files to read, and how they came to be chosen.
type Selection struct {
	// Sessions is in reading order, and includes relatives marked OutOfScope.
	Sessions []*record.Session
	// Known is every file that a workspace was narrowed from, or nil. A sub-agent
	// with a file among them has its spend there, whether or not that is read.
	Known []*record.Session
	// Skip is those of Sessions that end before the request's Since, and need no reading.
	Skip map[*record.Session]bool
	// Runtimes is the records of the observer lists among the targets.
	Runtimes []record.Runtime
	// Workspace is the absolute directory that the scope is limited to, if any.
	Workspace string
	// Newest is set when one session was picked from several, and Elsewhere
	// when that had to be from outside the current workspace.
	Newest, Elsewhere bool
}

// Select finds the files that req asks for and reads their headers.
func (s *Store) Select(ctx context.Context, req Request) (*Selection, error) {
	s.since = req.Since
	sel, err := s.gather(ctx, req)
	if err != nil {
		return nil, err
	}
	sessions := sel.Sessions
	unscoped := len(req.Targets) == 0 && req.Workspace == "" && !req.AllWorkspaces
	if req.Workspace != "" {
		sel.Workspace = s.WorkspacePath(req.Workspace)
	} else if unscoped && req.Extent != WholeHistory {
		sel.Workspace = s.Cwd
	}
	if sel.Workspace != "" {
		inside := within(sel.Workspace)
		for _, session := range sessions {
			session.OutOfScope = session.OutOfScope || !inside(session.Cwd)
		}
		sel.Sessions, sel.Known = withSources(sessions), sessions
		sel.Runtimes = slices.DeleteFunc(sel.Runtimes, func(r record.Runtime) bool { return !inside(r.Cwd) })
	}
	if req.Extent == OnlyOne || unscoped && req.Extent == Newest {
		if unscoped && len(sel.Sessions) == 0 && len(sessions) > 0 {
			for _, session := range sessions {
				session.OutOfScope = false
			}
			sel.Sessions, sel.Workspace, sel.Elsewhere = sessions, "", true
		}
		sel.Sessions = holdingLine(sel.Sessions, req.Line)
		sel.Newest = len(req.Targets) == 0 || len(sel.Sessions) > 1
		sel.Sessions, sel.Known = newest(sel.Sessions), nil
	}
	if len(sel.Sessions) > 1 && len(sel.Runtimes) == 0 {
		sel.Skip = endedEarlier(sel.Sessions, req.Since)
	}
	return sel, ctx.Err()
}

// gather returns the targets' sessions in order, or the whole history's.
func (s *Store) gather(ctx context.Context, req Request) (*Selection, error) {
	if len(req.Targets) == 0 {
		sessions, err := s.history(ctx)
		return &Selection{Sessions: sessions}, err
	}
	f := s.newFinder()
	f.acceptLists = req.Runtimes
	var names []string
	var picked []*record.Session
	for _, target := range req.Targets {
		if file, id, ok := s.joinedTarget(target); ok {
			parts, err := s.pickJoined(ctx, file, id)
			if err != nil {
				return nil, err
			}
			picked = append(picked, parts...)
			continue
		}
		switch err := f.target(ctx, target, req.Stdin); {
		case errors.Is(err, fs.ErrNotExist):
			names = append(names, target)
		case err != nil:
			return nil, err
		}
	}
	sessions, err := f.sessions(ctx)
	if len(picked) > 0 {
		sessions = scan.Order(withNew(sessions, picked))
	}
	if err == nil && len(f.lists) > 0 {
		return s.selectRuntimes(ctx, f.lists, sessions, names)
	}
	if err == nil && len(names) > 0 {
		var named []*record.Session
		named, err = s.lookUp(ctx, names)
		for i, session := range slices.Backward(named) { // the first name for a session stays
			session.Target = names[i]
		}
		sessions = scan.Order(withNew(sessions, named))
	}
	if err == nil && req.Family && len(f.files) == len(f.named) && len(sessions) > 0 {
		sessions, err = s.withFamily(ctx, sessions)
	}
	return &Selection{Sessions: sessions}, err
}

// withNew appends those of more that sessions lacks.
func withNew(sessions, more []*record.Session) []*record.Session {
	for _, m := range more {
		if !slices.ContainsFunc(sessions, func(s *record.Session) bool { return s.Path == m.Path && s.Offset == m.Offset }) {
			sessions = append(sessions, m)
		}
	}
	return sessions
}

func (s *Store) history(ctx context.Context) ([]*record.Session, error) {
	f := s.newFinder()
	given := len(s.typedDirs) > 0
	for i, dir := range s.SessionsDirs {
		shown := s.Shown(dir)
		if f.typed = shown; given {
			f.typed = s.typedDirs[i]
		}
		resolved, _, err := resolve(dir)
		if err == nil {
			err = f.walk(shown, resolved)
		}
		switch {
		case errors.Is(err, fs.ErrNotExist) && given:
			return nil, &NotFoundError{fmt.Sprintf("%s: no such directory", shown)}
		case err != nil && !errors.Is(err, fs.ErrNotExist):
			return nil, fmt.Errorf("%s: %s", shown, scan.Cause(err))
		}
	}
	if s.descendants {
		f.walkDescendants()
	}
	return f.sessions(ctx)
}

// target adds a file, a directory, standard input or a saved trace.
func (f *finder) target(ctx context.Context, target string, stdin io.Reader) error {
	f.typed = target
	if target == "-" {
		return f.pipe(ctx, stdinName, func() (io.ReadCloser, error) { return io.NopCloser(stdin), nil })
	}
	if target == "" {
		return errors.New("a target is empty")
	}
	resolved, mode, err := resolve(f.store.Abs(target))
	if errors.Is(err, fs.ErrNotExist) {
		saved, lookErr := f.store.savedTrace(ctx, target)
		if saved == "" {
			return cmp.Or(lookErr, err)
		}
		target = saved
		resolved, mode, err = resolve(f.store.Abs(saved))
	}
	switch {
	case err != nil:
	case mode.IsDir():
		err = f.walk(filepath.Clean(target), resolved)
	case mode.IsRegular():
		f.named[f.add(target, resolved)] = true
	case mode&fs.ModeNamedPipe != 0:
		return f.pipe(ctx, target, func() (io.ReadCloser, error) { return os.Open(resolved) })
	default:
		err = errors.New("not a file, a directory or a pipe")
	}
	if err != nil {
		return fmt.Errorf("%s: %s", target, scan.Cause(err))
	}
	return nil
}

func (f *finder) pipe(ctx context.Context, name string, open func() (io.ReadCloser, error)) error {
	path, err := f.store.spool(ctx, name, open)
	if err == nil {
		f.named[f.add(name, path)] = true
	}
	return err
}

// sessions reads the headers of the files found and returns, in order, those
// that are sessions.
func (f *finder) sessions(ctx context.Context) ([]*record.Session, error) {
	errs := scan.ReadEnds(ctx, f.files, f.store.since)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	var sessions []*record.Session
	for i, s := range f.files {
		if formats := f.guessed[s]; formats != nil && !f.named[s] && !slices.Contains(formats, s.Format) {
			continue
		}
		f.store.inputs = append(f.store.inputs, s.Path)
		if errs[i] == nil && s.Runtimes {
			if f.acceptLists && f.named[s] {
				f.lists = append(f.lists, s)
				continue
			}
			errs[i] = &decode.FormatError{Reason: "this is a list from pi-agents, not a session; name it to `piscope tree` or `piscope sessions`"}
		}
		if errs[i] == nil {
			sessions = append(sessions, s)
			continue
		}
		if f.named[s] {
			return nil, fmt.Errorf("%s: %s", s.File, scan.Cause(errs[i]))
		}
		code := record.Unreadable
		if _, ok := errors.AsType[*decode.FormatError](errs[i]); ok {
			code = record.UnknownFormat
		}
		f.store.Warn(code, s.File, "skipped: "+scan.Cause(errs[i]))
	}
	sessions, err := f.store.splitJoined(ctx, sessions, len(f.files) == 1)
	if err != nil {
		return nil, err
	}
	shortenIDs(sessions)
	return scan.Order(sessions), nil
}
