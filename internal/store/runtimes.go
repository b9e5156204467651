package store

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"piscope/internal/decode"
	"piscope/internal/record"
	"piscope/internal/scan"
)

// selectRuntimes reads saved observer lists, and keeps the sessions that they
// name: from those given, else from the history. Each name narrows the list to
// one runtime with its ancestors and descendants.
func (s *Store) selectRuntimes(ctx context.Context, lists, sessions []*record.Session, names []string) (*Selection, error) {
	runtimes, err := s.readRuntimes(lists)
	if err == nil && len(names) > 0 {
		runtimes, err = chooseRuntimes(runtimes, names)
	}
	if err == nil && len(sessions) == 0 {
		sessions, err = s.quietHistory(ctx)
	}
	if err != nil {
		return nil, err
	}
	ids := make(map[string]bool)
	for _, r := range runtimes {
		ids[r.SessionID] = r.SessionID != ""
	}
	for _, session := range sessions {
		session.OutOfScope = !ids[session.ID]
	}
	return &Selection{Runtimes: runtimes, Sessions: withRelatives(sessions)}, nil
}

// readRuntimes keeps the last record of a runtime that several lists have.
func (s *Store) readRuntimes(lists []*record.Session) ([]record.Runtime, error) {
	var all []record.Runtime
	index := make(map[string]int)
	for _, list := range lists {
		f, err := scan.Open(list.Path)
		if err != nil {
			return nil, fmt.Errorf("%s: %s", list.File, scan.Cause(err))
		}
		runtimes, problems, err := decode.Runtimes(f, list.File)
		_ = f.Close() // only read
		if err != nil {
			return nil, fmt.Errorf("%s: %s", list.File, scan.Cause(err))
		}
		s.Problems = append(s.Problems, problems...)
		for _, r := range runtimes {
			if at, seen := index[r.ID]; seen {
				all[at] = r
			} else {
				index[r.ID], all = len(all), append(all, r)
			}
		}
	}
	return all, nil
}

func chooseRuntimes(runtimes []record.Runtime, names []string) ([]record.Runtime, error) {
	parents, children := make(map[string]string), make(map[string][]string)
	for _, r := range runtimes {
		parents[r.ID], children[r.ParentID] = r.ParentID, append(children[r.ParentID], r.ID)
	}
	above, below := make(map[string]bool), make(map[string]bool)
	for _, name := range names {
		queue, err := matchRuntime(runtimes, name)
		if err != nil {
			return nil, err
		}
		for _, id := range queue {
			for ; id != "" && !above[id]; id = parents[id] {
				above[id] = true
			}
		}
		for ; len(queue) > 0; queue = queue[1:] {
			if id := queue[0]; !below[id] {
				below[id], queue = true, append(queue, children[id]...)
			}
		}
	}
	return slices.DeleteFunc(runtimes, func(r record.Runtime) bool { return !above[r.ID] && !below[r.ID] }), nil
}

// matchRuntime returns the runtime whose id starts with name, or all the
// runtimes of the session whose id does.
func matchRuntime(runtimes []record.Runtime, name string) ([]string, error) {
	var ids []string
	var candidates []*record.Session
	sessions, onlySessions := make(map[string]bool), true
	for _, r := range runtimes {
		if r.ID == name {
			return []string{name}, nil
		}
		if byID := strings.HasPrefix(r.ID, name); byID || strings.HasPrefix(r.SessionID, name) {
			ids, candidates = append(ids, r.ID), append(candidates, &record.Session{ShortID: r.ID, File: r.File})
			sessions[r.SessionID], onlySessions = true, onlySessions && !byID
		}
	}
	switch {
	case len(ids) == 0:
		return nil, &NotFoundError{name + ": no such file, and no runtime in the list has that id or session id"}
	case len(ids) > 1 && (!onlySessions || len(sessions) > 1):
		return nil, &AmbiguousError{name, candidates}
	}
	return ids, nil
}
