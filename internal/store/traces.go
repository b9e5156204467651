package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"piscope/internal/record"
	"piscope/internal/scan"
)

// A SavedTrace is one file in a folder of traces.
type SavedTrace struct {
	*record.Session
	// Time is from the name or the content, else the modification time.
	Time int64
	// Err is why the file cannot be read, if so.
	Err error
}

// TraceDirs are the folders where the debuggers save. Agent Loop Debugger's
// does not move with the agent directory.
func (s *Store) TraceDirs() []string {
	exports := filepath.Join(s.Cwd, "debug-exports")
	if s.Home == "" {
		return []string{exports}
	}
	return []string{filepath.Join(s.Home, ".pi", "agent", "agent-loop-debugger", "traces"), exports}
}

// Traces lists the files in the target folders, or else in TraceDirs, newest
// first. It reads only headers.
func (s *Store) Traces(ctx context.Context, targets []string) ([]SavedTrace, error) {
	l := traceLister{finder: s.newFinder()}
	for _, target := range targets {
		if err := l.list(s.Abs(target)); errors.Is(err, fs.ErrNotExist) {
			return nil, &NotFoundError{target + ": no such file or directory"}
		} else if err != nil {
			return nil, fmt.Errorf("%s: %s", target, scan.Cause(err))
		}
	}
	if len(targets) == 0 {
		for _, dir := range s.TraceDirs() {
			if err := l.list(dir); err != nil && !errors.Is(err, fs.ErrNotExist) {
				s.Warn(record.Unreadable, s.Shown(dir), "skipped: "+scan.Cause(err))
			}
		}
	}
	traces := l.unusable
	for i, err := range scan.ReadHeaders(ctx, l.files) {
		traces = append(traces, SavedTrace{Session: l.files[i], Err: err})
	}
	for i := range traces {
		traces[i].Time = savedAt(traces[i].Session)
	}
	slices.SortFunc(traces, func(a, b SavedTrace) int { return cmp.Or(cmp.Compare(b.Time, a.Time), cmp.Compare(a.File, b.File)) })
	return traces, ctx.Err()
}

type traceLister struct {
	*finder
	unusable []SavedTrace // dead links and pipes, which are not opened
}

// list adds a file, or the files directly in a folder.
func (l *traceLister) list(path string) error {
	_, mode, err := resolve(path)
	if err != nil {
		return err
	}
	if !mode.IsDir() {
		l.file(path)
		return nil
	}
	children, err := os.ReadDir(path)
	for _, child := range children {
		if !strings.HasPrefix(child.Name(), ".") {
			l.file(filepath.Join(path, child.Name()))
		}
	}
	return err
}

func (l *traceLister) file(path string) {
	shown := l.store.Shown(path)
	switch resolved, mode, err := resolve(path); {
	case err == nil && mode.IsDir():
	case err == nil && mode.IsRegular():
		l.add(shown, resolved)
	default:
		err = cmp.Or(err, errors.New("not a regular file"))
		l.unusable = append(l.unusable, SavedTrace{Session: &record.Session{File: shown, Path: path}, Err: err})
	}
}

// savedAt leaves the modification time for last, since copying changes it. A
// debug export's name is in an unknown zone, so its content comes first.
func savedAt(s *record.Session) int64 {
	name := filepath.Base(s.File)
	if stamp, ok := strings.CutPrefix(name, loopTracePrefix); ok {
		const seconds = "2006-01-02T15-04-05"
		stamp = strings.TrimPrefix(stamp, "trace-")
		if len(stamp) > len(seconds) {
			if at := leadingTime(seconds+".000", stamp[:len(seconds)]+"."+stamp[len(seconds)+1:], time.UTC); at != 0 {
				return at
			}
		}
	}
	return cmp.Or(s.Created, leadingTime("20060102-150405", strings.TrimPrefix(name, debugExportPrefix), time.Local), s.Modified)
}

// leadingTime is the time that text starts with, or 0.
func leadingTime(layout, text string, zone *time.Location) int64 {
	t, err := time.ParseInLocation(layout, text[:min(len(text), len(layout))], zone)
	if err != nil {
		return 0
	}
	return t.UnixMilli()
}

// savedTrace finds the file that "trace:N", or the name of a file in TraceDirs,
// stands for. The path is empty if target is neither.
func (s *Store) savedTrace(ctx context.Context, target string) (path string, err error) {
	digits, numbered := strings.CutPrefix(target, "trace:")
	if !numbered {
		for _, dir := range s.TraceDirs() {
			path := filepath.Join(dir, target)
			if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && filepath.Base(target) == target {
				return s.Shown(path), nil
			}
		}
		return "", nil
	}
	traces, err := s.Traces(ctx, nil)
	if err != nil {
		return "", err
	}
	switch n, _ := strconv.Atoi(digits); {
	case len(traces) == 0:
		return "", &NotFoundError{target + ": there are no saved traces; `piscope traces` says where it looks"}
	case n < 1 || n > len(traces):
		return "", &NotFoundError{fmt.Sprintf("%s: no such trace; `piscope traces` numbers them from 1 to %d", target, len(traces))}
	default:
		return traces[n-1].File, nil
	}
}

// How the debuggers start the names of their files.
const (
	loopTracePrefix   = "agent-loop-"
	debugExportPrefix = "debug-export-"
)

func namedLikeTrace(name string) bool {
	return strings.HasPrefix(name, loopTracePrefix) || strings.HasPrefix(name, debugExportPrefix)
}

// formatsByName is what a file met in a walk may be, if it is not named .jsonl.
// Notes that quote a line of a session must not pass for one.
func formatsByName(name string) []record.Format {
	switch filepath.Ext(strings.TrimSuffix(strings.ToLower(name), ".gz")) {
	case ".json":
		return []record.Format{record.LoopTrace, record.JSONStream, record.DebugExport}
	case ".md":
		return []record.Format{record.DebugExport}
	case ".html":
		return []record.Format{record.HTMLExport}
	}
	return nil
}
