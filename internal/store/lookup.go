package store

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"piscope/internal/decode"
	"piscope/internal/record"
	"piscope/internal/scan"
)

// A NotFoundError is a target that names nothing.
type NotFoundError struct{ Message string }

func (e *NotFoundError) Error() string { return e.Message }

// An AmbiguousError is a target that names several sessions.
type AmbiguousError struct {
	Target     string
	Candidates []*record.Session
}

func (e *AmbiguousError) Error() string {
	return fmt.Sprintf("%q matches %d sessions", e.Target, len(e.Candidates))
}

// lookUp finds one session of the history for each id, id prefix or name.
func (s *Store) lookUp(ctx context.Context, targets []string) ([]*record.Session, error) {
	history, err := s.quietHistory(ctx)
	if err != nil {
		return nil, err
	}
	var found []*record.Session
	namesRead := false
	for _, target := range targets {
		matches, err := s.lookUpIn(ctx, target)
		if err != nil {
			return nil, err
		}
		if len(matches) == 0 {
			matches = matchID(history, target)
		}
		if len(matches) == 0 && !strings.Contains(target, ".json") {
			if !namesRead { // a name can be anywhere in a file, so this reads them all
				if _, err := scan.Run(ctx, history, scan.Options{}); err != nil {
					return nil, err
				}
				namesRead = true
			}
			matches = matchName(history, target)
		}
		matches = withoutBackups(matches)
		switch len(matches) {
		case 0:
			return nil, &NotFoundError{fmt.Sprintf("%s: no such file, and no session in %s has that id or name", target, s.ShownHistory())}
		case 1:
			found = append(found, matches[0])
		default:
			return nil, &AmbiguousError{target, matches}
		}
	}
	return found, nil
}

// IsID reports whether a word that could also be text is the id of a session in the history, or
// enough of its start to be no chance: "404" and "dead" start some id in any large history.
func (s *Store) IsID(ctx context.Context, word string) bool {
	const shortest = 8 // as ids are shown
	if len(word) < shortest || strings.Contains(word, " ") {
		return false
	}
	history, err := s.quietHistory(ctx)
	return err == nil && len(matchID(history, word)) > 0
}

// quietHistory is the history for picking sessions out of. Trouble with its
// other files has no bearing on those.
func (s *Store) quietHistory(ctx context.Context) ([]*record.Session, error) {
	defer func(kept int) { s.Problems = s.Problems[:kept] }(len(s.Problems))
	return s.history(ctx)
}

// withFamily adds the relatives that sessions have in the history, and in the
// folders of sub-agents beside them.
func (s *Store) withFamily(ctx context.Context, sessions []*record.Session) ([]*record.Session, error) {
	history, err := s.quietHistory(ctx)
	if err != nil {
		return nil, err
	}
	f := s.newFinder()
	for _, session := range sessions {
		f.seen[session.Path] = session
	}
	for _, session := range sessions {
		if dir, ok := strings.CutSuffix(session.Path, ".jsonl"); ok {
			_ = f.walk(strings.TrimSuffix(session.File, ".jsonl"), dir) // most sessions have no such folder
		}
	}
	children, err := f.sessions(ctx)
	if err != nil {
		return nil, err
	}
	others := keep(history, func(other *record.Session) bool { return f.seen[other.Path] == nil })
	for _, other := range others {
		other.OutOfScope = true
	}
	family := withRelatives(slices.Concat(sessions, children, others))
	for _, member := range family {
		member.OutOfScope = false
	}
	return scan.Order(family), nil
}

// WithOffspring returns a session and those that descend from it, in reading order.
func (s *Store) WithOffspring(ctx context.Context, root *record.Session) ([]*record.Session, error) {
	family, err := s.withFamily(ctx, []*record.Session{root})
	below := map[*record.Session]bool{root: true}
	return keep(family, func(member *record.Session) bool {
		below[member] = member == root || below[member.Parent] // a parent comes first
		return below[member]
	}), err
}

func matchID(history []*record.Session, target string) []*record.Session {
	if exact := keep(history, func(s *record.Session) bool { return s.ID == target }); len(exact) > 0 {
		return exact
	}
	return keep(history, func(s *record.Session) bool { return strings.HasPrefix(s.ID, target) })
}

func matchName(history []*record.Session, target string) []*record.Session {
	if exact := keep(history, func(s *record.Session) bool { return s.Name == target }); len(exact) > 0 {
		return exact
	}
	return keep(history, func(s *record.Session) bool { return strings.EqualFold(s.Name, target) })
}

// withoutBackups drops the exports and backups of a session that is itself there.
func withoutBackups(sessions []*record.Session) []*record.Session {
	originals := make(map[string]bool)
	for _, s := range sessions {
		originals[s.ID] = originals[s.ID] || scan.IsOriginal(s)
	}
	return keep(sessions, func(s *record.Session) bool { return scan.IsOriginal(s) || !originals[s.ID] })
}

func keep(sessions []*record.Session, wanted func(*record.Session) bool) []*record.Session {
	return slices.DeleteFunc(slices.Clone(sessions), func(s *record.Session) bool { return !wanted(s) })
}

// shortenIDs gives each session an id prefix that no other id has. Pi's ids
// start with the time, so sessions of the same minute need a longer one.
func shortenIDs(sessions []*record.Session) {
	const shortest = 8
	ids := make([]string, len(sessions))
	for i, s := range sessions {
		ids[i] = s.ID
	}
	slices.Sort(ids)
	ids = slices.Compact(ids)
	for _, s := range sessions {
		at, _ := slices.BinarySearch(ids, s.ID)
		shared := func(prefix string) bool {
			withPrevious := at > 0 && strings.HasPrefix(ids[at-1], prefix)
			withNext := at+1 < len(ids) && strings.HasPrefix(ids[at+1], prefix)
			return withPrevious || withNext
		}
		s.ShortID = s.ID
		for end := range s.ID { // whole characters only
			if end >= shortest && !shared(s.ID[:end]) {
				s.ShortID = s.ID[:end]
				break
			}
		}
	}
}

// newest returns the session in scope that was active last, or none. A person's
// own session is preferred to a sub-agent's, and to a backup.
func newest(sessions []*record.Session) []*record.Session {
	candidates := withoutBackups(keep(sessions, func(s *record.Session) bool { return !s.OutOfScope }))
	if own := keep(candidates, func(s *record.Session) bool { return !s.Subagent }); len(own) > 0 {
		candidates = own
	}
	if len(candidates) <= 1 {
		return candidates
	}
	var best *record.Session
	var latest int64
	for _, s := range candidates {
		if at := lastActivity(s); at >= latest {
			best, latest = s, at
		}
	}
	return []*record.Session{best}
}

// lastActivity prefers the time in the file to that of the file, which changes
// when a history is copied or Pi migrates it.
func lastActivity(s *record.Session) int64 {
	f, err := scan.Open(s.Path)
	if err != nil {
		return s.Created
	}
	defer f.Close()
	return max(s.Created, new(decode.Tails).LastTime(io.NewSectionReader(f, s.Offset, s.Size), s.Size))
}
