package store

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"piscope/internal/record"
)

// stdinName is the file of a session that was read from standard input.
const stdinName = "(stdin)"

// placeWord is TARGET:14, or line 14 as one word, with what a warning or a
// sentence puts around it.
var placeWord = regexp.MustCompile(`^\(?(?:line[ :]|(.*):)([1-9][0-9]{0,8})[:)]?$`)

// SplitPlace takes the line off the last of the words, if they end in a place as
// piscope prints one. A file that has such a name is no place.
func (s *Store) SplitPlace(words []string) (targets []string, line int) {
	last := len(words) - 1
	if last > 0 && words[last-1] == "line" {
		words = append(slices.Clone(words[:last-1]), "line "+words[last])
		last--
	}
	if last < 0 {
		return nil, 0
	}
	m := placeWord.FindStringSubmatch(words[last])
	if _, err := os.Stat(s.Abs(words[last])); m == nil || err == nil {
		return words, 0
	}
	line, _ = strconv.Atoi(m[2]) // the pattern has checked it
	if strings.HasPrefix(words[last], stdinName+":") {
		m[1] = "-"
	}
	if targets = slices.Clone(words[:last]); m[1] != "" {
		targets = append(targets, m[1])
	}
	return targets, line
}

// ShortTarget is the shortest word that finds a session again: its id if it is in
// the history, else DIR/ID if that is shorter than its file's name.
func (s *Store) ShortTarget(session *record.Session) string {
	file := s.Abs(session.File)
	if slices.ContainsFunc(s.SessionsDirs, func(dir string) bool { return strings.HasPrefix(file, dir+string(filepath.Separator)) }) {
		return session.ShortID
	}
	dir := session.Target
	if dir == session.File {
		dir = filepath.Dir(dir)
	}
	if short := strings.TrimRight(dir, `/\`) + "/" + session.ShortID; len(short) < len(session.File) {
		return short
	}
	return session.File
}

// lookUpIn finds the sessions below DIR that DIR/ID names. It returns none if DIR is no directory.
func (s *Store) lookUpIn(ctx context.Context, target string) ([]*record.Session, error) {
	dir, id := filepath.Split(target)
	resolved, mode, err := resolve(s.Abs(dir))
	if dir == "" || id == "" || strings.Contains(id, ".json") || err != nil || !mode.IsDir() {
		return nil, nil
	}
	defer func(kept int) { s.Problems = s.Problems[:kept] }(len(s.Problems))
	f := s.newFinder()
	if err := f.walk(filepath.Clean(dir), resolved); err != nil {
		return nil, fmt.Errorf("%s: %w", dir, err)
	}
	sessions, err := f.sessions(ctx)
	return matchID(sessions, id), err
}

// holdingLine narrows the sessions of one joined file to the one that has this
// line. Any other list is returned as it is.
func holdingLine(sessions []*record.Session, line int) []*record.Session {
	var holder *record.Session
	for _, s := range sessions {
		if !s.Joined || s.File != sessions[0].File {
			return sessions
		}
		if s.LinesBefore < line && (holder == nil || s.LinesBefore > holder.LinesBefore) {
			holder = s
		}
	}
	if holder == nil {
		return sessions
	}
	return []*record.Session{holder}
}

// Resumable reports whether Pi can be pointed at a session's file. Pi rewrites what
// it opens, so that is only one session, as Pi lays it out, and no descendant's.
func (s *Store) Resumable(session *record.Session) bool {
	file := s.Abs(session.File)
	if _, err := os.Stat(file); err != nil || !session.Native() || session.Joined || session.HeaderLine != 1 {
		return false
	}
	const newestVersion = 3
	return strings.HasSuffix(file, ".jsonl") && session.Version <= newestVersion &&
		(!s.descendants || !slices.ContainsFunc(s.Descendants(), func(d Descendant) bool { return strings.HasPrefix(file, d.Path) }))
}
