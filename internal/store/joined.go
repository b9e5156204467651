package store

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"piscope/internal/crash"
	"piscope/internal/decode"
	"piscope/internal/record"
	"piscope/internal/scan"
)

// mayBeJoined reports whether a file is worth a search for further headers. One
// that still has the name Pi gave it is not, so a history is read only once. If
// it was added to all the same, the pipeline warns.
func mayBeJoined(s *record.Session, alone bool) bool {
	lines := s.Format == record.SessionFile || s.Format == record.JSONStream
	return lines && (alone || !strings.Contains(s.Path, "_"+s.ID+".") && !scan.InSessionFolder(s))
}

// splitJoined replaces each file that was made by joining sessions with those sessions.
func (s *Store) splitJoined(ctx context.Context, files []*record.Session, alone bool) ([]*record.Session, error) {
	joins, stored := make([][]decode.Join, len(files)), make([]bool, len(files))
	var searches errgroup.Group
	searches.SetLimit(runtime.GOMAXPROCS(0))
	for i, file := range files {
		if mayBeJoined(file, alone) {
			searches.Go(func() error {
				defer crash.Guard()
				joins[i], stored[i] = findJoins(ctx, file)
				return ctx.Err()
			})
		}
	}
	if err := searches.Wait(); err != nil {
		return nil, err
	}
	var sessions []*record.Session
	for i, file := range files {
		parts, err := s.split(ctx, file, joins[i], stored[i])
		if err != nil {
			return nil, err
		}
		sessions = append(sessions, parts...)
	}
	return sessions, nil
}

// split cuts a file at the results of findJoins.
func (s *Store) split(ctx context.Context, file *record.Session, joins []decode.Join, stored bool) ([]*record.Session, error) {
	whole := []*record.Session{file}
	if len(joins) > 0 && joins[0].Lines < file.HeaderLine {
		joins = joins[1:] // the file's own header
	}
	if len(joins) == 0 {
		return whole, nil
	}
	path, size := file.Path, file.Size
	if !stored {
		var err error
		if path, size, err = s.spoolText(ctx, file); err != nil {
			return nil, err
		}
	}
	starts := slices.Concat([]decode.Join{{}}, joins, []decode.Join{{Offset: size}})
	parts := make([]*record.Session, len(starts)-1)
	for i := range parts {
		parts[i] = &record.Session{
			File: file.File, Path: path, Target: file.Target, Size: starts[i+1].Offset - starts[i].Offset,
			Joined: true, Offset: starts[i].Offset, LinesBefore: starts[i].Lines,
		}
	}
	var sessions []*record.Session
	for i, err := range scan.ReadHeaders(ctx, parts) {
		part, last := parts[i], len(sessions)-1
		part.Modified = file.Modified
		switch {
		case err != nil:
			s.Note(record.Problem{Code: record.Unreadable, File: file.File, Line: part.LinesBefore + 1, Message: "skipped up to the next session: " + scan.Cause(err)})
		case last >= 0 && continues(sessions[last], part):
			sessions[last].Size += part.Size
			sessions[last].Empty = sessions[last].Empty && part.Empty
		default:
			sessions = append(sessions, part)
		}
	}
	if len(sessions) <= 1 {
		return whole, ctx.Err()
	}
	return sessions, ctx.Err()
}

// continues reports whether next only repeats the header of a session file. Each
// run in a stream has the header again, and stands alone.
func continues(s, next *record.Session) bool {
	return s.ID == next.ID && !s.Trace && !next.Trace && s.Offset+s.Size == next.Offset
}

// findJoins returns the headers in a file's text, and whether that text is
// stored as it is, so that their offsets are the file's too.
func findJoins(ctx context.Context, file *record.Session) (joins []decode.Join, stored bool) {
	f, err := scan.Open(file.Path)
	if err != nil {
		return nil, false // the pass that reads the entries reports it
	}
	defer f.Close()
	defer context.AfterFunc(ctx, func() { _ = f.Close() })() // which ends the search
	text, err := decode.PlainText(io.LimitReader(f, file.Size))
	if err != nil {
		return nil, false
	}
	var raw [4]byte
	n, _ := f.ReadAt(raw[:], 0)
	start, _ := text.Peek(n)
	stored = bytes.Equal(start, raw[:n])
	return decode.Joins(text), stored
}

// spoolText decodes a file once, so that each of its sessions can be read
// without decoding those before it.
func (s *Store) spoolText(ctx context.Context, file *record.Session) (path string, size int64, err error) {
	open := func() (io.ReadCloser, error) {
		f, err := scan.Open(file.Path)
		if err != nil {
			return nil, err
		}
		text, err := decode.PlainText(io.LimitReader(f, file.Size))
		if err != nil {
			_ = f.Close() // only read
			return nil, err
		}
		return &untilDamage{text: text, Closer: f, tell: func(err error) {
			s.Warn(record.Unreadable, file.File, "could not be read to its end: "+scan.Cause(err))
		}}, nil
	}
	if path = s.texts[file.Path]; path == "" {
		if path, err = s.spool(ctx, file.File, open); err != nil {
			return "", 0, err
		}
		s.texts[file.Path] = path
	}
	info, err := os.Stat(path)
	if err != nil {
		return "", 0, err
	}
	return path, info.Size(), nil
}

// An untilDamage ends where its text is damaged, so that what came before is kept.
type untilDamage struct {
	io.Closer
	text io.Reader
	tell func(error)
}

func (r *untilDamage) Read(p []byte) (int, error) {
	n, err := r.text.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		r.tell(err)
		err = io.EOF
	}
	return n, err
}

// joinedTarget splits FILE#ID, which names one session of a joined file.
func (s *Store) joinedTarget(target string) (file, id string, ok bool) {
	at := strings.LastIndexByte(target, '#')
	if at <= 0 || at == len(target)-1 {
		return "", "", false
	}
	if _, err := os.Lstat(s.Abs(target)); err == nil {
		return "", "", false
	}
	_, mode, err := resolve(s.Abs(target[:at]))
	return target[:at], target[at+1:], err == nil && mode.IsRegular()
}

// pickJoined returns the session of file whose id starts with id. A stream may have several runs of it.
func (s *Store) pickJoined(ctx context.Context, file, id string) ([]*record.Session, error) {
	f := s.newFinder()
	if err := f.target(ctx, file, nil); err != nil {
		return nil, err
	}
	sessions, err := f.sessions(ctx)
	if err != nil {
		return nil, err
	}
	matches := matchID(sessions, id)
	if len(matches) == 0 {
		return nil, &NotFoundError{file + ": no session in the file has an id that starts with " + id}
	}
	for _, match := range matches {
		if match.ID != matches[0].ID {
			return nil, &AmbiguousError{file + "#" + id, matches}
		}
		match.Target = file + "#" + id
	}
	return matches, nil
}
